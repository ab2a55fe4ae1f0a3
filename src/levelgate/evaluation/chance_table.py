"""The table that sets the classifier, and each nuisance, beside chance."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from levelgate.cohort.samples import COMBINED
from levelgate.cohort.tube import Tube
from levelgate.evaluation.holdouts import Evaluation
from levelgate.evaluation.nuisances import Measured, nuisances
from levelgate.io.read import read_header
from levelgate.io.source import Source
from levelgate.io.store import Notes
from levelgate.io.value_scale import LINEAR
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.panel import locate
from levelgate.preprocess.summary import BRIGHT


def chance_table(
    evaluation: Evaluation, scores: pd.DataFrame, tubes: Sequence[Tube], files: Mapping[str, Source]
) -> pd.DataFrame:
    """`scores` holds the classifier's hold-outs."""
    combined = scores[scores.tube == COMBINED]
    (f1, auc), repeats = combined[["f1", "auc"]].mean(), len(combined)
    chance = asdict(evaluation.chance(auc, repeats))
    rows = [{"predictor": combined.method.iloc[0], "f1": f1, "auc": auc, **chance}]
    measured = [one for tube in tubes for one in _measured(tube, files)]
    for nuisance in nuisances(evaluation.classes, measured):
        rows.append(evaluation.nuisance_alone(nuisance, repeats))
    return pd.DataFrame(rows, columns=[*rows[0], "differing", "changes_scale"])


def _height(calibration: Calibration, notes: Notes) -> float:
    """The median of the 95% quantiles of the markers that came transformed."""
    bright = np.array(notes["summary"], float)[BRIGHT]
    channels = zip(calibration.chosen, calibration.scales, bright, strict=False)
    heights = [top for one, scale, top in channels if scale != LINEAR and not one.is_scatter]
    return float(np.median(heights)) if heights else np.nan


def _measured(tube: Tube, files: Mapping[str, Source]) -> Iterator[Measured]:
    calibration, settings = tube.calibration, tube.calibration.settings
    for member in tube.members:
        for file in member.files:
            header, notes = read_header(files[file], settings.dataset), tube.store.notes[file]
            columns = locate(header, calibration.chosen, settings.aliases)
            used = [header.channels[at] for at in columns]
            detectors = [channel.detector for channel in used if not channel.is_metal]
            events = notes["events_used"] - notes["repeated_events"]
            how = notes["compensation"], header.acquisition, detectors, _height(calibration, notes)
            yield Measured(file, member.key, tube.name, events, *how)
