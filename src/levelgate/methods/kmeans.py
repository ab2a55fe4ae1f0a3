"""k-means (§4.1 of the thesis): Euclidean, Mahalanobis or fuzzy, with k given or chosen."""

import warnings
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field

from levelgate.arrays import thinned
from levelgate.methods.base import Clustering
from levelgate.settings.analysis import OnInliers

_PILOT = 50_000  # Events on which the centres find their places before all events refine them.
_CHOICE = 10_000  # Events on which k is chosen: with millions, every test and criterion splits.
_REFINE = 200_000  # Events for the forms that scikit-learn lacks.
_ANDERSON_DARLING = 1.8692  # The critical value at 0.0001 (Hamerly and Elkan, 2003).


class KMeansOptions(OnInliers):
    k: int = Field(default=25, ge=1, le=1000)
    """The number of clusters or, if it is chosen, the most."""
    choose_k: Literal["fixed", "bic", "normality"] = "fixed"
    """`normality` splits clusters until each passes an Anderson-Darling test."""
    form: Literal["euclidean", "mahalanobis", "fuzzy"] = "euclidean"
    """`mahalanobis` gives each cluster its own shape; `fuzzy` shares events between clusters."""
    fuzziness: float = Field(default=1.25, ge=1.01, le=5)
    """The exponent of the fuzzy form."""


@dataclass
class Centres(Clustering):
    Options = KMeansOptions
    title = "k-means (kmeans)"
    colour = "#0072B2"
    enough_events = 300_000

    centres: np.ndarray
    shapes: np.ndarray | None = None  # Mahalanobis form: a whitening matrix for each cluster.
    fuzziness: float | None = None

    @classmethod
    def describe(cls, options: KMeansOptions) -> str:
        at_most = "" if options.choose_k == "fixed" else "at most "
        return f"the shares of {at_most}{options.k} k-means clusters ({options.form})"

    @classmethod
    def fit(cls, X: np.ndarray, options: KMeansOptions, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        k = min(options.k, len(X))
        if options.choose_k == "fixed":
            centres = _lloyd(thinned(X, _PILOT, rng), k, seed)
        else:
            choose = _by_bic if options.choose_k == "bic" else _by_normality
            centres = choose(thinned(X, _CHOICE, rng), k, seed)
        fitted = cls(_lloyd(X, centres, seed) if len(X) > _CHOICE else centres)
        if options.form == "mahalanobis":
            fitted._learn_shapes(thinned(X, _REFINE, rng))
        elif options.form == "fuzzy":
            fitted._soften(thinned(X, _REFINE, rng), options.fuzziness)
        return fitted

    @property
    def n_clusters(self) -> int:
        return len(self.centres)

    def label(self, X: np.ndarray) -> np.ndarray:
        return self._squared_distances(X).argmin(axis=1)

    def transform(self, X: np.ndarray) -> np.ndarray:
        if self.fuzziness is None:
            return super().transform(X)
        return self._memberships(X, self.fuzziness).sum(axis=0) / max(len(X), 1)

    def _squared_distances(self, X: np.ndarray) -> np.ndarray:
        from scipy.spatial.distance import cdist

        if self.shapes is None:
            return cdist(X, self.centres, "sqeuclidean")
        clusters = zip(self.centres, self.shapes, strict=True)
        return np.transpose(
            [(((X - centre) @ shape) ** 2).sum(axis=1) for centre, shape in clusters]
        )

    def _memberships(self, X: np.ndarray, fuzziness: float) -> np.ndarray:
        squared = self._squared_distances(X) + 1e-12
        weights = (squared.min(axis=1, keepdims=True) / squared) ** (1 / (fuzziness - 1))
        return weights / weights.sum(axis=1, keepdims=True)

    def _soften(self, X: np.ndarray, fuzziness: float) -> None:
        """Fuzzy c-means (Bezdek, 1981)."""
        self.fuzziness = fuzziness
        for _ in range(50):
            weights = self._memberships(X, fuzziness) ** fuzziness + 1e-300
            before, self.centres = self.centres, weights.T @ X / weights.sum(axis=0)[:, None]
            if np.abs(self.centres - before).max() < 1e-3:
                break

    def _learn_shapes(self, X: np.ndarray) -> None:
        """Each shape has volume 1 (Gustafson and Kessel, 1979), or the widest would take all."""
        d, labels = X.shape[1], self.label(X)
        self.shapes = np.tile(np.eye(d), (self.n_clusters, 1, 1))
        for _ in range(30):
            for cluster in np.flatnonzero(np.bincount(labels) > d):
                own = X[labels == cluster]
                variances, axes = np.linalg.eigh(np.cov(own.T) + 1e-4 * np.eye(d))
                variances /= np.exp(np.log(variances).mean())
                self.centres[cluster], self.shapes[cluster] = own.mean(0), axes / np.sqrt(variances)
            before, labels = labels, self.label(X)
            if (labels != before).mean() < 1e-3:
                break


def _lloyd(X: np.ndarray, start: int | np.ndarray, seed: int) -> np.ndarray:
    """scikit-learn's k-means, from k-means++ with `start` clusters, or from given centres."""
    from sklearn import cluster, exceptions

    k, init = (start, "k-means++") if isinstance(start, int) else (len(start), start)
    with warnings.catch_warnings():  # It warns when tied events leave a cluster empty.
        warnings.simplefilter("ignore", exceptions.ConvergenceWarning)
        fitted = cluster.KMeans(k, init=init, n_init=1, random_state=seed).fit(X)
    return fitted.cluster_centers_.astype(np.float64)


def _by_bic(X: np.ndarray, most: int, seed: int) -> np.ndarray:
    """The centres with the best BIC as equal spherical Gaussians (Pelleg and Moore, 2000)."""
    n, d = X.shape

    def bic(centres: np.ndarray) -> float:
        labels = Centres(centres).label(X)
        variance = max(((X - centres[labels]) ** 2).mean(), 1e-12)
        likelihood = np.log(np.bincount(labels)[labels] / n).sum() - n * d / 2 * np.log(variance)
        return likelihood - len(centres) * (d + 1) / 2 * np.log(n)

    return max((_lloyd(X, k, seed) for k in range(1, most + 1)), key=bic)


def _by_normality(X: np.ndarray, most: int, seed: int) -> np.ndarray:
    """G-means: split the least normal cluster until all pass (Hamerly and Elkan, 2003)."""
    centres = _lloyd(X, 1, seed)
    while len(centres) < most:
        labels = Centres(centres).label(X)
        trials = [_trial_split(X[labels == cluster], seed) for cluster in range(len(centres))]
        worst = int(np.argmax([statistic for statistic, _ in trials]))
        if trials[worst][0] < _ANDERSON_DARLING:
            break
        centres = _lloyd(X, np.vstack([np.delete(centres, worst, 0), trials[worst][1]]), seed)
    return centres


def _trial_split(X: np.ndarray, seed: int) -> tuple[float, np.ndarray]:
    """How far from normal a cluster is along the line between its halves, and their centres."""
    from scipy.stats import anderson

    if len(X) < 8 or not np.ptp(X, axis=0).any():
        return 0, X
    halves, n = _lloyd(X, 2, seed), len(X)
    statistic = anderson(X @ (halves[0] - halves[1]), method="interpolate").statistic
    return statistic * (1 + 4 / n - 25 / n**2), halves


METHOD = Centres
