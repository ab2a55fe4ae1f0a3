"""The thesis's level set tree clustering: every mode of a discretised kernel estimate."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.cohort.methods.base import Clustering, require_indices
from levelgate.density.discretised import cell_density
from levelgate.density.growth import CutTree, Grown, grow
from levelgate.levelset.tree import LevelSetTree, level_set_tree
from levelgate.settings.methods import Lstc


def partition_and_tree(X: np.ndarray, options: Lstc) -> tuple[Grown, LevelSetTree]:
    X = X.astype(np.float64)
    grown = grow(
        X, options.minobs, options.splitter, options.itermax, options.criterion, options.min_gain
    )
    density = cell_density(X, grown, options.bandwidth, options.bandwidth_factor)
    return grown, level_set_tree(*grown.cells()[:2], density)


@dataclass
class Modes(Clustering):
    cells: CutTree
    mode_of_cell: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, options: Lstc, seed: int) -> Self:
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
