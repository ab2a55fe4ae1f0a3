"""The local outlier factor (Breunig, Kriegel, Ng and Sander, 2000)."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from levelgate.arrays import as_count, as_matrix
from levelgate.errors import InputError
from levelgate.neighbours.search import Neighbourhoods, NeighbourIndex
from levelgate.neighbours.tree import distinct_rows
from levelgate.outliers._lof import density_ratio, narrow, reachability_density
from levelgate.threads import in_threads

_STORED_NEIGHBOURS = 250_000_000  # 1 GB. The neighbourhoods past that are searched in each pass.


def local_outlier_factor(X: ArrayLike, k: int = 100, *, n_jobs: int = 1) -> np.ndarray:
    """One score for each row of X (n, d): about 1 inside a cluster, larger for an outlier.

    X is not scaled. An event is not its own neighbour, all events tied at the k-distance are
    neighbours, and an event with k or more copies reaches to the nearest different event, so
    every score is finite.
    """
    return local_outlier_factors(X, [k], n_jobs=n_jobs)[0]


def local_outlier_factors(X: ArrayLike, ks: Sequence[int], *, n_jobs: int = 1) -> np.ndarray:
    """The scores for several k, one row for each, from a single neighbour search."""
    X = as_matrix(X)
    widest = max(as_count(k, "k") for k in ks)
    if len(X) <= widest:
        raise InputError(f"X has {len(X)} rows, too few for k = {widest}; lower k below that.")
    points, place = distinct_rows(X)
    scores = np.ones((len(ks), len(points)))
    if len(points) > 1:
        scorer = _Scorer(points, np.bincount(place), widest, n_jobs)
        for k in sorted(set(ks), reverse=True):
            scores[np.ix_(np.equal(ks, k), scorer.index.order)] = scorer.scores(k)
    return scores[:, place]


class _Scorer:
    """Scores distinct points for ever smaller k, narrowing their neighbourhoods as it goes."""

    def __init__(self, points: np.ndarray, copies: np.ndarray, widest: int, n_jobs: int) -> None:
        self.index = NeighbourIndex(points)
        self.copies = copies[self.index.order].astype(np.int32)
        self.widest, self.n_jobs = widest, n_jobs
        self.stored: dict[int, tuple[int, Neighbourhoods]] = {}

    def neighbourhoods(self, block: slice, k: int) -> Neighbourhoods:
        stored = self.stored.get(block.start)
        stored_k, near = stored or (0, self.index.around(block, self.widest + 1))
        if stored_k != k:
            near = Neighbourhoods(*narrow(self.index.points, self.copies, block.start, *near, k))
            if block.stop * self.widest <= _STORED_NEIGHBOURS:
                self.stored[block.start] = k, near
        return near

    def scores(self, k: int) -> np.ndarray:
        def sweep(kernel: Callable[[int, Neighbourhoods], np.ndarray]) -> np.ndarray:
            def work(block: slice) -> np.ndarray:
                return kernel(block.start, self.neighbourhoods(block, k))

            return np.concatenate(in_threads(work, self.index.blocks(), self.n_jobs))

        points, copies = self.index.points, self.copies
        radii = sweep(lambda _, near: near.squared_radii)
        density = sweep(
            lambda first, near: reachability_density(points, copies, first, *near[:2], radii)
        )
        return sweep(lambda first, near: density_ratio(copies, first, *near[:2], density))
