"""A few numbers that say what a clean sample looks like."""

import numpy as np

from levelgate.arrays import sorted_columns

QUANTILES = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95, 1])
LOWEST, LOWER_QUARTILE, MEDIAN, UPPER_QUARTILE, BRIGHT, HIGHEST = 0, 2, 3, 4, 5, 6


def summarise(events: np.ndarray) -> np.ndarray:
    """(quantiles, channels). All NaN for a sample with no events."""
    if not len(events):
        return np.full((len(QUANTILES), events.shape[1]), np.nan)
    ordered = sorted_columns(events)
    return ordered[:, np.round(QUANTILES * (len(events) - 1)).astype(int)].T.astype(np.float64)
