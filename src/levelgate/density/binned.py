"""The kernel estimate and its derivatives on a grid, from linearly binned events."""

from collections.abc import Sequence

import numpy as np

from levelgate.density._binning import bin_linearly
from levelgate.density.kernel import whitener

_REACH = 4  # Bandwidths, plus the derivative's order. The kernel is cut off there, as in R.


def binned_counts(X: np.ndarray, axes: Sequence[np.ndarray]) -> np.ndarray:
    shape = np.array([len(axis) for axis in axes], np.intp)
    origin, end = np.array([[axis[0], axis[-1]] for axis in axes]).T.copy()
    steps = (end - origin) / (shape - 1)
    return bin_linearly(np.ascontiguousarray(X), origin, steps, shape).reshape(shape)


class BinnedEstimate:
    """For events X (n, d ≤ 4), equally spaced `axes`, and the kernel's covariance H."""

    def __init__(self, X: np.ndarray, axes: Sequence[np.ndarray], H: np.ndarray) -> None:
        self.H = H
        self.steps = np.array([(axis[-1] - axis[0]) / (len(axis) - 1) for axis in axes])
        self.weights = binned_counts(X, axes) / len(X)
        self._spectrum: np.ndarray | None = None

    def derivative(self, *along: int) -> np.ndarray:
        """Differentiated along none, one or two axes: the density, a gradient, a Hessian entry."""
        if np.count_nonzero(self.H) > len(self.H):
            return self._by_fourier(along)
        orders = np.bincount(np.array(along, int), minlength=len(self.H)).tolist()
        values = self.weights
        # A diagonal kernel is a product, so each axis is one matrix product, which also brings
        # the next axis to the front.
        for axis, order in enumerate(orders):
            smoother = self._smoother(axis, order, _REACH + max(orders))
            values = values.reshape(len(smoother), -1).T @ smoother
        return values.reshape(self.weights.shape)

    def _smoother(self, axis: int, order: int, reach: int) -> np.ndarray:
        size, h, step = self.weights.shape[axis], np.sqrt(self.H[axis, axis]), self.steps[axis]
        offsets = np.arange(1 - size, size)
        u = offsets * step / h
        kernel = [1, -u, u**2 - 1][order] * np.exp(-np.minimum(u**2 / 2, 200))
        is_near = np.abs(offsets) <= max(len(self.H), reach * h / step)
        kernel *= is_near / (np.sqrt(2 * np.pi) * h ** (order + 1))
        return kernel[np.arange(size) - np.arange(size)[:, None] + size - 1]

    def _by_fourier(self, along: tuple[int, ...]) -> np.ndarray:
        from scipy import fft

        shape = self.weights.shape
        reach = np.ceil((_REACH + 1) * np.sqrt(np.diag(self.H)) / self.steps)
        reach = np.minimum(reach, np.subtract(shape, 1))
        reach = reach.astype(int)
        padded = [fft.next_fast_len(int(size), real=True) for size in shape + reach]
        if self._spectrum is None:
            self._spectrum = fft.rfftn(self.weights, padded)
        ranges = [
            np.arange(-far, far + 1) * step for far, step in zip(reach, self.steps, strict=True)
        ]
        W, log_peak = whitener(self.H)
        u = np.stack(np.meshgrid(*ranges, indexing="ij"), axis=-1) @ W
        kernel = np.exp(log_peak - (u**2).sum(axis=-1) / 2)
        slopes = [-(u @ W[axis]) for axis in along]
        if len(along) == 1:
            kernel *= slopes[0]
        elif along:
            kernel *= slopes[0] * slopes[1] - W[along[0]] @ W[along[1]]
        whole = fft.irfftn(self._spectrum * fft.rfftn(kernel, padded), padded)
        inner = tuple(slice(far, far + size) for far, size in zip(reach, shape, strict=True))
        return whole[inner].copy()
