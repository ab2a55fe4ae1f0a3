"""What a plot against time needs of a file with faults, small enough to keep in its notes."""

import numpy as np

from levelgate.arrays import LARGEST
from levelgate.io.sample import Sample
from levelgate.io.store import Notes
from levelgate.preprocess.calibration import Calibration

_POINTS, _FEWEST_IN_A_POINT = 150, 20


def trace(calibration: Calibration, sample: Sample) -> Notes:
    """Of the channel that changes most, with the removed events still in it."""
    course, n = calibration.course(sample), len(sample.values)
    clearest = max(course.stretches, key=lambda one: abs(one.fall), default=None)
    channel = clearest.channel if clearest else 0
    detected = sample.values[:, calibration.plan(sample.header).columns[channel]]
    values = calibration.transforms[channel](np.where(np.abs(detected) < LARGEST, detected, 0.0))

    clock = course.clock if course.clock and course.clock.has_rate else None
    times = clock.times if clock else np.arange(n) + 1.0
    edges = np.linspace(0, n, min(_POINTS, n // _FEWEST_IN_A_POINT) + 1).astype(int)
    edges = np.union1d(edges, np.array(course.gaps, int))
    parts = list(map(slice, edges[:-1], edges[1:], strict=True))
    drawn = {
        "times": [times[part].mean() for part in parts],
        "levels": [np.quantile(values[part], [0.1, 0.5, 0.9]) for part in parts],
        "counts": np.histogram(times, len(parts))[0],
        "ends": times[[0, -1]],
        "stretches": [times[[one.start, one.stop - 1]] for one in course.stretches],
        "gaps": [times[[row - 1, row]] for row in course.gaps],
    }
    notes = {name: np.asarray(own, float).tolist() for name, own in drawn.items()}
    return notes | {"has_time": bool(clock), "label": calibration.channels[channel].label}
