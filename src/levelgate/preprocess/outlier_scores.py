"""The local outlier factor of one sample, as the workflow computes it."""

from collections.abc import Sequence

import numpy as np

from levelgate.arrays import standardiser
from levelgate.outliers.lof import local_outlier_factors

# A file is scored exactly up to so many values, or up to so many events, as the thesis's have.
_EXACT_VALUES, _EXACT_EVENTS = 1_000_000, 32_768


def outlier_scores(events: np.ndarray, ks: Sequence[int], is_exact: bool = False) -> np.ndarray:
    """One row for each k, on standardised channels. A sample of n ≤ k events uses k = n − 1.

    An exact search in a wide panel grows as the square. So a large file is dealt into parts, and
    an event is scored within its own, unless `is_exact`.
    """
    scores = np.ones((len(ks), len(events)), np.float32)
    if len(events) < 2:
        return scores
    centre, spread = standardiser(events)
    most = len(events) if is_exact else max(_EXACT_VALUES // events.shape[1], _EXACT_EVENTS)
    parts = -(-len(events) // most)
    possible = [min(k, len(events) // parts - 1) for k in ks]
    for part in range(parts):
        own = local_outlier_factors((events[part::parts] - centre) / spread, possible)
        scores[:, part::parts] = np.minimum(own, 1e30)
    return scores
