"""Exact nearest neighbours by Euclidean distance."""

from typing import NamedTuple

import numpy as np

from levelgate.arrays import blocks
from levelgate.neighbours._search import search
from levelgate.neighbours.tree import BoxTree

BLOCK = 4096  # Queries in one call of the kernel. Fixed, so that threads change no result.


class Neighbourhoods(NamedTuple):
    """Query `i` has the neighbours `positions[starts[i]:starts[i + 1]]`, in no order."""

    starts: np.ndarray
    positions: np.ndarray
    squared_radii: np.ndarray


class NeighbourIndex:
    """Finds the k nearest points, and all points tied with the k-th.

    It speaks of points by their position in `points`: the rows `X[order]` times `scale`. That is
    a power of two, which keeps every tie and prevents overflow. Pass distinct rows where many
    may be equal, or each copy will list all the others.
    """

    def __init__(self, X: np.ndarray) -> None:
        self.tree = BoxTree(X)
        self.order, self.scale = self.tree.order, self.tree.scale
        self.points = X[self.order] * self.scale

    def blocks(self) -> list[slice]:
        return blocks(len(self.points), BLOCK)

    def around(self, block: slice, k: int) -> Neighbourhoods:
        """The neighbourhoods of a run of the points themselves. Each is its own nearest."""
        return self.near(self.points[block] / self.scale, k)

    def near(self, queries: np.ndarray, k: int) -> Neighbourhoods:
        """The neighbourhoods of other points, given in the units of X."""
        k = min(k, len(self.points))
        rounded = self.tree.rounded(queries)
        return Neighbourhoods(*search(self.tree, self.points, rounded, queries * self.scale, k))

    def graph(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """(n, k) positions of each point's neighbours, ties cut off, and its squared radius."""
        found = [self.around(block, k) for block in self.blocks()]
        lanes = np.arange(min(k, len(self.points)))
        neighbours = [near.positions[near.starts[:-1, None] + lanes] for near in found]
        return np.concatenate(neighbours), np.concatenate([near.squared_radii for near in found])
