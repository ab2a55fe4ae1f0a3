"""Gates of one or two markers, cut at quantiles of the pooled events."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from levelgate.arrays import thinned
from levelgate.gates.grid import as_gates, counts_below, cut

FINE = (0.001, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 0.99, 0.999)
COARSE = (0.1, 0.25, 0.5, 0.75, 0.9)
_MOST_PAIRS = 2000  # Of markers. Up to 63 markers have no more.
_LOW_TAIL = 0.15  # A lone cut keeps what lies above it, unless under this share lies below.


def _levels(shares_below: np.ndarray, quantiles: Sequence[float]) -> np.ndarray:
    """Those of one marker that lie nearest to the quantiles, and have events on both sides."""
    levels = np.unique(np.abs(shares_below[:, None] - quantiles).argmin(axis=0))
    return levels[(shares_below[levels] > 0) & (shares_below[levels] < 1)]


def single_cuts(codes: np.ndarray, quantiles: Sequence[float]) -> np.ndarray:
    cuts = []
    for marker, below in enumerate(counts_below(codes) / len(codes)):
        levels = _levels(below, quantiles)
        cuts.append(cut(marker, levels, below[levels] < _LOW_TAIL))
    return np.concatenate(cuts)


def quadrants(codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The four gates at each crossing of two markers' quantiles."""
    sides = [
        cut(marker, _levels(below, COARSE)[:, None], [False, True]).ravel()
        for marker, below in enumerate(counts_below(codes) / len(codes))
    ]
    pairs = np.array(list(combinations(range(len(sides)), 2)))
    crossings = [np.empty((0, 2), np.int32)]
    for first, second in thinned(pairs, _MOST_PAIRS, rng):
        crossings.append(np.stack(np.meshgrid(sides[first], sides[second]), 2).reshape(-1, 2))
    return as_gates(np.concatenate(crossings))
