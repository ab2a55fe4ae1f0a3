"""The gates that nearly every analysis starts with. Each is a pair of limits on one value."""

import numpy as np

Limits = tuple[float, float]  # An event is kept from the first up to and with the second.

_BACKGROUND_COUNTS, _BRIGHT_COUNTS = float(np.arcsinh(10 / 5)), float(np.arcsinh(100 / 5))


def robust_spread(values: np.ndarray) -> float:
    from scipy.stats import median_abs_deviation  # Slow to import, and most runs have no gate.

    return float(median_abs_deviation(values, scale="normal"))


def deepest_valley(values: np.ndarray) -> float | None:
    """Where the density falls to half of the peaks on both sides, with 0.5% of events above."""
    counts, edges = np.histogram(values, 200, tuple(np.quantile(values, [0.001, 0.999])))
    weights = np.exp(-0.5 * (np.arange(-20, 21) / 5) ** 2)
    smooth = np.convolve(np.pad(counts, 20, "symmetric"), weights / weights.sum(), "valid")
    peaks = np.minimum(np.maximum.accumulate(smooth), np.maximum.accumulate(smooth[::-1])[::-1])
    below = np.cumsum(counts) / max(int(counts.sum()), 1)
    # The square roots of counts have steady variance: 0.25, over about 18 smoothed bins.
    is_valley = (smooth <= peaks / 2) & (np.sqrt(peaks) - np.sqrt(smooth) > 0.5)
    is_valley &= (below > 0.05) & (below < 0.995)
    if not is_valley.any():
        return None
    depth = np.where(is_valley, smooth / np.maximum(peaks, 1e-300), np.inf)
    deepest = np.flatnonzero(depth == depth.min())
    return float(edges[deepest[len(deepest) // 2] + 1])


def singlet_limits(ratio: np.ndarray) -> Limits:
    """Two cells that pass together give up to twice the area of one, at the same height.

    Keeps ratios within 4 robust standard deviations above the median, or within 15% of it.
    """
    typical = float(np.median(ratio))
    return -np.inf, typical + max(4 * robust_spread(ratio), 0.15 * abs(typical))


def live_limits(dye: np.ndarray) -> Limits:
    """Keeps the events below the deepest valley of a viability dye's transformed values.

    Where there is none, all are live but those far above the rest.
    """
    valley = deepest_valley(dye)
    if valley is None:
        valley = float(np.median(dye)) + 5 * (robust_spread(dye) or float(dye.std()))
    return -np.inf, valley


def live_mass_limits(dye: np.ndarray) -> Limits:
    """The same on arcsinh(counts / 5), where the pile at zero makes a valley of its own."""
    valley = deepest_valley(np.maximum(dye, _BACKGROUND_COUNTS / 2))
    if valley is not None and valley > _BACKGROUND_COUNTS:
        return -np.inf, valley
    return -np.inf, max(float(np.median(dye)) + 5 * robust_spread(dye), _BRIGHT_COUNTS)


def cell_limits(beads: np.ndarray) -> Limits:
    """Keeps the events that are not bright in a bead channel, on arcsinh(counts / 5)."""
    return -np.inf, max(deepest_valley(beads) or 0, _BRIGHT_COUNTS)


def nucleus_limits(dna: np.ndarray) -> Limits:
    """Keeps the main peak of DNA, on arcsinh(counts / 5). Debris has less; doublets have twice."""
    stained = dna[dna > _BACKGROUND_COUNTS]
    if not len(stained):
        return -np.inf, np.inf
    typical, spread = float(np.median(stained)), robust_spread(stained)
    return typical - max(4 * spread, np.log(2)), typical + max(3 * spread, np.log(1.6))
