"""Fitting the alignment of a tube's batches to its guiding files."""

from collections.abc import Mapping, Sequence

import numpy as np

from levelgate.arrays import thinned
from levelgate.batches.alignment import GUIDING_EVENTS, Alignment
from levelgate.batches.guides import Measured
from levelgate.errors import InputError, listing
from levelgate.io.source import Source
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.guide import Guide
from levelgate.preprocess.randomness import sample_rng

_FEWEST_EVENTS = 200  # Of a batch's guides.
_FEWEST_DRAWN, _MOST_DRAWN = 20, 40_000


def align_batches(calibration: Calibration, guides: Sequence[Guide]) -> None:
    """Give a calibration its alignment or, if it has one, the corrections of further batches."""
    samples = [_measured(calibration, guide) for guide in guides]
    sizes = dict.fromkeys((one.batch for one in samples), 0)
    for one in samples:
        sizes[one.batch] += len(one.events)
    if small := [f"'{name}'" for name, size in sizes.items() if size < _FEWEST_EVENTS]:
        raise InputError(
            f"Batch {listing(small)} cannot be aligned: the files that should guide it have under "
            f"{_FEWEST_EVENTS} usable events in all. Check them, or set `normalisation: none`."
        )
    samples = [one for one in samples if len(one.events)]
    if samples and calibration.alignment:
        calibration.alignment.add(samples)
    elif samples:
        rng = np.random.default_rng(calibration.settings.seed)
        calibration.alignment = Alignment.of(samples, calibration.n_defining, rng)


def _measured(calibration: Calibration, guide: Guide) -> Measured:
    events = calibration.gated(calibration.read(guide.source)).events[:, : calibration.n_chosen]
    drawn = thinned(events, GUIDING_EVENTS, sample_rng(calibration.settings.seed, guide.file, 3))
    return Measured(guide.source.batch, guide.material, drawn.astype(np.float32))


def before_and_after(
    calibration: Calibration, files: Mapping[str, Source]
) -> tuple[list[str], dict[str, list[np.ndarray]]]:
    """The files that are large enough to draw, and some events of each, by stage."""
    drawn, stages = [], {"before": list[np.ndarray](), "after": list[np.ndarray]()}
    for file, source in files.items():
        sample = calibration.read(source)
        sample.values = thinned(sample.values, _MOST_DRAWN, np.random.default_rng(0))
        events = calibration.gated(sample).events[:, : calibration.n_chosen]
        events = thinned(events, GUIDING_EVENTS, np.random.default_rng(0))
        if len(events) >= _FEWEST_DRAWN:
            drawn.append(file)
            stages["before"].append(events.copy())
            stages["after"].append(calibration.normalised(events, source.batch))
    return drawn, stages if calibration.is_aligned else {"before": stages["before"]}
