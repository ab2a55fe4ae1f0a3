"""Gaussian kernel estimates of a density and its derivatives at given points."""

import numpy as np
from numpy.typing import ArrayLike

from levelgate.arrays import as_matrix
from levelgate.density._gauss import moments
from levelgate.density._pruned import log_sums
from levelgate.errors import InputError
from levelgate.neighbours.tree import BoxTree, in_lanes
from levelgate.threads import in_threads

_FAR = 1e151  # Spare lanes lie here, where the kernel is zero.


def bandwidth_matrix(bandwidth: ArrayLike, d: int) -> np.ndarray:
    """The kernel's covariance, from itself or from one or d standard deviations."""
    try:
        given = np.asarray(bandwidth, dtype=np.float64)
    except TypeError, ValueError:
        given = np.empty(0)
    if np.isfinite(given).all():
        if given.shape in {(), (1,), (d,)} and ((given > 1e-150) & (given < 1e150)).all():
            return np.eye(d) * given**2
        if given.shape == (d, d) and (np.diag(given) > 0).all():
            correlation = given / np.outer(*[np.sqrt(np.diag(given))] * 2)
            if np.allclose(correlation, correlation.T) and np.linalg.eigvalsh(correlation)[0] > 0:
                return given
    raise InputError(
        f"The bandwidth {np.array2string(np.asarray(bandwidth), threshold=16)} does not fit "
        f"{d} channels. Give 1 or {d} positive standard deviations, or a symmetric, "
        f"positive definite {d} × {d} covariance matrix."
    )


def whitener(H: np.ndarray) -> tuple[np.ndarray, float]:
    """W such that `x @ W` has a standard kernel, and the log of the kernel's peak height."""
    spread = np.sqrt(np.diag(H))
    root = np.linalg.cholesky(H / np.outer(spread, spread))
    log_peak = -np.log(np.diag(root) * spread * np.sqrt(2 * np.pi)).sum()
    return np.linalg.inv(root).T / spread[:, None], log_peak


def kernel_density(
    X: ArrayLike, points: ArrayLike, bandwidth: ArrayLike, order: int = 0, *, n_jobs: int = 1
) -> np.ndarray:
    """The exact estimate from events X (n, d) at `points` (m, d), in O(n·m) time.

    `bandwidth` is one or d standard deviations, or a covariance matrix. Order 0 gives the density
    (m,), order 1 its gradient (m, d), and order 2 its Hessian (m, d, d).
    """
    if order not in (0, 1, 2):
        raise InputError(f"order is {order!r}; give 0 (density), 1 (gradient) or 2 (Hessian).")
    events, points, W, log_peak = _whitened(X, points, bandwidth)
    n, d = events.shape
    groups = in_lanes(events, _FAR)
    parts = np.array_split(points, max(len(points) // 256, 1))
    sums = np.concatenate(in_threads(lambda part: moments(groups, part, order), parts, n_jobs))
    sums *= np.exp(log_peak) / n
    if order == 0:
        return sums[:, 0]
    if order == 1:
        return sums[:, 1:] @ W.T
    second = np.empty((len(points), d, d))
    rows, columns = np.tril_indices(d)
    second[:, rows, columns] = second[:, columns, rows] = sums[:, 1 + d :]
    return W @ (second - sums[:, :1, None] * np.eye(d)) @ W.T


def log_density(
    X: ArrayLike,
    points: ArrayLike,
    bandwidth: ArrayLike,
    widening: ArrayLike = 1.0,
    tolerance: float = 1e-3,
) -> np.ndarray:
    """The log of the estimate, with a relative error under `tolerance` (1e-4 at the least).

    It visits only the events that matter to each point. `widening` multiplies the bandwidth,
    point by point.
    """
    events, points, _, log_peak = _whitened(X, points, bandwidth)
    n, d = events.shape
    widening = np.broadcast_to(widening, len(points))
    tree = BoxTree(events, least_extent=widening.max(initial=1))
    queries = tree.rounded(points)
    rates = np.clip(0.5 / (widening * tree.scale) ** 2, 0, 1e7).astype(np.float32)
    sums = log_sums(tree, queries, rates, 0.8 * tolerance)  # Rounding takes the other fifth.
    return sums + log_peak - d * np.log(widening) - np.log(n)


def _whitened(
    X: ArrayLike, points: ArrayLike, bandwidth: ArrayLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    X = as_matrix(X)
    points = as_matrix(points, "points", columns=X.shape[1])
    W, log_peak = whitener(bandwidth_matrix(bandwidth, X.shape[1]))
    centre = np.median(X[:: max(len(X) // 256, 1)], axis=0)
    name = "The data, divided by the bandwidth,"
    events = as_matrix((X - centre) @ W, name)
    return events, as_matrix((points - centre) @ W, name, columns=len(W)), W, log_peak
