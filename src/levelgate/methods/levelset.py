"""The significant branches of a level set tree: populations that a person can name."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from levelgate.arrays import as_matrix
from levelgate.levelset.hierarchy import MAX_EVENTS, SIGNIFICANCE, Hierarchy, fit_hierarchy
from levelgate.methods.base import Clustering, require_indices
from levelgate.settings.analysis import OnAllEvents


class LevelSetOptions(OnAllEvents):
    significance: PositiveFloat | None = None
    """The score that a population must reach: raise it for a coarser cut, lower it for a finer.
    Default: that of `LevelSetClustering`."""
    populations: PositiveInt | None = None
    """Cut the tree into this many populations instead."""


@dataclass
class Populations(Clustering):
    Options = LevelSetOptions
    title = "Significant branches (levelset)"
    colour = "#009E73"
    enough_events = MAX_EVENTS

    hierarchy: Hierarchy
    population_of_branch: np.ndarray
    valleys: np.ndarray

    @classmethod
    def describe(cls, options: LevelSetOptions) -> str:
        tree = "the level set tree of a nearest-neighbour density"
        return f"the shares of the significant branches of {tree}"

    @classmethod
    def fit(cls, X: np.ndarray, options: LevelSetOptions, seed: int) -> Self:
        tree = fit_hierarchy(X, seed, least_branches=options.populations or 1)
        return cls(tree, *tree.cut(options.significance or SIGNIFICANCE, options.populations))

    @property
    def n_clusters(self) -> int:
        return len(self.valleys)

    def check(self) -> None:
        tree = self.hierarchy
        if not tree.prototypes.shape[1:] == tree.centre.shape == tree.spread.shape:
            raise ValueError("the prototypes have other channels")
        as_matrix(tree.prototypes)
        require_indices(tree.branch_of_prototype, len(tree.prototypes), len(tree.sizes))
        require_indices(self.population_of_branch, len(tree.sizes), self.n_clusters)

    def label(self, X: np.ndarray) -> np.ndarray:
        return self.population_of_branch[self.hierarchy.branches(X)]

    def scores(self) -> np.ndarray:
        return self.valleys


METHOD = Populations
