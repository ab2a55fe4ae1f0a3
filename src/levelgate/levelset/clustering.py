"""Clustering by the statistically significant branches of a level set tree."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from levelgate.arrays import as_count
from levelgate.estimators import checked_events
from levelgate.levelset.hierarchy import MAX_EVENTS, fit_hierarchy
from levelgate.levelset.search import SIGNIFICANCE, Constants
from levelgate.threads import in_threads

_BRANCHES = 40  # So many at least, for `cut` to choose among.


class LevelSetClustering(ClusterMixin, BaseEstimator):
    """Finds the populations that valleys of density keep apart, and labels every event.

    It scales the channels itself, and needs no number of clusters.

    Parameters
    ----------
    significance : The score that a valley must reach. Higher gives a coarser cut.
    n_clusters : Cut the tree into this many populations instead. If it has too few valleys,
        populations are divided where that explains the most variance.
    max_events : The search sees at most this many events, drawn at random, of which a population
        needs about 30. Rarer ones that stand well apart are sought among up to a million.
    random_state : Seeds that draw, and the spreading of tied values.
    n_jobs : Threads for labelling.

    Attributes
    ----------
    labels_ : Each event's population, numbered from the largest.
    n_clusters_ : How many populations there are.
    scores_ : The depth, in standard errors, of the valley between each population and the one
        that it would merge with next (NaN if it is alone, or no valley parts it). A score ranks
        the evidence but is no p-value: the same events chose the valley and tested it.
    """

    def __init__(
        self,
        significance: float = SIGNIFICANCE,
        n_clusters: int | None = None,
        max_events: int = MAX_EVENTS,
        random_state: int | None = 0,
        n_jobs: int = 1,
    ) -> None:
        self.significance = significance
        self.n_clusters = n_clusters
        self.max_events = max_events
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        X = checked_events(self, X, reset=True)
        least = 1 if self.n_clusters is None else as_count(self.n_clusters, "n_clusters")
        most = as_count(self.max_events, "max_events")
        constants = Constants(min(self.significance, SIGNIFICANCE))
        self.hierarchy_ = fit_hierarchy(
            X, self.random_state, most, max(least, _BRANCHES), constants
        )
        n_clusters, branches = self.n_clusters, len(self.hierarchy_.sizes)
        if n_clusters and n_clusters > branches:
            message = f"{n_clusters} populations were asked for, but the events allow {branches}."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
            n_clusters = branches
        self._populations, self.scores_ = self.hierarchy_.cut(self.significance, n_clusters)
        self.n_clusters_ = len(self.scores_)
        self._fitted_branches = self._branches(X)
        self.labels_ = self._populations[self._fitted_branches]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._populations[self._branches(checked_events(self, X, reset=False))]

    def cut(self, significance: float | None = None, n_clusters: int | None = None) -> np.ndarray:
        """The fitted events' labels at another place in the tree. Cuts nest, and cost no fit.

        Valleys weaker than those that the fit looked for need another fit.
        """
        check_is_fitted(self)
        significance = self.significance if significance is None else significance
        n_clusters = None if n_clusters is None else as_count(n_clusters, "n_clusters")
        return self.hierarchy_.cut(significance, n_clusters)[0][self._fitted_branches]

    def _branches(self, X: np.ndarray) -> np.ndarray:
        parts = np.array_split(X, len(X) // 32_000 + 1)
        return np.concatenate(in_threads(self.hierarchy_.branches, parts, self.n_jobs))
