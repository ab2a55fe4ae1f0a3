"""The density estimators that the experiments compare."""

from typing import Any

import numpy as np

from levelgate.density.bandwidth import normal_reference
from levelgate.density.discretised import CellEstimate
from levelgate.density.error import Boxes, Gaussians, KernelEstimate
from levelgate.density.growth import Grown, grow
from levelgate.methods.gmm import GmmOptions, best_mixture


def on_cells(X: np.ndarray, grown: Grown, bandwidth: str | None = "normal") -> Boxes:
    """The discretised kernel estimate or, with no bandwidth rule, the partition's histogram."""
    lower, upper, counts = grown.cells()
    histogram = counts / (len(X) * (upper - lower).prod(axis=1))
    values = CellEstimate(X, grown, bandwidth).at_centres() if bandwidth else histogram
    return Boxes(lower, upper, values, grown.tree.apply)


def partition_estimate(
    X: np.ndarray, bandwidth: str | None = "normal", minobs: int = 10, **growth: Any
) -> Boxes:
    return on_cells(X, grow(X, minobs, **growth), bandwidth)


def regular_histogram(X: np.ndarray) -> Boxes:
    """With the normal reference bin width (Scott, 1992). Only bins that hold events are kept."""
    n, d = X.shape
    width = 3.5 * X.std(axis=0) * n ** (-1 / (d + 2))
    bins, counts = np.unique(np.floor(X / width), axis=0, return_counts=True)
    place = {tuple(corner): at for at, corner in enumerate(bins.tolist())}

    def locate(points: np.ndarray) -> np.ndarray:
        corners = np.floor(points / width).tolist()
        return np.array([place.get(tuple(corner), 0) for corner in corners])

    return Boxes(bins * width, (bins + 1) * width, counts / (n * width.prod()), locate)


def kernel_estimate(X: np.ndarray) -> KernelEstimate:
    return KernelEstimate(X, np.diag(X.var(axis=0)) * normal_reference(*X.shape) ** 2)


def gaussian_mixture(X: np.ndarray) -> Gaussians:
    options = GmmOptions(components=[1, 2, 3, 4, 6, 9, 14], shapes=["full"])
    return Gaussians(*best_mixture(X, options, 0))
