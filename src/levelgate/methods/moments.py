"""Each channel's mean, spread and skew: the baseline that any clustering must beat."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.arrays import transposed
from levelgate.methods.base import Method
from levelgate.settings.analysis import OnAllEvents


@dataclass
class Moments(Method):
    Options = OnAllEvents
    title = "Channel moments (baseline)"
    colour = "#808080"
    enough_events = 100_000
    gives_shares = False

    @classmethod
    def describe(cls, options: OnAllEvents) -> str:
        return "each channel's mean, standard deviation and skew"

    @classmethod
    def fit(cls, X: np.ndarray, options: OnAllEvents, seed: int) -> Self:
        return cls()

    def transform(self, X: np.ndarray) -> np.ndarray:
        if not len(X):
            return np.zeros(3 * X.shape[1])
        mean, spread, third = np.transpose([_moments(channel) for channel in transposed(X)])
        return np.concatenate([mean, spread, third / np.maximum(spread, 1e-6) ** 3])


def _moments(values: np.ndarray) -> tuple[float, float, float]:
    """The mean, the standard deviation and the third central moment."""
    mean = values.mean(dtype=float)
    residuals = values - mean
    squares = residuals * residuals
    return mean, np.sqrt(squares.mean()), squares @ residuals / len(values)


METHOD = Moments
