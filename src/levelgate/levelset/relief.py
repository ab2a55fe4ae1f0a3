"""The level set tree of a nearest-neighbour density, which follows populations of any shape.

The density adapts to local scale, and the graph of neighbours says what touches what (as in
Chazal, Guibas, Oudot and Skraba, 2013). Levels are natural logarithms.
"""

from dataclasses import dataclass

import numpy as np

from levelgate.levelset.groups import rows_by_label
from levelgate.levelset.tree import summits
from levelgate.neighbours.search import NeighbourIndex

_NEIGHBOURS, _LINKS = 20, 12  # Behind each density; and that an event touches.
_RISE = 0.4  # The log of the least ratio of a branch's peak to its saddle.
_MOST_BRANCHES = 200
_RIPPLE_HEIGHT = 1.8  # From peak to saddle, against the highest of as many normal deviates.
_RIPPLE = -1000.0  # Below any valley's score.


@dataclass
class Relief:
    """The heights of some groups of events, and of the passes between them."""

    levels: list[np.ndarray]
    saddles: np.ndarray  # (groups, groups); minus infinity where they do not touch.
    k: int
    d: int

    def join(self, kept: int, gone: int) -> None:
        self.levels[kept] = np.concatenate([self.levels[kept], self.levels[gone]])
        self.saddles[kept] = self.saddles[:, kept] = self.saddles[[kept, gone]].max(axis=0)
        self.saddles[gone] = self.saddles[:, gone] = self.saddles[kept, kept] = -np.inf

    def checked(self, score: float, one: int, other: int) -> float:
        """The score of a valley on a line, put right where the groups are not convex."""
        pair, saddle = (self.levels[one], self.levels[other]), self.saddles[one, other]
        lower = min(pair, key=np.max)
        if saddle == -np.inf:  # Islands: between them it is emptier than at any of their events.
            saddle = min(levels.min() for levels in pair) - (self.d > 1)
        rise, error = lower.max() - saddle, 1 / np.sqrt(self.k)
        # Two halves of a ring show a dip on any line. So the peak must be more than the highest
        # ripple to be expected on a plateau of that many events.
        ripples = max((lower > saddle - error).sum() / self.k, 1)
        if (excess := rise / error - _RIPPLE_HEIGHT * np.sqrt(2 * np.log(ripples))) < 0:
            return _RIPPLE + excess
        # A core within a ring shows none. A rise past all that noise can do then counts by itself.
        noise = 1 + self.d / 10
        return max(score, (rise - noise) / error)


def find_branches(X: np.ndarray) -> tuple[np.ndarray, Relief]:
    """Each event's branch, of those that rise well above their saddles, and their relief."""
    # Few events call for small neighbourhoods, or no population would fill one.
    k = int(np.clip(len(X) // 5, 10, _NEIGHBOURS))
    index = NeighbourIndex(X.astype(float))
    graph = index.graph(min(k, _LINKS))[0]
    level = -X.shape[1] / 2 * np.log(np.maximum(index.graph(k)[1], 1e-300))
    rank = np.argsort(np.argsort(level, kind="stable")).astype(np.int32)
    by_rank = np.argsort(rank)
    tops, basin = np.unique(
        summits(by_rank[np.maximum(rank[graph].max(axis=1), rank)]), return_inverse=True
    )

    # The highest pass between each pair of basins, from the top down.
    event, lane = np.nonzero(basin[graph] != basin[:, None])
    other = graph[event, lane]
    pairs = np.minimum(basin[event], basin[other]) * len(tops) + np.maximum(
        basin[event], basin[other]
    )
    passes = np.sort(pairs * len(X) + np.minimum(rank[event], rank[other]))
    pairs, heights = np.divmod(passes[np.diff(passes // len(X), append=-1) != 0], len(X))
    downwards = np.argsort(-heights, kind="stable")
    left, right = np.divmod(pairs[downwards], len(tops))
    heights = level[by_rank[heights[downwards]]]

    joins, rises = _sweep(level[tops], left, right, heights)
    rise = np.sort(rises)[::-1][_MOST_BRANCHES:].max(initial=_RISE)
    roots, branch = np.unique(summits(np.where(rises < rise, joins, -1)), return_inverse=True)
    saddles = np.full((len(roots), len(roots)), -np.inf)
    np.maximum.at(saddles, (branch[left], branch[right]), heights)
    np.fill_diagonal(saddles, -np.inf)
    levels = [level[rows] for rows in rows_by_label(branch[basin])]
    relief = Relief(levels, np.maximum(saddles, saddles.T), k, X.shape[1])
    return branch[basin][np.argsort(index.order)], relief


def _sweep(
    peaks: np.ndarray, left: np.ndarray, right: np.ndarray, heights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Lower the level through the passes.

    Returns for each basin the one across the pass at which its branch met a higher one, and how
    far it rose above that pass.
    """
    link, joins, rises = (
        list(range(len(peaks))),
        np.full(len(peaks), -1),
        np.full(len(peaks), np.inf),
    )

    def root(basin: int) -> int:
        while link[basin] != basin:
            link[basin] = basin = link[link[basin]]
        return basin

    for one, other, height in zip(left.tolist(), right.tolist(), heights.tolist(), strict=True):
        if root(one) != root(other):
            low, high = (one, other) if peaks[root(one)] < peaks[root(other)] else (other, one)
            ending = root(low)
            link[ending], joins[ending], rises[ending] = root(high), high, peaks[ending] - height
    return joins, rises
