"""Finding the modes that a partition makes, but that the kernel estimate does not have.

A cell has the estimate's value at its centre. A long, thin cell that crosses a peak has its centre
far down the slope, so it stands like a trench between the peak's two halves.
"""

import numpy as np

from levelgate.density.discretised import CellEstimate

_RIVALS = 4  # The nearest higher modes that each mode is tried against.
_STEPS = np.linspace(0, 1, 17)[:, None] ** 1.5  # Closest where a small mode's valley would be.
_ROUNDING = 2e-3  # Twice the error of a logarithm from `log_density`.


def shortcuts(estimate: CellEstimate, modes: np.ndarray) -> np.ndarray:
    """For each cell that is one of `modes`, a higher mode that no valley parts from it, or -1.

    That is the nearest to which the estimate does not dip along a straight line. `modes` has the
    highest first.
    """
    centres = estimate.centres
    shortcut = np.full(len(centres), -1, np.int32)
    pairs = []
    for place, mode in enumerate(modes):
        distances = np.square(centres[modes[:place]] - centres[mode]).sum(axis=1)
        pairs += [(mode, rival) for rival in modes[np.argsort(distances)[:_RIVALS]]]
    if not pairs:
        return shortcut
    lower, higher = np.transpose(pairs)
    points = centres[lower, None] + _STEPS * (centres[higher] - centres[lower])[:, None]
    logs = estimate.log_at(np.concatenate(points), np.repeat(lower, len(_STEPS)))
    profiles = logs.reshape(len(pairs), -1)
    highest_before = np.maximum.accumulate(profiles, axis=1)
    highest_after = np.maximum.accumulate(profiles[:, ::-1], axis=1)[:, ::-1]
    depths = (np.minimum(highest_before, highest_after) - profiles).max(axis=1)
    for (mode, rival), depth in zip(pairs, depths, strict=True):
        if depth <= _ROUNDING and shortcut[mode] < 0:
            shortcut[mode] = rival
    return shortcut
