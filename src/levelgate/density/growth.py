"""Growing an adaptive partition, and the plain arrays that result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from levelgate.arrays import as_count, as_matrix
from levelgate.density._partition import Grower, Search, descend
from levelgate.errors import InputError, suggestion

SPLITTERS = {"naive": Search.NAIVE, "nelder-mead": Search.NELDER_MEAD, "exact": Search.EXACT}
CRITERIA = ["loglik", "l2"]


@dataclass
class CutTree:
    """Node `i` sends an event to `child[i]` if it is at most `cut[i]` on `axis[i]`.

    Otherwise the event goes to `child[i] + 1`. A final cell has child 0.
    """

    axis: np.ndarray
    cut: np.ndarray
    child: np.ndarray

    def __post_init__(self) -> None:
        """The kernel does not check its indices, and a tree may have been read from a file."""
        nodes, is_cut = np.arange(self.child.size), self.child != 0
        if not (
            self.axis.shape == self.cut.shape == self.child.shape == nodes.shape
            and np.array_equal(np.sort(self.child[is_cut]), nodes[1::2])
            and len(nodes) % 2
            and (self.child > nodes)[is_cut].all()
            and (self.axis[is_cut] >= 0).all()
        ):
            raise InputError("These arrays are no tree of cuts.")

    @property
    def n_cells(self) -> int:
        return (len(self.child) + 1) // 2

    def apply(self, X: np.ndarray) -> np.ndarray:
        """The cell of each row of a float matrix. Outer cells reach to infinity."""
        if self.axis[self.child != 0].max(initial=0) >= X.shape[1]:
            raise InputError(f"The tree cuts an axis beyond the {X.shape[1]} of these events.")
        cell = (np.cumsum(self.child == 0) - 1).astype(np.int32)
        return descend(X, self.axis, self.cut, self.child, cell)


@dataclass
class Grown:
    """A partition with every node's box, count and gains, in the order of their making."""

    tree: CutTree
    lower: np.ndarray
    upper: np.ndarray
    counts: np.ndarray
    gains: np.ndarray  # Column 0: the cut that was made. Then one column for each rival.

    def cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The lower corners, upper corners and counts of the final cells."""
        final = self.tree.child == 0
        return self.lower[final], self.upper[final], self.counts[final]


def grow(
    X: ArrayLike,
    minobs: int,
    splitter: str = "exact",
    itermax: int = 800,
    criterion: str = "loglik",
    min_gain: float = 0.0,
    rivals: Sequence[int] = (),
) -> Grown:
    """Partition X as `AdaptivePartition` describes.

    `rivals` are iteration limits with which Nelder-Mead also tries each cell that gets cut.
    """
    X = as_matrix(X)
    for name, given, known in ("splitter", splitter, SPLITTERS), ("criterion", criterion, CRITERIA):
        if given not in known:
            raise InputError(f"There is no {name} '{given}'. {suggestion(given, list(known))}")
    if not min_gain >= 0:
        raise InputError(f"min_gain is {min_gain}; give a number of at least 0.")
    minobs, itermax = as_count(minobs, "minobs"), as_count(itermax, "itermax")

    everyone = np.array(X.T, order="C")
    lists = np.empty(everyone.shape, np.int32)
    for values, events in zip(everyone, lists, strict=True):
        events[:], values[:] = _sorted(values)
    nodes, boxes, gains = Grower(
        X,
        lists,
        everyone,
        minobs=minobs,
        min_gain=min_gain,
        search=SPLITTERS[splitter],
        itermax=itermax,
        l2=criterion == "l2",
        rivals=rivals,
    ).grow()
    _, counts, axis, child = np.ascontiguousarray(nodes.T)
    tree = CutTree(axis, boxes[child, 1, axis], child)
    return Grown(tree, boxes[:, 0], boxes[:, 1], counts.astype(np.int64), gains)


def _sorted(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order of the values, and the values in that order. Twice as fast as `argsort`."""
    # Sort with each value's index in place of its last bits, then mend what that disturbed.
    last_bits = (1 << len(values).bit_length()) - 1
    order = values.view(np.int64) & ~last_bits
    order |= np.arange(len(values))
    order.view(np.float64).sort()
    order &= last_bits
    values = values[order]
    if (values[1:] < values[:-1]).any():
        mended = np.argsort(values, kind="stable")
        return order[mended], values[mended]
    return order, values
