"""Pilot bandwidths of the plug-in selector, by the rules that R's ks applies by default.

A density enters through the moments of its power spectrum: an array whose entry (i, j, …) is the
integral of ω₁ⁱ ω₂ʲ … times the power, over (2π)ᵈ. Up to sign these are the functionals ψ.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy.special import factorial

Moments = Callable[[float, int], np.ndarray]  # From a pilot bandwidth and the highest degree.


def pilot_bandwidth(estimate: Moments, S: np.ndarray, n: int, order: int, stages: int) -> float:
    """The pilot for the functionals of degree 2·order + 4 of n events with covariance S."""
    d, degree = len(S), 2 * order + 4
    if d == 1 or (d == 2 and order == 0):
        first = degree + 2 * (stages > 1)
        pilot = _summed_error_pilot(_normal_spectrum(S, first + 2), n, first)
        return _summed_error_pilot(estimate(pilot, first), n, degree) if stages > 1 else pilot
    pilot = _normal_scalar_pilot(S, n, order, stages)
    if stages == 1:
        return pilot
    roughness = times_radius(estimate(pilot, degree + 2), order + 3).item()
    own = _normal_moment(1, degree) / (2 * np.pi) ** (d / 2)
    square = own * _normal_moment(d, degree) / (2 * np.pi) ** (d / 2)
    return _least_bias(square, own * roughness * (-1) ** (order + 1), roughness**2, n, d + degree)


def times_radius(moments: np.ndarray, times: int) -> np.ndarray:
    """The moments of the power once it is multiplied by |ω|², so many times."""
    d = moments.ndim
    for _ in range(times):
        shifted = (
            [slice(2, None) if i == axis else slice(-2) for i in range(d)] for axis in range(d)
        )
        moments = np.sum([moments[tuple(index)] for index in shifted], axis=0)
    return moments


def _normal_moment(d: int, degree: int) -> float:
    """E|Z|^degree for a standard normal vector and an even degree."""
    return float(np.prod(np.arange(d, d + degree, 2), dtype=float))


def _normal_spectrum(S: np.ndarray, degree: int) -> np.ndarray:
    """The moments for a normal density, whose power is normal too: by Gauss-Hermite quadrature."""
    nodes, weights = np.polynomial.hermite.hermgauss(degree // 2 + 1)
    d = len(S)
    variances, axes = np.linalg.eigh(S)
    if d > 2:  # Only sums that no rotation changes are needed, so use the density's own axes.
        each = [
            weights @ (nodes[:, None] / np.sqrt(variance)) ** np.arange(degree + 1)
            for variance in variances
        ]
        moments = reduce(np.multiply.outer, each)
    else:
        omega = np.reshape(np.meshgrid(*[nodes] * d), (d, -1)).T / np.sqrt(variances) @ axes.T
        powers = omega.T[..., None] ** np.arange(degree + 1)
        weighted = powers[0].T * reduce(np.multiply.outer, [weights] * d).ravel()
        moments = weighted.sum(axis=1) if d == 1 else weighted @ powers[1]
    return moments / ((2 * np.pi) ** d * np.sqrt(variances.prod()))


def _least_bias(own: float, cross: float, smoothing: float, n: int, power: int) -> float:
    """The g that minimises the squared norm of a / (n g^power) + b g² / 2, given a·a, a·b and b·b.

    The first term is each event's pairing with itself, the second the bias of smoothing.
    """
    a, b = 2 * power * own, (power - 2) * cross
    return (n * (np.sqrt(b**2 + 4 * a * smoothing) - b) / (2 * a)) ** (-1 / (power + 2))


def _summed_error_pilot(moments: np.ndarray, n: int, degree: int) -> float:
    """One pilot for the summed squared bias of the functionals (Duong and Hazelton, 2003)."""
    d = moments.ndim
    places = np.indices((degree + 1,) * d).reshape(d, -1).T
    places = places[(places.sum(axis=1) == degree) & (places % 2 == 0).all(axis=1)]
    own = np.prod([[_normal_moment(1, power) for power in place] for place in places.tolist()], 1)
    own /= (2 * np.pi) ** (d / 2)
    smoothing = times_radius(moments, 1)[tuple(places.T)]
    if (d, degree) == (2, 4):
        # ks reads these from other places than the paper says. That widens the result by up to a
        # sixth, and is followed here so that it equals the Hpi that people know.
        smoothing = moments[5, 1] + moments[[4, 5, 6], [2, 1, 0]]
    sums = (own**2).sum(), -(own * smoothing).sum(), (smoothing**2).sum()
    return _least_bias(*sums, n, d + degree)


def _normal_scalar_pilot(S: np.ndarray, n: int, order: int, stages: int) -> float:
    """The first pilot of Chacón and Duong (2010), with the constants that ks gives it."""
    d, degree = len(S), 2 * order + 2 + 2 * stages
    moments, places = _normal_spectrum(S, degree + 2), np.indices((degree + 1,) * d)
    orderings = factorial(degree) / factorial(places).prod(axis=0) * (places.sum(axis=0) == degree)
    smoothing = (orderings * times_radius(moments, 1) ** 2).sum()
    radial = times_radius(moments, order + 2 * stages).flat[0]
    own = _normal_moment(1, degree) / (2 * np.pi) ** (d / 2)
    square = own * _normal_moment(d, degree) / (2 * np.pi) ** (d / 2)
    pilot = _least_bias(square, -own * radial * 4 ** (2 * stages - 1), smoothing, n, d + degree)
    return pilot ** ((d + degree + 2) / (d + 2 * order + 8))
