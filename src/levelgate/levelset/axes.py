"""The axes on which populations are sought: alike in length, and with no narrow spike."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.arrays import sorted_columns
from levelgate.levelset._axes import mapped
from levelgate.levelset._valleys import anywhere
from levelgate.levelset.valleys import MARKER_DEPTH

_TAIL = 0.001  # The share of events beyond each end of a channel's range.
_STEPS, _MARGIN = 200, 40  # Of a curve: within the range, and beyond each end.
_SPIKE = 1.25  # A histogram may stand this many times above its smoothed self.
_BANDS = 5  # Of equal counts, in the test of whether two channels are related.
_TESTED = 8000
_FALSE_RELATION = 0.001  # The chance, over all pairs of channels.


@dataclass
class Axes:
    """A rising curve for each channel, with knots at `starts + arange(...) / rates`."""

    starts: np.ndarray
    rates: np.ndarray
    curves: np.ndarray

    @classmethod
    def fit(cls, events: np.ndarray, smoothing: float) -> Self:
        """Each range becomes 1. A spike is then stretched until it is about `smoothing` wide.

        Unstained cells of a mass cytometer lie in such a spike, and would otherwise seem a
        population apart from those with a count or two.
        """
        ordered = sorted_columns(events)
        tail = int(_TAIL * len(events))
        low, span = ordered[:, tail], ordered[:, -tail - 1] - ordered[:, tail]
        rates = np.divide(_STEPS, span, out=np.zeros(len(span)), where=span > 1e-290)
        steps = np.arange(-_MARGIN, _STEPS + _MARGIN + 1)
        edges = low[:, None] + steps * span[:, None] / _STEPS
        counts = np.diff([np.searchsorted(*pair) for pair in zip(ordered, edges, strict=True)])
        fine, coarse = _smoothed(counts, 1), _smoothed(counts, smoothing * _STEPS)
        stretch = np.maximum(fine / (_SPIKE * coarse + 1e-9), 1)
        stretch[:, [0, -1]] = 1
        curves = np.pad(stretch.cumsum(axis=1), [(0, 0), (1, 0)])
        curves -= curves[:, [_MARGIN]]
        curves /= curves[:, [_MARGIN + _STEPS]]
        return cls(edges[:, 0].copy(), rates, curves.astype(np.float32))

    def of(self, X: np.ndarray) -> np.ndarray:
        """The events on these axes, as float32."""
        if X.shape[1] != len(self.starts):
            raise ValueError("the events have other channels")
        return mapped(np.ascontiguousarray(X), self.starts, self.rates, self.curves)


def _smoothed(counts: np.ndarray, width: float) -> np.ndarray:
    bins = np.arange(counts.shape[1])
    return counts @ np.exp(-0.5 * ((bins[:, None] - bins) / width) ** 2) / (width * 2.5066)


def telling_channels(events: np.ndarray, significance: float) -> np.ndarray:
    """The channels that have a valley, or are related to another. The rest are noise."""
    from scipy.special import chdtri

    d = events.shape[1]
    some = events[:: len(events) // _TESTED + 1]
    edges = sorted_columns(some).T[len(some) * np.arange(1, _BANDS) // _BANDS]
    band = (some >= edges[:, None]).sum(axis=0, dtype=np.int8)
    inside = np.hstack([band == at for at in range(_BANDS)], dtype=np.float32)
    expected = np.outer(inside.sum(axis=0), inside.mean(axis=0))
    excess = (inside.T @ inside - expected) ** 2 / np.maximum(expected, 1)
    chi_squared = excess.reshape(_BANDS, d, _BANDS, d).sum(axis=(0, 2))
    np.fill_diagonal(chi_squared, 0)
    tells = chi_squared.max(axis=1) > chdtri((_BANDS - 1) ** 2, _FALSE_RELATION / d**2)
    for at in np.flatnonzero(~tells):
        tells[at] = anywhere(events[:, at], MARKER_DEPTH) >= significance
    return np.flatnonzero(tells) if tells.any() else np.arange(d)
