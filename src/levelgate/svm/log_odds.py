"""Shares as standardised log odds, which is how the least-squares machine reads them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

LOG_ODDS = "log odds"  # The `scaling` of a method whose features are such shares.
_PADDING = 3  # Events, added inside and outside a gate.
_TYPICAL = 1.0  # Of the median spread is added to each, so that a still gate is not blown up.
_OF_CROWDING = 1.5  # The weight of the last feature.


@dataclass
class LogOdds:
    """Spreads are those of the middle subjects, so a few far ones stay far.

    Patients can each be abnormal in a place of their own, as leukaemic blasts are, and then no gate
    tells of the next one. So a last feature says how far a subject's most crowded gates stand out.
    """

    padding: float
    centre: np.ndarray
    spread: np.ndarray
    usual_crowding: float

    @classmethod
    def of(cls, shares: np.ndarray, events: np.ndarray) -> Self:
        """The median subject then lies at a distance of 1 from the centre."""
        padding = _PADDING / max(float(np.median(events)), 1)
        values = _log_odds(shares, padding)
        low, centre, high = np.quantile(values, [0.15, 0.5, 0.85], axis=0)
        spread = high - low + _TYPICAL * np.median(high - low) + 1e-3
        lengths = np.linalg.norm((values - centre) / spread, axis=1)
        spread *= np.median(lengths) or 1
        return cls(padding, centre, spread, float(np.median(_crowding((values - centre) / spread))))

    def __call__(self, shares: np.ndarray) -> np.ndarray:
        values = (_log_odds(shares, self.padding) - self.centre) / self.spread
        return np.column_stack([values, _OF_CROWDING * (_crowding(values) - self.usual_crowding)])


def _log_odds(shares: np.ndarray, padding: float) -> np.ndarray:
    return np.log((shares + padding) / (1 - shares + padding))


def _crowding(values: np.ndarray) -> np.ndarray:
    """The logarithm of the 4-norm of each row's positive values."""
    squares = np.square(np.maximum(values, 0))
    return np.log(np.vecdot(squares, squares) + 0.01 / values.shape[1]) / 4


def in_fewer_columns(rows: np.ndarray) -> np.ndarray:
    """Rows with the same inner products, which is all that a linear machine sees of them."""
    if rows.shape[1] <= len(rows):
        return rows
    return np.linalg.cholesky(rows @ rows.T + 1e-9 * np.eye(len(rows)))
