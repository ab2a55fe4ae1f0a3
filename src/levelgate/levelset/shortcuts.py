"""Finding the modes that a partition makes, but that the function on it does not have.

A cell has the function's value at its centre. A long, thin cell that crosses a peak has its centre
far down the slope, so it stands like a trench between the peak's two halves.
"""

from collections.abc import Callable

import numpy as np

_RIVALS = 4  # The nearest higher modes that each mode is tried against.
_STEPS = np.linspace(0, 1, 17)[:, None] ** 1.5  # Closest where a small mode's valley would be.
_ROUNDING = 2e-3  # Twice the error of a logarithm from `log_density`.


def without_valley(
    modes: np.ndarray, log_function: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """For each of the points `modes`, highest first, a higher one that no valley parts from it.

    That is the nearest to which the function does not dip along a straight line, or else -1.
    """
    partner = np.full(len(modes), -1)
    pairs = [
        (own, rival)
        for own in range(len(modes))
        for rival in np.argsort(np.square(modes[:own] - modes[own]).sum(axis=1))[:_RIVALS]
    ]
    if not pairs:
        return partner
    starts, ends = modes[np.transpose(pairs)][:, :, None]
    points = (starts + _STEPS * (ends - starts)).reshape(-1, modes.shape[1])
    profiles = log_function(points).reshape(len(pairs), -1)
    highest_before = np.maximum.accumulate(profiles, axis=1)
    highest_after = np.maximum.accumulate(profiles[:, ::-1], axis=1)[:, ::-1]
    depths = (np.minimum(highest_before, highest_after) - profiles).max(axis=1)
    for (own, rival), depth in zip(pairs, depths, strict=True):
        if depth <= _ROUNDING and partner[own] < 0:
            partner[own] = rival
    return partner
