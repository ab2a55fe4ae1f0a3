"""Cutting a group into more pieces than it has populations."""

import numpy as np

from levelgate.levelset.ellipsoids import Ellipsoids
from levelgate.levelset.groups import Group, without_gaps

_COMPONENTS = 6
_LLOYD_STEPS = 5
_EVENTS_IN_CELL = 20  # The fewest, on average.


def cells(group: Group, most: int, rng: np.random.Generator) -> np.ndarray:
    """Each event's cell: k-means along the leading principal components of the group."""
    if (count := min(most, group.n // _EVENTS_IN_CELL)) < 2:
        return np.zeros(group.n, np.intp)
    leading = np.linalg.eigh(group.scatter)[1][:, -_COMPONENTS:].astype(np.float32)
    scores = group.events @ leading - group.mean.astype(np.float32) @ leading
    columns = scores.T.astype(float, order="C")
    centres = _seeds(scores, count, rng)
    for _ in range(_LLOYD_STEPS):
        labels = without_gaps(Ellipsoids.spheres(centres).nearest(scores)[0])
        sums = [np.bincount(labels, column) for column in columns]
        centres = np.transpose(sums / np.bincount(labels))
    return labels


def _seeds(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Those of k-means++ (Arthur and Vassilvitskii, 2007), which favour outlying groups."""
    columns = np.ascontiguousarray(points.T)
    lengths = np.square(columns).sum(axis=0)
    distances, chosen = np.full(len(points), 1e30, np.float32), []
    for chance in rng.random(count):
        total = np.cumsum(distances, dtype=float)
        chosen.append(at := np.searchsorted(total, chance * total[-1]))
        to_chosen = np.abs(lengths - 2 * points[at] @ columns + lengths[at])
        np.minimum(distances, to_chosen, out=distances)
    return points[chosen]
