"""Bandwidths for a density or its derivatives (Chacón and Duong, 2010).

The plug-in selector needs integrals of squared derivatives of the density. By Parseval's theorem
they are moments of its power spectrum, so one FFT of the binned events gives them all, in time
linear in the events.
"""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from levelgate.arrays import as_matrix
from levelgate.density.binned import binned_counts
from levelgate.density.pilots import pilot_bandwidth, times_radius
from levelgate.errors import InputError

MAX_DIMENSIONS = 4
_POINTS = {1: 2048, 2: 256, 3: 80, 4: 40}  # On each axis of the FFT.


def normal_reference(n: int, d: int, order: int = 0) -> float:
    """The best bandwidth for a derivative of a normal density, in standard deviations."""
    return (4 / (n * (d + 2 * order + 2))) ** (1 / (d + 2 * order + 4))


def normal_scale_bandwidth(X: ArrayLike, order: int = 0) -> np.ndarray:
    """The kernel covariance that would be best for a derivative of this order if X were normal."""
    X = varying(X)
    return normal_reference(len(X), X.shape[1], _order(order)) ** 2 * np.atleast_2d(np.cov(X.T))


def varying(X: ArrayLike) -> np.ndarray:
    X = as_matrix(X)
    if (constant := np.flatnonzero(np.ptp(X, axis=0) == 0)).size:
        raise InputError(
            f"Channel {constant[0] + 1} of {X.shape[1]} is constant: no density. Leave it out."
        )
    return X


def few_channels(X: ArrayLike) -> np.ndarray:
    X = as_matrix(X)
    if X.shape[1] > MAX_DIMENSIONS:
        raise InputError(
            f"There are {X.shape[1]} channels, but a grid can cover at most {MAX_DIMENSIONS}. "
            "Choose fewer, or use LevelSetClustering, which takes many."
        )
    return varying(X)


def _order(order: int) -> int:
    if order not in (0, 1, 2):
        raise InputError(f"order is {order!r}; give 0 (density), 1 (gradient) or 2 (Hessian).")
    return order


def plugin_bandwidth(
    X: ArrayLike, order: int = 0, *, diagonal: bool = False, stages: int = 2
) -> np.ndarray:
    """The kernel covariance that minimises the estimated asymptotic MISE, for 1 to 4 channels.

    `stages` is the number of pilot estimates (1 or 2) between the normal reference and the result.
    """
    X, order = _without_strays(few_channels(X)), _order(order)
    n = len(X)
    spread = X.std(axis=0, ddof=1)
    scaled = (X - X.mean(axis=0)) / spread
    if np.linalg.eigvalsh(np.atleast_2d(np.cov(scaled.T)))[0] < 1e-10:
        raise InputError("A channel is a combination of the others. Leave it out.")
    root = np.diag(spread)
    if not diagonal:
        # Sphered by the symmetric root, as ks does.
        variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(X.T)))
        root = directions * np.sqrt(np.abs(variances)) @ directions.T
        scaled = np.linalg.solve(root, (X - X.mean(axis=0)).T).T
    spectrum = _Spectrum(scaled)

    pilot = pilot_bandwidth(spectrum.moments, np.atleast_2d(np.cov(scaled.T)), n, order, stages)
    moments = spectrum.moments(pilot, 2 * order + 4)
    H = _minimise(times_radius(moments, order), n, order, diagonal)
    return root @ H @ root.T


def _without_strays(X: np.ndarray) -> np.ndarray:
    """A few wild events would set the scale, and leave all the others in one bin."""
    low, high = np.quantile(X[:: len(X) // 50_000 + 1], [0.005, 0.995], axis=0)
    kept = X[((low - (high - low) <= X) & (high + (high - low) >= X)).all(axis=1)]
    return kept if len(kept) and np.ptp(kept, axis=0).all() else X


class _Spectrum:
    """The squared modulus of the empirical characteristic function, on a grid of frequencies."""

    def __init__(self, X: np.ndarray) -> None:
        from scipy import fft

        size = _POINTS[X.shape[1]]
        # The FFT wraps round, so a margin keeps the two ends of the data apart.
        ends = np.quantile(X[:: len(X) // 50_000 + 1], [0.0005, 0.9995], axis=0).T
        axes = [np.linspace(low - 1, high + 1, size) for low, high in ends]
        self.steps = np.array([axis[1] - axis[0] for axis in axes])
        self.power = np.abs(fft.rfftn(binned_counts(X, axes) / len(X))) ** 2
        self.power[..., 1:-1] *= 2  # The half that rfftn leaves out.
        self.power /= (size * self.steps).prod()
        self.cycles = [fft.fftfreq(size)] * (len(axes) - 1) + [fft.rfftfreq(size)]

    def moments(self, pilot: float, degree: int) -> np.ndarray:
        """Entry (i, j, …) is the integral of ω₁ⁱ ω₂ʲ … times the smoothed power, over (2π)ᵈ."""
        result = self.power
        for cycles, step in zip(self.cycles, self.steps, strict=True):
            omega = 2 * np.pi * cycles / step
            # Binning has already smoothed the power as a kernel of variance step²/3 would.
            variance = max(pilot**2, (1.5 * step) ** 2) - step**2 / 3
            weights = np.exp(-variance * omega**2 / 2) * omega ** np.arange(degree + 1)[:, None]
            result = np.tensordot(result, weights, axes=(0, 1))
        return result


def _minimise(moments: np.ndarray, n: int, order: int, diagonal: bool) -> np.ndarray:
    from scipy.optimize import minimize

    d = moments.ndim
    fourth = [
        moments[tuple(np.bincount(axes, minlength=d))] for axes in product(range(d), repeat=4)
    ]
    bias = np.reshape(fourth, (d * d, d * d)) / 4
    below = np.tril_indices(1 if diagonal else d, -1)

    def matrix(free: np.ndarray) -> np.ndarray:
        scales = np.exp(free[:d])
        root = np.diag(scales)
        root[below] = free[d:] * scales.take(below[0])
        return root @ root.T

    def log_amise(free: np.ndarray) -> float:
        H = matrix(free)
        A = np.linalg.inv(H) / 2
        variance = [1, np.trace(A), np.trace(A) ** 2 + 2 * np.trace(A @ A)][order]
        variance /= n * (4 * np.pi) ** (d / 2) * np.exp(free[:d].sum())
        return np.log(variance + H.ravel() @ bias @ H.ravel())

    start = np.append(np.full(d, np.log(normal_reference(n, d, order))), np.zeros(len(below[0])))
    bounds = [(-12, 2)] * d + [(-10, 10)] * len(below[0])
    return matrix(minimize(log_amise, start, bounds=bounds).x)
