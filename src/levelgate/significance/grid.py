"""The grid on which features are tested."""

from collections.abc import Sequence

import numpy as np

from levelgate.arrays import as_count
from levelgate.errors import InputError

MAX_POINTS = 4_000_000
MAX_AXIS = 3_000
COARSEST = 1.5  # The longest step, in bandwidths, at which a binned estimate can be trusted.
LEAST_EVENTS = 5  # The effective sample size below which a point is not tested.
_MARGIN = 3.7  # Bandwidths beyond the data, as in R's feature.
_USUAL = {1: 401, 2: 151, 3: 51, 4: 21}


class GridTooLarge(InputError):
    """The bandwidth is too small beside the range of the data."""


def _widths(H: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kernel's whole extent along each axis, and its thickness there."""
    return np.sqrt(np.diag(H)), 1 / np.sqrt(np.diag(np.linalg.inv(H)))


def _fits(sizes: np.ndarray) -> bool:
    return sizes.max() <= MAX_AXIS and sizes.prod(dtype=float) <= MAX_POINTS


def _axes(low: np.ndarray, high: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    return [np.linspace(a, b, int(size)) for a, b, size in zip(low, high, sizes, strict=True)]


def given_grid(X: np.ndarray, H: np.ndarray, gridsize: int | Sequence[int]) -> list[np.ndarray]:
    d = X.shape[1]
    if np.shape(gridsize) not in {(), (1,), (d,)}:
        raise InputError(
            f"gridsize is {gridsize!r}; give one size, or one for each of {d} channels."
        )
    given = np.broadcast_to(gridsize, d)
    sizes = np.array([as_count(size, "gridsize", 2) for size in given], float)
    if not _fits(sizes):
        raise InputError(
            f"gridsize {gridsize} is past the limits of {MAX_AXIS:,} on an axis and "
            f"{MAX_POINTS:,} points. Lower it, or leave it out."
        )
    extent, thickness = _widths(H)
    low, high = X.min(axis=0) - _MARGIN * extent, X.max(axis=0) + _MARGIN * extent
    steps = (high - low) / (sizes - 1) / thickness
    if steps.max() > COARSEST:
        needed = np.ceil((high - low) / thickness / COARSEST + 1).astype(int).tolist()
        raise InputError(
            f"The grid's step is {steps.max():.2f} bandwidths on channel {steps.argmax() + 1}; "
            f"above {COARSEST} the picture is wrong. Give a gridsize of at least {needed}, "
            "or leave it out."
        )
    return _axes(low, high, sizes)


def default_grid(X: np.ndarray, H: np.ndarray) -> list[np.ndarray]:
    """R's sizes, refined until a step is well under a bandwidth, or as far as the limits allow."""
    extent, thickness = _widths(H)

    def within_limits(low: np.ndarray, high: np.ndarray, step: float) -> list[np.ndarray] | None:
        low, high = low - _MARGIN * extent, high + _MARGIN * extent
        sizes = np.maximum(np.ceil((high - low) / thickness / step) + 1, _USUAL[len(low)])
        return _axes(low, high, sizes) if _fits(sizes) else None

    finest = 0.5 if X.shape[1] < 3 else 0.8
    if axes := within_limits(X.min(axis=0), X.max(axis=0), finest):
        return axes
    ends = np.transpose([_testable(column, h) for column, h in zip(X.T, extent, strict=True)])
    for step in np.linspace(finest, COARSEST, 8):
        if axes := within_limits(ends[0], ends[1], step):
            return axes
    spans = np.ceil((ends[1] - ends[0]) / thickness).astype(int).tolist()
    raise GridTooLarge(
        f"The data spans {spans} bandwidths, "
        f"too many for a grid of {MAX_POINTS:,} points. Raise the bandwidth, or transform the data."
    )


def _testable(values: np.ndarray, h: float) -> tuple[float, float]:
    """The range outside which events are too sparse on this axis for any point to be tested."""
    ordered = np.sort(values)
    dense = np.flatnonzero(ordered[LEAST_EVENTS - 1 :] - ordered[: 1 - LEAST_EVENTS] <= 4 * h)
    if not len(dense):
        return ordered[len(ordered) // 2], ordered[len(ordered) // 2]
    return ordered[dense[0]], ordered[dense[-1] + LEAST_EVENTS - 1]


def edges(axes: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The bounds of the box round each grid point."""
    halves = [(axis[1] - axis[0]) / 2 for axis in axes]
    return [
        np.append(axis - half, axis[-1] + half) for axis, half in zip(axes, halves, strict=True)
    ]


def look_up(values: np.ndarray, axes: Sequence[np.ndarray], X: np.ndarray) -> np.ndarray:
    """The value at the grid point nearest to each event, or zero off the grid."""
    columns = zip(edges(axes), X.T, strict=True)
    places = [np.searchsorted(bounds, column, "right") for bounds, column in columns]
    return np.pad(values, 1)[tuple(places)]
