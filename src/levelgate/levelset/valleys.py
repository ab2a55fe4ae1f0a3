"""Testing the valley between two groups of events, and merging from the weakest valley up."""

from dataclasses import dataclass

import numpy as np

from levelgate.levelset.branches import Branches

_BINS = 32  # Between the two means. As many again lie beyond each.
_WINDOWS = (4, 8, 16)
_RIPPLE_HEIGHT = 1.6  # From peak to saddle, against the highest of as many normal deviates.
_RIPPLE = -1000.0  # Below any dip, so that ripples merge first.


@dataclass
class _Group:
    events: np.ndarray
    levels: np.ndarray
    total: np.ndarray
    squares: np.ndarray

    def __add__(self, other: "_Group") -> "_Group":
        return _Group(
            np.concatenate([self.events, other.events]),
            np.concatenate([self.levels, other.levels]),
            self.total + other.total,
            self.squares + other.squares,
        )

    @property
    def n(self) -> int:
        return len(self.events)

    @property
    def scatter(self) -> np.ndarray:
        return self.squares - np.outer(self.total, self.total) / self.n


def _dip(one: _Group, other: _Group, depth: float) -> float:
    """How many standard errors the valley lies below `depth` times the lower peak.

    Events are counted in windows along the line that best separates the groups, which makes the
    test one-dimensional however many channels there are.
    """
    d, n = len(one.total), one.n + other.n
    start, step = one.total / one.n, other.total / other.n - one.total / one.n
    pooled = (one.scatter + other.scatter) / n
    pooled += np.eye(d) * (abs(np.trace(pooled)) / d * (1e-3 + d / n) + 1e-9)
    # A small group's own covariance is noisy, so each is drawn towards the pooled one.
    shape = sum((group.scatter + 5 * d * pooled) / (group.n + 5 * d) for group in (one, other))
    direction = np.linalg.solve(shape, step)
    direction *= _BINS / max(direction @ step, 1e-100)

    def cumulative(group: _Group) -> np.ndarray:
        along = group.events @ direction + (_BINS + 1 - start @ direction)
        bins = np.clip(along, 0, 3 * _BINS + 1).astype(np.intp)
        return np.cumsum(np.bincount(bins, minlength=3 * _BINS + 2))[:-1]

    first, second = cumulative(one), cumulative(other)
    below = first + second
    # Only a valley where the groups meet counts, not one inside either of them.
    meeting = np.searchsorted(first, 0.8 * one.n), np.searchsorted(second, 0.2 * other.n)
    low, high = np.clip(sorted(meeting), _BINS, 2 * _BINS)
    best = -np.inf
    for width in _WINDOWS:
        counts = below[width:] - below[:-width]
        peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        # Anscombe's square root gives a Poisson count a variance of a quarter.
        drop = np.sqrt(depth * peaks + 3 / 8) - np.sqrt(counts + 3 / 8)
        best = max(best, drop[low - width // 2 : high + 1 - width // 2].max())
    return 2 * best / np.sqrt(1 + depth)


def _score(one: _Group, other: _Group, saddle: float, k: int, depth: float) -> float:
    """The dip along a line, checked against the density itself where groups are not convex."""
    lower = min(one.levels, other.levels, key=np.max)
    if saddle == -np.inf:  # Islands: between them it is emptier than at any of their events.
        saddle = min(one.levels.min(), other.levels.min()) - (len(one.total) > 1)
    rise, error = lower.max() - saddle, 1 / np.sqrt(k)
    # Two halves of a ring show a dip on any line. So the peak must be more than the highest
    # ripple to be expected on a plateau of that many events.
    ripples = max((lower > saddle - error).sum() / k, 1)
    if (excess := rise / error - _RIPPLE_HEIGHT * np.sqrt(2 * np.log(ripples))) < 0:
        return _RIPPLE + excess
    # A core within a ring shows none. A rise past all that noise can do then counts by itself.
    noise = 1 + len(one.total) / 10
    return max(_dip(one, other, depth), (rise - noise) / (np.sqrt(2) * error))


def merge_order(branches: Branches, k: int, depth: float) -> tuple[np.ndarray, np.ndarray]:
    """(branches − 1, 2) pairs, the second merged into the first, and each merger's score."""
    from scipy.sparse.csgraph import minimum_spanning_tree
    from scipy.spatial.distance import cdist

    order = np.argsort(branches.labels, kind="stable")
    groups = [
        _Group(
            part := branches.events[rows], branches.levels[rows], part.sum(axis=0), part.T @ part
        )
        for rows in np.split(order, np.cumsum(np.bincount(branches.labels))[:-1])
    ]
    saddles = branches.saddles.copy()
    # Islands touch nothing, so they are also compared with their nearest groups.
    means = np.array([group.total / group.n for group in groups])
    near = minimum_spanning_tree(cdist(means, means) + 1).toarray() > 0
    touching = near | near.T | (saddles > -np.inf)
    scores = np.full(saddles.shape, np.inf)

    def test(a: int, b: int) -> None:
        pair = groups[a], groups[b]
        scores[min(a, b), max(a, b)] = _score(*pair, saddles[a, b], k, depth)

    for a, b in np.argwhere(np.triu(touching, 1)):
        test(a, b)
    pairs, weakest = [], []
    for _ in range(len(groups) - 1):
        a, b = divmod(int(scores.argmin()), len(groups))
        pairs.append((a, b))
        weakest.append(scores[a, b])
        groups[a] += groups[b]
        saddles[a] = saddles[:, a] = np.maximum(saddles[a], saddles[b])
        touching[a] = touching[:, a] = touching[a] | touching[b]
        touching[a, a] = touching[b] = touching[:, b] = False
        scores[b] = scores[:, b] = np.inf
        for c in np.flatnonzero(touching[a]):
            test(a, int(c))
    return np.array(pairs, int).reshape(-1, 2), np.array(weakest)
