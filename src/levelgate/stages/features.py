"""Fitting one method to one tube."""

from pathlib import Path
from typing import Any

from levelgate.cohort.copies import Sketch, refuse_copies
from levelgate.cohort.features import fit
from levelgate.cohort.selection import Selection
from levelgate.errors import InputError, Problems
from levelgate.io.archive import save
from levelgate.stages.arguments import Tube


def fit_tube(
    tube: Tube,
    method: str,
    options: dict[str, Any],
    selection: Selection,
    most_events: int,
    fitted: Path,
) -> None:
    sketches = {file: Sketch(**about["sketch"]) for file, about in tube.store.notes.items()}
    refuse_copies(sketches, problems := Problems())  # The first check saw only the first events.
    problems.refuse()
    selected = tube.selected(selection)
    if not selected.members:
        raise InputError(f"Tube {tube.name}: no file has a usable event. Check the gates.")
    save(fitted, fit(selected, method, options, most_events, selection.seed))
