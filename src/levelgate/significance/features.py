"""Where a density's gradient and curvature are significant, and the modal regions that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from levelgate.density.bandwidth import few_channels, plugin_bandwidth
from levelgate.density.binned import BinnedEstimate
from levelgate.density.kernel import bandwidth_matrix, whitener
from levelgate.errors import InputError
from levelgate.significance.grid import (
    LEAST_EVENTS,
    GridTooLarge,
    default_grid,
    given_grid,
    look_up,
)
from levelgate.significance.wald import curvature_test, gradient_test


@dataclass
class Region:
    """A connected set of grid points with significant negative curvature."""

    peak: np.ndarray  # The coordinates of its highest grid point.
    height: float  # The density there.
    p_value: float  # Its smallest, adjusted for all points tested.
    events: np.ndarray  # The rows of X whose nearest grid point is in it.


@dataclass
class Significance:
    """Arrays have one axis for each channel. Regions run from the highest peak down."""

    axes: list[np.ndarray]
    bandwidth: np.ndarray  # The kernel's covariance.
    density: np.ndarray
    effective_events: np.ndarray
    gradient: np.ndarray
    curvature: np.ndarray
    slope: np.ndarray | None  # In one dimension, the sign of the gradient.
    _X: np.ndarray = field(repr=False)
    _p_values: np.ndarray = field(repr=False)
    _modal: np.ndarray = field(repr=False)

    @cached_property
    def region_map(self) -> np.ndarray:
        """Each grid point's region, counting from 1, or 0. Corners count as touching."""
        found, n = ndimage.label(self._modal, np.ones((3,) * self._modal.ndim))
        heights = np.zeros(n + 1)
        np.maximum.at(heights, found[self._modal], self.density[self._modal])
        return np.append(0, np.argsort(np.argsort(-heights[1:])) + 1).astype(np.int32)[found]

    @cached_property
    def regions(self) -> list[Region]:
        of_event = look_up(self.region_map, self.axes, self._X)
        regions = []
        for number, where in ndimage.value_indices(self.region_map, ignore_value=0).items():
            top = self.density[where].argmax()
            peak = np.array([axis[at[top]] for axis, at in zip(self.axes, where, strict=True)])
            height, p_value = self.density[where][top], self._p_values[where].min()
            events = np.flatnonzero(of_event == number)
            regions.append(Region(peak, float(height), float(p_value), events))
        return regions


def default_bandwidth(X: np.ndarray) -> np.ndarray:
    """A multiple of the diagonal plug-in bandwidth for curvature, more if no grid resolves that.

    The plug-in balances bias against noise, which leaves too much noise for a test: at that
    bandwidth, 10,000 normal events in 3-D have no significant curvature at all.
    """
    H = plugin_bandwidth(X, 2, diagonal=True) * (2.0 if X.shape[1] < 3 else 2.5) ** 2
    while True:
        try:
            default_grid(X, H)
            return H
        except GridTooLarge:
            H = H * 1.15**2


def feature_significance(
    X: ArrayLike,
    bandwidth: ArrayLike | None = None,
    gridsize: int | Sequence[int] | None = None,
    alpha: float = 0.05,
    *,
    flat_only: bool = False,
) -> Significance:
    """Test the gradient and curvature of the kernel estimate of X (n, d ≤ 4) on a grid.

    `bandwidth` is one or d standard deviations, or a covariance matrix. Each of the two masks has
    a family-wise error rate of about `alpha`. With `flat_only`, a modal region must also have no
    significant gradient.
    """
    X = few_channels(X)
    if not 0 < alpha < 1:
        raise InputError(f"alpha is {alpha}; give a level between 0 and 1.")
    n, d = X.shape
    H = default_bandwidth(X) if bandwidth is None else bandwidth_matrix(bandwidth, d)
    axes = default_grid(X, H) if gridsize is None else given_grid(X, H, gridsize)
    # The tests are made in units of the bandwidth, where nothing can overflow.
    unit, origin = np.sqrt(np.diag(H)), [axis[0] for axis in axes]
    spans = [(axis - axis[0]) / h for axis, h in zip(axes, unit, strict=True)]
    estimate = BinnedEstimate((X - origin) / unit, spans, H / np.outer(unit, unit))
    density = np.maximum(estimate.derivative(), 0)
    peak = np.exp(whitener(estimate.H)[1])
    effective = density * (n / peak)
    enough = effective >= LEAST_EVENTS
    # In one dimension R's feature counts the sparse points among its tests too.
    tested = effective > 1e-100 if d == 1 else enough
    variance = density[tested] * peak / (n * 2 ** (d / 2))

    gradient, curvature = np.zeros((2, *density.shape), bool)
    p_values = np.ones(density.shape)
    gradient[tested] = gradient_test(estimate, tested, variance) <= alpha
    p_values[tested], is_concave = curvature_test(estimate, tested, variance)
    curvature[tested] = (p_values[tested] <= alpha) & is_concave
    gradient &= enough
    curvature &= enough
    slope = np.sign(estimate.derivative(0)) if d == 1 else None
    modal = curvature & ~gradient if flat_only else curvature
    density /= unit.prod()
    return Significance(axes, H, density, effective, gradient, curvature, slope, X, p_values, modal)
