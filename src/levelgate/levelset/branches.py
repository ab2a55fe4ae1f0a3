"""The branches of the level set tree of a nearest-neighbour density.

The density adapts to local scale, and the graph of neighbours says what touches what (as in
Chazal, Guibas, Oudot and Skraba, 2013). Levels are natural logarithms.
"""

from dataclasses import dataclass

import numpy as np

from levelgate.levelset.tree import summits
from levelgate.neighbours.search import NeighbourIndex

MOST_BRANCHES = 400


@dataclass
class Branches:
    events: np.ndarray  # In an order that keeps near events together.
    labels: np.ndarray  # Each event's branch.
    levels: np.ndarray
    saddles: np.ndarray  # (branches, branches); minus infinity where they do not touch.


def find_branches(X: np.ndarray, k: int, links: int, rise: float, least: int = 1) -> Branches:
    """Every branch that rises `rise` above its saddle or, if they are too few, the `least` highest.

    The density is from `k` neighbours, and an event touches its `links` nearest.
    """
    index = NeighbourIndex(X)
    graph = index.graph(links)[0]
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
    descending = np.sort(rises)[::-1]
    rise = max(min(rise, descending[:least][-1]), descending[MOST_BRANCHES:].max(initial=0))
    roots, branch = np.unique(summits(np.where(rises < rise, joins, -1)), return_inverse=True)
    saddles = np.full((len(roots), len(roots)), -np.inf)
    np.maximum.at(saddles, (branch[left], branch[right]), heights)
    return Branches(X[index.order], branch[basin], level, np.maximum(saddles, saddles.T))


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
