"""Each channel's mean, spread and skew: the baseline that any clustering must beat."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.methods.base import Method
from levelgate.settings.analysis import OnAllEvents


@dataclass
class Moments(Method):
    Options = OnAllEvents
    title = "Channel moments (baseline)"
    colour = "#808080"
    enough_events = 100_000

    @classmethod
    def describe(cls, options: OnAllEvents) -> str:
        return "each channel's mean, standard deviation and skew"

    @classmethod
    def fit(cls, X: np.ndarray, options: OnAllEvents, seed: int) -> Self:
        return cls()

    def transform(self, X: np.ndarray) -> np.ndarray:
        if not len(X):
            return np.zeros(3 * X.shape[1])
        channels = np.array(X.T, np.float64, order="C")
        mean = channels.mean(axis=1)
        channels -= mean[:, None]
        squares = channels**2
        spread = np.sqrt(squares.mean(axis=1))
        skew = (squares * channels).mean(axis=1) / np.maximum(spread, 1e-6) ** 3
        return np.concatenate([mean, spread, skew])


METHOD = Moments
