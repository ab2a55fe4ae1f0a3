"""The significant branches of a level set tree: populations that a person can name."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from levelgate.levelset.hierarchy import SCREENED_EVENTS, Hierarchy, fit_hierarchy
from levelgate.levelset.search import SIGNIFICANCE, Constants
from levelgate.methods.base import Clustering, require_indices
from levelgate.settings.analysis import OnAllEvents


class LevelSetOptions(OnAllEvents):
    significance: PositiveFloat | None = None
    """The score that a population must reach: raise it for a coarser cut, lower it for a finer.
    Default: that of `LevelSetClustering`."""
    populations: PositiveInt | None = None
    """Cut the tree into this many populations instead."""


@dataclass
class SignificantBranches(Clustering):
    Options = LevelSetOptions
    title = "Significant branches (levelset)"
    colour = "#009E73"
    enough_events = SCREENED_EVENTS

    hierarchy: Hierarchy
    population_of_branch: np.ndarray
    valleys: np.ndarray

    @classmethod
    def describe(cls, options: LevelSetOptions) -> str:
        return "the shares of the populations that significant valleys of density keep apart"

    @classmethod
    def fit(cls, X: np.ndarray, options: LevelSetOptions, seed: int) -> Self:
        significance = options.significance or SIGNIFICANCE
        constants = Constants(min(significance, SIGNIFICANCE))
        tree = fit_hierarchy(X, seed, least_branches=options.populations or 1, constants=constants)
        return cls(tree, *tree.cut(significance, options.populations))

    @property
    def n_clusters(self) -> int:
        return len(self.valleys)

    def check(self) -> None:
        tree = self.hierarchy
        (k, d), curves = tree.ellipsoids.shifts.shape, tree.axes.curves
        shapes = tree.ellipsoids.roots.shape, tree.ellipsoids.floors.shape
        lengths = tree.axes.starts.shape, tree.axes.rates.shape, curves[:, 1].shape
        if shapes != ((k, d, d), (k,)) or set(lengths) != {(d,)}:
            raise ValueError("the ellipsoids have other channels")
        if not all(
            np.isfinite(part).all() for part in astuple(tree.axes) + astuple(tree.ellipsoids)
        ):
            raise ValueError("a value is not finite")
        require_indices(tree.branch_of_ellipsoid, k, len(tree.sizes))
        require_indices(self.population_of_branch, len(tree.sizes), self.n_clusters)

    def label(self, X: np.ndarray) -> np.ndarray:
        return self.population_of_branch[self.hierarchy.branches(X)]

    def scores(self) -> np.ndarray:
        return self.valleys


METHOD = SignificantBranches
