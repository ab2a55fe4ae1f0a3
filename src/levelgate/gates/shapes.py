"""A set of grid points as a gate that Gating-ML can express exactly."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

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
            candidates = np.ascontiguousarray(X[inside], float)
            inside[inside] = points_in_polygon(self.vertices, candidates)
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
        """Few large boxes, which may overlap: programs slow down on thousands of gates."""
        inside, bounds = np.pad(self.mask, 1), edges(self.axes)
        covered, boxes = ~inside, []
        for seed in np.argwhere(inside).tolist():
            if not covered[tuple(seed)]:
                box = _grown(inside, seed)
                covered[box] = True
                sides = zip(bounds, box, strict=True)
                boxes.append([(at[part.start - 1], at[part.stop - 1]) for at, part in sides])
        return Shape(boxes=np.transpose(boxes, (0, 2, 1)))


def _grown(inside: np.ndarray, seed: list[int]) -> tuple[slice, ...]:
    """A box round the seed, pushed out one side after another for as long as it stays inside."""
    box = [slice(at, at + 1) for at in seed]
    sides = deque(product(range(inside.ndim), (True, False)))
    while sides:
        axis, upwards = sides.popleft()
        part = box[axis]
        face = box.copy()
        layer = part.stop if upwards else part.start - 1
        face[axis] = slice(layer, layer + 1)
        if inside[tuple(face)].all():
            box[axis] = slice(part.start - (not upwards), part.stop + upwards)
            sides.append((axis, upwards))
    return tuple(box)


def gate_of(mask: np.ndarray, axes: Sequence[np.ndarray]) -> Polygon | Voxels:
    """In two dimensions the outline of the mask, which any program can draw. Else its boxes."""
    if mask.ndim != 2:
        return Voxels(axes, mask)
    from skimage.measure import approximate_polygon, find_contours

    outline = max(find_contours(np.pad(mask, 1), 0.5, fully_connected="high"), key=len)
    corners = approximate_polygon(outline, 1e-6)[:-1] - 1
    return Polygon(corners * [axis[1] - axis[0] for axis in axes] + [axis[0] for axis in axes])
