"""A k-d tree in the layout that the vector kernels read (see `_tree.pxd`)."""

import numpy as np

from levelgate.neighbours._tree import WIDTH, aligned, first_copies, tree_order

_UNUSED = 1e16  # Where empty lanes lie: beyond every query, yet finite when squared.
_FARTHEST_QUERY = 2.0**43


def in_lanes(rows: np.ndarray, padding: float | None = None) -> np.ndarray:
    """(n, d) rows as (groups, d, WIDTH). Spare lanes get `padding`, or else the last row."""
    spare = np.repeat(rows[-1:], -len(rows) % WIDTH, axis=0)
    if padding is not None:
        spare[:] = padding
    grouped = np.concatenate([rows, spare]).reshape(-1, WIDTH, rows.shape[1])
    out = aligned((len(grouped), rows.shape[1], WIDTH), rows.dtype)
    out[:] = grouped.transpose(0, 2, 1)
    return out


def distinct_rows(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows of a float64 matrix, and each row's place among them."""
    first = first_copies((X + 0.0).view(np.uint64))  # Adding zero turns -0.0 into 0.0.
    is_first = first == np.arange(len(X))
    return X[is_first], (np.cumsum(is_first) - 1)[first]


def nest(
    lower: np.ndarray, upper: np.ndarray, sizes: np.ndarray, padding: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Group boxes WIDTH at a time, then the groups, up to one root.

    Returns, for each node from the bottom up, its children's boxes (d, 2, WIDTH), the number of
    its first child, and its children's summed sizes.
    """
    boxes: list[np.ndarray] = []
    counts, children, below, made = [], [], 0, 0
    while not boxes or len(lower) > 1:
        firsts = np.arange(0, len(lower), WIDTH)
        boxes.append(np.stack([in_lanes(lower, padding), in_lanes(upper, padding)], axis=2))
        counts.append(in_lanes(sizes[:, None], 0)[:, 0])
        children.append(below + firsts)
        below, made = made, made + len(firsts)
        lower, upper = np.minimum.reduceat(lower, firsts), np.maximum.reduceat(upper, firsts)
        sizes = np.add.reduceat(sizes, firsts)
    whole = np.concatenate(boxes, out=aligned((made, *boxes[0].shape[1:]), lower.dtype))
    return whole, np.concatenate(children).astype(np.int32), np.concatenate(counts)


class BoxTree:
    """Points sorted into nested bounding boxes, as float32.

    The tree works in its own units, centred and multiplied by `scale`, a power of two.
    Position `i` of the tree holds row `order[i]`.
    """

    def __init__(self, X: np.ndarray, least_extent: float = 0) -> None:
        self.centre = np.median(X[:: max(len(X) // 256, 1)], axis=0)
        extent = max(
            np.abs(X - self.centre).max(), 1e-100 * np.abs(self.centre).max(), least_extent
        )
        self.scale = 2.0 ** min(20 - int(np.frexp(extent)[1]), 900)
        rounded = self.rounded(X)
        self.order = tree_order(rounded)
        rounded = rounded[self.order]
        self.leaves = in_lanes(rounded, _UNUSED)

        firsts = np.arange(0, len(X), WIDTH)
        lower, upper = np.minimum.reduceat(rounded, firsts), np.maximum.reduceat(rounded, firsts)
        sizes = np.diff(firsts, append=len(X)).astype(np.float32)
        self.boxes, self.first_child, self.counts = nest(lower, upper, sizes, _UNUSED)

    def rounded(self, X: np.ndarray) -> np.ndarray:
        """Points in the tree's units."""
        moved = X - self.centre
        reach = _FARTHEST_QUERY / self.scale
        np.clip(moved, -reach, reach, out=moved)
        moved *= self.scale
        return moved.astype(np.float32, order="C")
