"""The local outlier factor of one sample, as the workflow computes it."""

from collections.abc import Sequence

import numpy as np

from levelgate.arrays import standardiser
from levelgate.outliers.lof import local_outlier_factors


def outlier_scores(events: np.ndarray, ks: Sequence[int]) -> np.ndarray:
    """One row for each k, on standardised channels. A sample of n ≤ k events uses k = n − 1."""
    if len(events) < 2:
        return np.ones((len(ks), len(events)), np.float32)
    centre, spread = standardiser(events)
    possible = [min(k, len(events) - 1) for k in ks]
    scores = local_outlier_factors((events - centre) / spread, possible)
    return np.minimum(scores, 1e30).astype(np.float32)
