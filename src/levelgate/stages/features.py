"""Fitting one method to one tube."""

from pathlib import Path
from typing import Any

from levelgate.cohort.features import Features, fit
from levelgate.cohort.selection import Selection
from levelgate.errors import InputError
from levelgate.io.archive import save
from levelgate.stages.arguments import Tube


def fit_tube(
    tube: Tube,
    method: str,
    options: dict[str, Any],
    selection: Selection,
    most_events: int,
    fitted: Path,
    features: Path,
) -> None:
    selected = tube.selected(selection)
    if not selected.members:
        raise InputError(f"Tube {tube.name}: no file has a usable event. Check the gates.")
    learnt = fit(selected, method, options, most_events, selection.seed)
    save(fitted, learnt)
    save(features, Features.of(selected, learnt))
