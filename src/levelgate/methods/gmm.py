"""Gaussian mixtures (§4.2 of the thesis), with their size and shape chosen by BIC."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt

from levelgate.methods.base import Clustering
from levelgate.settings.analysis import OnInliers

if TYPE_CHECKING:
    from sklearn.mixture import GaussianMixture


class GmmOptions(OnInliers):
    components: list[PositiveInt] = Field(default=[1, 2, 3, 4, 6, 8, 12, 16, 24], min_length=1)
    """The numbers of components that BIC chooses among."""
    shapes: list[Literal["full", "tied", "diag", "spherical"]] = Field(
        default=["full", "tied", "diag", "spherical"], min_length=1
    )
    """The covariance shapes that BIC chooses among."""
    threshold: float = Field(default=0.0, ge=0, lt=1)
    """An event less likely than this to belong to its best component is an outlier."""


def best_mixture(X: np.ndarray, options: GmmOptions, seed: int) -> tuple[np.ndarray, ...]:
    """The weights, means and full covariance matrices of the mixture with the lowest BIC."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    X = np.repeat(X, 1 if len(X) > 1 else 2, axis=0).astype(np.float64)
    with warnings.catch_warnings():  # An unfinished fit still has an honest BIC.
        warnings.simplefilter("ignore", ConvergenceWarning)
        fits = [
            GaussianMixture(k, covariance_type=shape, reg_covar=1e-4, random_state=seed).fit(X)
            for k in sorted({min(k, len(X)) for k in options.components})
            for shape in options.shapes
        ]
    best = min(fits, key=lambda mixture: mixture.bic(X))
    return best.weights_, best.means_, _full_covariances(best)


def _full_covariances(mixture: GaussianMixture) -> np.ndarray:
    k, d = mixture.means_.shape
    if mixture.covariance_type in ("full", "tied"):
        return np.broadcast_to(mixture.covariances_, (k, d, d)).copy()
    return mixture.covariances_.reshape(k, -1, 1) * np.eye(d)


@dataclass
class Components(Clustering):
    """With a threshold, one more cluster holds the outliers."""

    Options = GmmOptions
    title = "Gaussian mixture (gmm)"
    colour = "#CC79A7"
    enough_events = 20_000

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    threshold: float

    @classmethod
    def describe(cls, options: GmmOptions) -> str:
        return "the shares of the components of a Gaussian mixture chosen by BIC"

    @classmethod
    def fit(cls, X: np.ndarray, options: GmmOptions, seed: int) -> Self:
        weights, means, covariances = best_mixture(X, options, seed)
        return cls(weights, means, covariances, options.threshold)

    @property
    def n_clusters(self) -> int:
        return len(self.weights) + (self.threshold > 0)

    def label(self, X: np.ndarray) -> np.ndarray:
        from scipy.special import softmax
        from scipy.stats import multivariate_normal

        if not len(X):
            return np.zeros(0, int)
        parts = zip(self.means, self.covariances, strict=True)
        logs = np.column_stack([multivariate_normal(*part).logpdf(X) for part in parts])
        belonging = softmax(logs + np.log(self.weights), axis=1)
        is_clear = belonging.max(axis=1) >= self.threshold
        return np.where(is_clear, belonging.argmax(axis=1), len(self.weights))


METHOD = Components
