"""The thesis's level set tree clustering: every mode of a discretised kernel estimate."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from levelgate.density.discretised import CellEstimate
from levelgate.density.growth import CutTree, Grown, grow
from levelgate.levelset.shortcuts import shortcuts
from levelgate.levelset.tree import LevelSetTree, level_set_tree, tree_with_shortcuts
from levelgate.methods.base import Clustering, require_indices
from levelgate.settings.analysis import OnInliers

THESIS_MINOBS = 1000
THESIS_OPTIONS = {"minobs": THESIS_MINOBS, "count_all": False}  # Where ours differ by default.
_THESIS_POOL = 2_000_000


class LstcOptions(OnInliers):
    minobs: PositiveInt | None = None
    """A cell with at most this many events is not cut. Default: the thesis's 1000 for a pool of two
    million events, and in proportion to the square root of any other size."""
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
    count_all: bool = True
    """A subject's shares count all its events. The thesis counts only those chosen by `events`,
    which in a small file are too few."""

    def minobs_for(self, events: int) -> int:
        return self.minobs or max(round(THESIS_MINOBS * (events / _THESIS_POOL) ** 0.5), 1)


def partition_and_tree(X: np.ndarray, options: LstcOptions) -> tuple[Grown, LevelSetTree]:
    """X is in standard units."""
    X, minobs = X.astype(np.float64), options.minobs_for(len(X))
    grown = grow(X, minobs, options.splitter, options.itermax, options.criterion, options.min_gain)
    lower, upper, _ = grown.cells()
    estimate = CellEstimate(X, grown, options.bandwidth, options.bandwidth_factor)
    density = estimate.at_centres()
    modes = level_set_tree(lower, upper, density).modes
    return grown, tree_with_shortcuts(lower, upper, density, shortcuts(estimate, modes))


@dataclass
class Modes(Clustering):
    Options = LstcOptions
    title = "Level set modes (lstc)"
    colour = "#E69F00"

    cells: CutTree
    mode_of_cell: np.ndarray

    @classmethod
    def describe(cls, options: LstcOptions) -> str:
        minobs = f" (minobs {options.minobs})" if options.minobs else ""
        return f"the shares of the modes of a kernel estimate on an adaptive partition{minobs}"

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
