"""Aligning a sample's channels with the cohort's. Both ways keep the order of the events."""

from dataclasses import dataclass, field

import numpy as np

from levelgate.piles import Piles

_BINS = 256
_QUANTILES = [0.1, 0.9]
_REACH = 0.12  # Of the channel's span. A peak further than this from any landmark is biology.


@dataclass
class Reference:
    """One channel of the typical sample."""

    span: tuple[float, float]
    quantiles: tuple[float, float]
    landmarks: list[float]
    piles: Piles = field(default_factory=Piles)  # Format 1 has none.

    @classmethod
    def of(cls, samples: list[np.ndarray]) -> Reference:
        pooled = np.concatenate(samples)
        (low, high), piles = np.quantile(pooled, [0.001, 0.999]), Piles.of(pooled)
        margin = 0.15 * (high - low) or 1.0
        span = float(low - margin), float(high + margin)
        first, last = np.median([np.quantile(values, _QUANTILES) for values in samples], axis=0)
        # Smoothed widely, so that one population seen in two batches makes one landmark.
        typical = np.mean([_histogram(values, span, piles) for values in samples], axis=0)
        return cls(span, (float(first), float(last)), _peaks(typical, span, 8).tolist(), piles)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """Shift and stretch so that the 10% and 90% quantiles are the typical sample's."""
        first, last = np.quantile(values, _QUANTILES)
        stretch = (self.quantiles[1] - self.quantiles[0]) / (last - first) if last > first else 1
        scaled = (values - first) * (stretch or 1) + self.quantiles[0]
        return values + self.piles.restrained(values, scaled - values)

    def registered(self, values: np.ndarray) -> np.ndarray:
        """Move each peak onto its landmark, and the values between peaks in proportion."""
        peaks = _peaks(_histogram(values, self.span, self.piles), self.span, 6)
        if not len(peaks) or not self.landmarks:
            return values
        shifts = np.subtract.outer(self.landmarks, peaks)
        distance = np.abs(shifts)
        nearest_both_ways = (distance == distance.min(0)) & (distance == distance.min(1)[:, None])
        landmark, peak = np.nonzero(nearest_both_ways & (distance < _REACH * np.ptp(self.span)))
        return self.piles.moved(values, peaks[peak], np.take(self.landmarks, landmark))


def _histogram(values: np.ndarray, span: tuple[float, float], piles: Piles) -> np.ndarray:
    return np.histogram(values[piles.is_free(values)], _BINS, span)[0] / len(values)


def _peaks(shares: np.ndarray, span: tuple[float, float], smoothing: float) -> np.ndarray:
    from scipy.ndimage import gaussian_filter1d
    from scipy.signal import find_peaks

    smooth = gaussian_filter1d(shares, smoothing)
    bins = find_peaks(smooth, prominence=0.05 * smooth.max())[0]
    return span[0] + (bins + 0.5) * np.ptp(span) / _BINS
