"""Wald tests of the gradient and the curvature, and Hochberg's rule for many tests."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.special import chdtrc

from levelgate.density.binned import BinnedEstimate


def hochberg(p_values: np.ndarray) -> np.ndarray:
    """Adjusted p-values. Rejecting those up to α is the step-up rule (Hochberg, 1988)."""
    descending = np.argsort(p_values)[::-1]
    adjusted = np.empty(len(p_values))
    ranks = np.arange(1, len(p_values) + 1)
    adjusted[descending] = np.minimum.accumulate(p_values[descending] * ranks)
    return adjusted


def gradient_test(estimate: BinnedEstimate, at: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Adjusted p-values at the grid points `at` (a mask), where the density has this variance."""
    d = len(estimate.H)
    gradient = np.array([estimate.derivative(axis)[at] for axis in range(d)])
    whitened = np.linalg.cholesky(estimate.H).T @ gradient
    return hochberg(chdtrc(d, 2 * (whitened**2).sum(axis=0) / variance))


def curvature_test(
    estimate: BinnedEstimate, at: np.ndarray, variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Adjusted p-values, and where the Hessian is negative definite."""
    d, root = len(estimate.H), np.linalg.cholesky(estimate.H)
    hessian = np.empty((d, d, len(variance)))
    for i, j in combinations_with_replacement(range(d), 2):
        hessian[i, j] = hessian[j, i] = estimate.derivative(i, j)[at]
    A = (np.kron(root, root).T @ hessian.reshape(d * d, -1)).reshape(hessian.shape)
    # The inverse covariance of vech(A) in closed form, with that of the diagonal entries.
    wald = 2 * (np.einsum("ijm,ijm->m", A, A) - np.trace(A) ** 2 / (d + 2)) / variance
    return hochberg(chdtrc(d * (d + 1) // 2, wald)), _is_negative_definite(A)


def _is_negative_definite(A: np.ndarray) -> np.ndarray:
    """For matrices stacked along the last axis: whether all pivots of elimination are negative."""
    is_negative = A[0, 0] < 0
    if len(A) > 1:
        A = A[..., is_negative]
        complement = A[1:, 1:] - A[1:, :1] * A[:1, 1:] / A[0, 0]
        is_negative[is_negative] = _is_negative_definite(complement)
    return is_negative
