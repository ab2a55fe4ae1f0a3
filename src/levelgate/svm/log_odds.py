"""Shares as standardised log odds, which is how the least-squares machine reads them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.arrays import log_odds

LOG_ODDS = "log odds"  # The `scaling` of a method whose features are such shares.
_PADDING = 3  # Events, added inside and outside a gate.
_TYPICAL = 1.0  # Of the median spread is added to each, so that a still gate is not blown up.


@dataclass
class LogOdds:
    """Spreads are those of the middle subjects, so a few far ones stay far."""

    padding: float
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, shares: np.ndarray, events: np.ndarray) -> Self:
        """The median subject then lies at a distance of 1 from the centre."""
        padding = _PADDING / max(float(np.median(events)), 1)
        values = log_odds(shares, padding)
        low, centre, high = np.quantile(values, [0.15, 0.5, 0.85], axis=0)
        spread = high - low + _TYPICAL * np.median(high - low) + 1e-3
        lengths = np.linalg.norm((values - centre) / spread, axis=1)
        return cls(padding, centre, spread * (np.median(lengths) or 1))

    def __call__(self, shares: np.ndarray) -> np.ndarray:
        return (log_odds(shares, self.padding) - self.centre) / self.spread


def in_fewer_columns(rows: np.ndarray) -> np.ndarray:
    """Rows with the same inner products, which is all that a linear machine sees of them."""
    if rows.shape[1] <= len(rows):
        return rows
    return np.linalg.cholesky(rows @ rows.T + 1e-9 * np.eye(len(rows)))
