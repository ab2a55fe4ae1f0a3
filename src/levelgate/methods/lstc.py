"""The thesis's level set tree clustering: every mode of a discretised kernel estimate."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from levelgate.density.discretised import cell_density
from levelgate.density.growth import CutTree, Grown, grow
from levelgate.levelset.tree import LevelSetTree, level_set_tree
from levelgate.methods.base import Clustering, require_indices
from levelgate.settings.analysis import OnInliers


class LstcOptions(OnInliers):
    minobs: PositiveInt = 1000
    """A cell with at most this many events is not cut."""
    splitter: Literal["nelder-mead", "exact", "naive"] = "nelder-mead"
    """How a cell's best cut is sought."""
    itermax: PositiveInt = 800
    """Nelder-Mead's iterations."""
    criterion: Literal["loglik", "l2"] = "loglik"
    """What a cut maximises."""
    min_gain: float = Field(default=0.0, ge=0)
    """A cell whose best cut gains less than this is not cut."""
    bandwidth: Literal["thesis", "normal", "per-cell", "partition"] = "thesis"
    """The rule of §8 of the thesis, the normal reference (eq. 37), half of each cell's own side,
    or half of the typical cell's."""
    bandwidth_factor: PositiveFloat = 1.0
    """Multiplies the bandwidth."""


def partition_and_tree(X: np.ndarray, options: LstcOptions) -> tuple[Grown, LevelSetTree]:
    X = X.astype(np.float64)
    grown = grow(
        X, options.minobs, options.splitter, options.itermax, options.criterion, options.min_gain
    )
    density = cell_density(X, grown, options.bandwidth, options.bandwidth_factor)
    return grown, level_set_tree(*grown.cells()[:2], density)


@dataclass
class Modes(Clustering):
    Options = LstcOptions
    title = "Level set modes (lstc)"
    colour = "#E69F00"

    cells: CutTree
    mode_of_cell: np.ndarray

    @classmethod
    def describe(cls, options: LstcOptions) -> str:
        estimate = f"a kernel estimate on an adaptive partition (minobs {options.minobs})"
        return f"the shares of the modes of {estimate}"

    @classmethod
    def fit(cls, X: np.ndarray, options: LstcOptions, seed: int) -> Self:
        grown, tree = partition_and_tree(X, options)
        return cls(grown.tree, tree.labels)

    @property
    def n_clusters(self) -> int:
        return int(self.mode_of_cell.max()) + 1

    def check(self) -> None:
        require_indices(self.mode_of_cell, self.cells.n_cells, self.cells.n_cells)

    def label(self, X: np.ndarray) -> np.ndarray:
        return self.mode_of_cell[self.cells.apply(X)]


METHOD = Modes
