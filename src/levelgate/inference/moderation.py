"""Variances that borrow from each other, after Smyth (2004), so that small studies have power."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, polygamma

_MOST_DEGREES = 5.0  # A few features can seem to have equal variances, and never do.
_FOR_A_TREND = 10  # Features.


@dataclass
class Prior:
    """A scaled inverse chi-squared distribution of each feature's variance."""

    degrees: float
    variance: np.ndarray
    least: np.ndarray  # The noise of counting, below which no variance can lie.

    @classmethod
    def fit(cls, squares: np.ndarray, degrees: np.ndarray, noise: np.ndarray) -> Self:
        """By the moments of the log variances, which may follow the log of the noise."""
        variances, least = squares / degrees, noise / 10
        logs = np.log(variances.clip(min=least))
        logs += np.log(degrees / 2) - digamma(degrees / 2)
        terms = np.vander(np.log(noise), 2 if len(logs) >= _FOR_A_TREND else 1)
        slopes, _, rank, _ = np.linalg.lstsq(terms, logs)
        if (spare := len(logs) - rank) == 0:
            return cls(0, noise, noise)
        expected = terms @ slopes
        excess = np.square(logs - expected).sum() / spare - polygamma(1, degrees / 2).mean()
        half = min(_MOST_DEGREES, spare) / 2
        if excess > polygamma(1, half):
            half = brentq(lambda own: polygamma(1, own) - excess, 1e-4, half)
        return cls(2 * half, np.exp(expected + digamma(half) - np.log(half)), noise)

    def moderated(self, squares: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        mixed = (self.degrees * self.variance + squares) / (self.degrees + degrees)
        return np.maximum(mixed, self.least)
