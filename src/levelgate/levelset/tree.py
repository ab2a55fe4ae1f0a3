"""The level set tree of a function that is constant on boxes (§4.3 of the thesis)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from levelgate.arrays import as_matrix
from levelgate.errors import InputError
from levelgate.levelset._leafsfirst import Sweep, add_to_parents
from levelgate.neighbours.tree import BoxTree, nest


@dataclass
class LevelSetTree:
    """One node for each cell, standing for the component that the cell completed on entering."""

    parent: np.ndarray  # -1 at a root.
    level: np.ndarray
    volume: np.ndarray
    centre: np.ndarray  # Weighted by volume.
    modes: np.ndarray  # One cell of each local maximum, highest first. A plateau is one mode.
    labels: np.ndarray  # The place in `modes` of the mode that each cell climbs to.

    def table(self, channels: Sequence[str] | None = None) -> dict[str, np.ndarray]:
        """Columns for a DataFrame, or for `levelgate.plots.trees.tree_pictures`."""
        names = channels or range(1, self.centre.shape[1] + 1)
        cells = np.arange(len(self.parent))
        columns = {"cell": cells, "parent": self.parent, "level": self.level, "volume": self.volume}
        columns |= {"is_mode": np.isin(cells, self.modes), "climbs_to": self.modes[self.labels]}
        return columns | {
            f"centre {name}": values for name, values in zip(names, self.centre.T, strict=True)
        }


def level_set_tree(lower: ArrayLike, upper: ArrayLike, values: ArrayLike) -> LevelSetTree:
    """The tree of `values` (cells,) on the closed boxes from `lower` to `upper` (cells, d).

    Corners count as touching. Cells enter from the highest value down, the later row first among
    equals. A cell climbs by way of its steepest touching neighbour.
    """
    lower = as_matrix(lower, "lower")
    upper = as_matrix(upper, "upper", columns=lower.shape[1])
    level = as_matrix(values, "values", columns=1)[:, 0].copy()
    n = len(lower)
    if len(upper) != n or len(level) != n:
        raise InputError(
            f"lower, upper and values have {n}, {len(upper)} and {len(level)} rows; "
            "give each one row for every cell."
        )
    if (upper < lower).any():
        cell = np.argwhere(upper < lower)[0, 0]
        raise InputError(f"Cell {cell} has an upper bound below its lower bound; swap them.")
    return tree_with_shortcuts(lower, upper, level, np.full(n, -1, np.int32))


def tree_with_shortcuts(
    lower: np.ndarray, upper: np.ndarray, level: np.ndarray, shortcut: np.ndarray
) -> LevelSetTree:
    """As `level_set_tree`, but each cell also touches its `shortcut`: a higher cell, or -1."""
    n = len(level)
    order = np.argsort(level, kind="stable")[::-1].astype(np.int32)
    rank = np.argsort(order).astype(np.int32)
    middle = (lower + upper) / 2
    cell_at = BoxTree(middle).order
    boxes, first_child, _ = nest(lower[cell_at], upper[cell_at], np.ones(n), 0.0)
    sweep = Sweep(lower, upper, level, rank, shortcut, boxes, first_child, cell_at)
    sweep.run(order, np.argsort(cell_at).astype(np.int32))

    parent = np.array(sweep.parent)
    volume, centre = _volumes_and_centres(upper - lower, middle, order, parent)
    modes = order[np.asarray(sweep.is_mode, bool)[order]].astype(np.intp)
    place = np.empty(n, np.intp)
    place[modes] = np.arange(len(modes))
    labels = place[summits(np.asarray(sweep.uphill))]
    return LevelSetTree(parent.astype(np.intp), level, volume, centre, modes, labels)


def _volumes_and_centres(
    widths: np.ndarray, middle: np.ndarray, order: np.ndarray, parent: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    volume = widths.prod(axis=1, keepdims=True)
    sums = np.hstack([volume, volume * middle])
    add_to_parents(sums, order, parent)
    volume = sums[:, :1]
    return volume[:, 0].copy(), np.divide(sums[:, 1:], volume, out=middle.copy(), where=volume > 0)


def summits(uphill: np.ndarray) -> np.ndarray:
    """Where each node ends up by following `uphill`, which is -1 at a top."""
    top = np.where(uphill < 0, np.arange(len(uphill)), uphill)
    while (top[top] != top).any():
        top = top[top]
    return top
