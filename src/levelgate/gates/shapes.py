"""A set of grid points as a gate that Gating-ML can express exactly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from levelgate.io.gatingml import Shape
from levelgate.significance.grid import edges, look_up


@dataclass
class Polygon:
    vertices: np.ndarray

    def contains(self, X: np.ndarray) -> np.ndarray:
        from flowutils.gating import points_in_polygon

        inside = ((self.vertices.min(axis=0) <= X) & (self.vertices.max(axis=0) >= X)).all(axis=1)
        if inside.any():
            inside[inside] = points_in_polygon(self.vertices, np.ascontiguousarray(X[inside], float))
        return inside

    def shape(self) -> Shape:
        return Shape(polygon=self.vertices)


@dataclass
class Voxels:
    """The boxes round the grid points in `mask`."""

    axes: Sequence[np.ndarray]
    mask: np.ndarray

    def contains(self, X: np.ndarray) -> np.ndarray:
        return look_up(self.mask, self.axes, X)

    def shape(self) -> Shape:
        lower = np.argwhere(self.mask)
        upper = lower + 1
        for axis in range(self.mask.ndim):  # Join boxes that continue each other along this axis.
            others = np.delete(np.hstack([lower, upper]), [axis, axis + self.mask.ndim], axis=1)
            order = np.lexsort([lower[:, axis], *others.T])
            lower, upper, others = lower[order], upper[order], others[order]
            breaks = (others[1:] != others[:-1]).any(axis=1) | (lower[1:, axis] != upper[:-1, axis])
            lower, upper = lower[np.append(True, breaks)], upper[np.append(breaks, True)]
        bounds = edges(self.axes)
        corners = [[bounds[axis][at] for axis, at in enumerate(side.T)] for side in (lower, upper)]
        return Shape(boxes=np.transpose(corners, (2, 0, 1)))


def gate_of(mask: np.ndarray, axes: Sequence[np.ndarray]) -> Polygon | Voxels:
    """In two dimensions the outline of the mask, which any program can draw. Else its boxes."""
    if mask.ndim != 2:
        return Voxels(axes, mask)
    from skimage.measure import approximate_polygon, find_contours

    outline = max(find_contours(np.pad(mask, 1), 0.5, fully_connected="high"), key=len)
    corners = approximate_polygon(outline, 1e-6)[:-1] - 1
    return Polygon(corners * [axis[1] - axis[0] for axis in axes] + [axis[0] for axis in axes])
