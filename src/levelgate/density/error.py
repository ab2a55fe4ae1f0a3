"""The integrated squared error of density estimates, in closed form (§7.3 of the thesis)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from levelgate.density.kernel import kernel_density


class Estimate(Protocol):
    def at(self, points: np.ndarray) -> np.ndarray: ...

    def squared(self) -> float:
        """The integral of its square."""

    def times_normal(self, mean: np.ndarray, covariance: np.ndarray) -> float:
        """The integral of its product with a normal density."""


@dataclass
class Gaussians:
    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    def at(self, points: np.ndarray, widening: np.ndarray | float = 0.0) -> np.ndarray:
        parts = zip(self.means, self.covariances, strict=True)
        densities = [kernel_density(mean[None], points, H + widening) for mean, H in parts]
        return self.weights @ densities

    def squared(self) -> float:
        return self._squared

    @cached_property
    def _squared(self) -> float:
        return _times_mixture(self, self)

    def times_normal(self, mean: np.ndarray, covariance: np.ndarray) -> float:
        return self.at(mean[None], covariance).item()


@dataclass
class KernelEstimate:
    events: np.ndarray
    H: np.ndarray

    def at(self, points: np.ndarray) -> np.ndarray:
        return kernel_density(self.events, points, self.H)

    def squared(self) -> float:
        return float(kernel_density(self.events, self.events, 2 * self.H).mean())

    def times_normal(self, mean: np.ndarray, covariance: np.ndarray) -> float:
        return kernel_density(self.events, mean[None], self.H + covariance).item()


@dataclass
class Boxes:
    """Constant on each of some disjoint boxes, and zero elsewhere."""

    lower: np.ndarray
    upper: np.ndarray
    values: np.ndarray
    locate: Callable[[np.ndarray], np.ndarray]  # For each point, the only box that could hold it.

    def at(self, points: np.ndarray) -> np.ndarray:
        box = self.locate(points)
        is_inside = ((self.lower[box] <= points) & (points <= self.upper[box])).all(axis=1)
        return self.values[box] * is_inside

    def squared(self) -> float:
        return float(self.values**2 @ (self.upper - self.lower).prod(axis=1))

    def times_normal(self, mean: np.ndarray, covariance: np.ndarray) -> float:
        """The covariance must be diagonal: eq. 36 is then a product over the axes."""
        spread = np.sqrt(np.diag(covariance))
        if np.count_nonzero(covariance) > len(spread):
            raise ValueError("a box's probability has no closed form under correlation")
        masses = ndtr((self.upper - mean) / spread) - ndtr((self.lower - mean) / spread)
        return float(self.values @ masses.prod(axis=1))


def _times_mixture(estimate: Estimate, mixture: Gaussians) -> float:
    parts = zip(mixture.means, mixture.covariances, strict=True)
    return float(mixture.weights @ [estimate.times_normal(*part) for part in parts])


def integrated_squared_error(estimate: Estimate, truth: Gaussians) -> float:
    return truth.squared() + estimate.squared() - 2 * _times_mixture(estimate, truth)


def held_out_error(estimate: Estimate, events: np.ndarray) -> float:
    """An unbiased estimate of the same, less the unknown density's own term (Rudemo, 1982)."""
    return estimate.squared() - 2 * float(estimate.at(events).mean())
