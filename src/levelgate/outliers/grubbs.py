"""Grubbs' test (1969) for outliers among values that are otherwise normal."""

import numpy as np
from scipy.special import stdtrit


def grubbs(values: np.ndarray, alpha: float = 0.05) -> np.ndarray:
    """Which values are outliers. Two-sided, and repeated on the rest until none is found."""
    kept = np.isfinite(values)
    while (n := int(kept.sum())) > 2 and np.ptp(values[kept]) > 0:
        deviations = np.where(kept, np.abs(values - values[kept].mean()), 0)
        distances = deviations / values[kept].std(ddof=1)
        t = stdtrit(n - 2, alpha / (2 * n))
        if distances.max() <= (n - 1) / np.sqrt(n) * np.sqrt(t**2 / (n - 2 + t**2)):
            break
        kept[distances.argmax()] = False
    return np.isfinite(values) & ~kept
