"""How far a subject's shares go beyond those of every control.

Patients can each be abnormal in a place of their own, as leukaemic blasts are. No single feature
then separates the classes, but "too many events somewhere" does.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

_TOPS = (1, 4, 16, 64)  # How many of the largest excesses are averaged.
_EVENTS = 3  # Added to each count, so that a stray event in an empty cell is no excess.
_WEIGHT = 0.3  # The median distance between subjects that the summaries add; the shares give 1.


@dataclass
class Excess:
    """Works on the square roots of shares."""

    ceiling: np.ndarray  # The largest share among the controls.
    padding: float
    scale: np.ndarray

    @classmethod
    def fit(cls, roots: np.ndarray, is_control: np.ndarray) -> tuple[Self, np.ndarray]:
        """Also returns these rows' summaries, in which no control is measured against itself."""
        shares = np.square(roots, dtype=np.float32)
        one_event = np.median(np.where(shares > 0, shares, 1).min(axis=1))
        controls, columns = shares[is_control], np.arange(shares.shape[1])
        highest = controls.argmax(axis=0)
        fitted = cls(controls[highest, columns], _EVENTS * float(one_event), np.ones(len(_TOPS)))
        controls[highest, columns] = 0
        ratios = fitted._ratios(shares)
        ratios[np.flatnonzero(is_control)[highest], columns] = (fitted.ceiling + fitted.padding) / (
            controls.max(axis=0) + fitted.padding
        )
        summaries = _summaries(ratios)
        spread = summaries.std(axis=0) + 1e-9
        distances = np.linalg.norm((summaries[:, None] - summaries) / spread, axis=2)
        fitted.scale = _WEIGHT / spread / (np.median(distances) or 1)
        return fitted, summaries * fitted.scale

    def _ratios(self, shares: np.ndarray) -> np.ndarray:
        return (shares + self.padding) / (self.ceiling + self.padding)

    def transform(self, roots: np.ndarray) -> np.ndarray:
        return _summaries(self._ratios(np.square(roots, dtype=np.float32))) * self.scale


def _summaries(ratios: np.ndarray) -> np.ndarray:
    most = min(_TOPS[-1], ratios.shape[1])
    largest = np.sort(np.partition(ratios, -most, axis=1)[:, -most:], axis=1).astype(np.float64)
    return np.column_stack([np.log(largest[:, -top:]).mean(axis=1) for top in _TOPS])
