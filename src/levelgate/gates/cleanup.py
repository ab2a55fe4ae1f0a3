"""The two gates that nearly every analysis starts with."""

import numpy as np


def _robust_spread(values: np.ndarray) -> float:
    return 1.4826 * float(np.median(np.abs(values - np.median(values))))


def singlets(area: np.ndarray, height: np.ndarray) -> np.ndarray:
    """Two cells that pass together give up to twice the area of one, at the same height.

    Keeps ratios within 4 robust standard deviations above the median, or within 15% of it.
    """
    ratio = area / np.maximum(height, 1e-9)
    typical = np.median(ratio)
    return ratio <= typical + max(4 * _robust_spread(ratio), 0.15 * abs(typical))


def live_cells(dye: np.ndarray) -> np.ndarray:
    """Keeps the events below the deepest valley of a viability dye's transformed values.

    A valley counts if the density falls to half of the peaks on both sides, with at least 0.5% of
    events above it. Where there is none, all are live but those far above the rest.
    """
    from scipy.ndimage import gaussian_filter1d

    counts, edges = np.histogram(dye, 200, tuple(np.quantile(dye, [0.001, 0.999])))
    smooth = gaussian_filter1d(counts.astype(float), 5)
    peaks = np.minimum(np.maximum.accumulate(smooth), np.maximum.accumulate(smooth[::-1])[::-1])
    below = np.cumsum(counts) / max(counts.sum(), 1)
    # The square roots of counts have steady variance: 0.25, over about 18 smoothed bins.
    is_valley = (smooth <= peaks / 2) & (np.sqrt(peaks) - np.sqrt(smooth) > 0.5)
    is_valley &= (below > 0.05) & (below < 0.995)
    if not is_valley.any():
        return dye <= np.median(dye) + 5 * (_robust_spread(dye) or dye.std())
    depth = np.where(is_valley, smooth / np.maximum(peaks, 1e-300), np.inf)
    deepest = np.flatnonzero(depth == depth.min())
    return dye <= edges[deepest[len(deepest) // 2] + 1]
