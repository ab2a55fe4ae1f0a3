"""From significant regions to gates that cover whole populations."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress, product

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.special import chdtri

from levelgate.errors import InputError
from levelgate.gates.picking import parse_rule, pick_by_rule
from levelgate.gates.shapes import Polygon, Voxels, gate_of
from levelgate.io.channels import Channel
from levelgate.levelset.ties import untied
from levelgate.levelset.tree import summits
from levelgate.significance.features import feature_significance
from levelgate.significance.grid import LEAST_EVENTS, look_up

_SHOULDER = 0.003  # A region with no peak gets a gate only if its core has this share of events.
_COVERED = 0.99  # Of a normal population that has no neighbour.


class AutomaticGates:
    """For each modal region of X, its core and the gate that extends it to its valleys.

    Regions count from 0 here. Piles at a detector's limit are spread out first.
    """

    def __init__(
        self, X: np.ndarray, bandwidth: ArrayLike | None = None, alpha: float = 0.05
    ) -> None:
        self.X = X
        self.smoothed = untied(X, np.random.default_rng(0))
        self.found = feature_significance(self.smoothed, bandwidth, alpha=alpha)
        found = self.found
        is_peak = found.density == ndimage.maximum_filter(found.density, 3)
        is_peak &= found.effective_events >= LEAST_EVENTS
        peaked = set(found.region_map[is_peak].tolist())
        is_kept = [
            number in peaked or len(region.events) >= _SHOULDER * len(X)
            for number, region in enumerate(found.regions, 1)
        ]
        self.regions = list(compress(found.regions, is_kept))
        numbers = np.append(0, np.cumsum(is_kept, dtype=int) * is_kept).astype(int)
        self.core_map = numbers[found.region_map]
        self.n = len(self.regions)

    @cached_property
    def extent_map(self) -> np.ndarray:
        """Like `core_map`, with every grid point whose steepest ascent leads into the core."""
        density, axes = self.found.density, self.found.axes
        heights = np.array([np.inf, *(region.height for region in self.regions)])
        floors = heights * np.exp(-chdtri(density.ndim, 1 - _COVERED) / 2)
        spacing = np.array([axis[1] - axis[0] for axis in axes])
        steps = spacing / np.sqrt(np.diag(self.found.bandwidth))
        climbing = (density >= floors.min()) & (self.core_map == 0)
        tops = summits(_steepest_ascent(density, climbing, steps))
        basin = self.core_map.ravel()[tops].reshape(density.shape)
        return np.where(climbing & (density >= floors[basin]), basin, self.core_map)

    def core(self, region: int) -> Polygon | Voxels:
        return gate_of(self.core_map == region + 1, self.found.axes)

    def extent(self, region: int) -> Polygon | Voxels:
        return gate_of(self.extent_map == region + 1, self.found.axes)

    def _require_regions(self) -> None:
        if not self.n:
            raise InputError("No region is significant. Try other channels, or a larger bandwidth.")

    def by_rule(self, rule: str, channels: Sequence[Channel]) -> int:
        wanted = parse_rule(rule, channels)
        self._require_regions()
        region_of_event = look_up(self.extent_map, self.found.axes, self.X)
        counts = np.bincount(region_of_event, minlength=self.n + 1)
        peaks = np.array([region.peak for region in self.regions])
        return pick_by_rule(peaks, counts[1:] / len(self.X), wanted)

    def by_point(self, point: Sequence[float]) -> int:
        """The gate that holds the point, or else the region with the nearest peak."""
        self._require_regions()
        if number := look_up(self.extent_map, self.found.axes, np.array([point]))[0]:
            return int(number) - 1
        offsets = np.array([region.peak for region in self.regions]) - point
        return int(((offsets**2) / np.diag(self.found.bandwidth)).sum(axis=1).argmin())


def _steepest_ascent(density: np.ndarray, where: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Each point's steepest higher neighbour, as a flat index. -1 at a top, or outside `where`."""
    padded, at = np.pad(density, 1), np.flatnonzero(np.pad(where, 1))
    wide, narrow = (np.cumprod((1, *shape[:0:-1]))[::-1] for shape in (padded.shape, density.shape))
    own, steepest, moves = padded.flat[at], np.zeros(len(at)), np.zeros(len(at), int)
    for offset in filter(any, product((-1, 0, 1), repeat=density.ndim)):
        slope = (padded.ravel()[at + wide @ offset] - own) / np.linalg.norm(steps * offset)
        moves[slope > steepest] = narrow @ offset
        np.maximum(steepest, slope, out=steepest)
    uphill = np.full(density.size, -1)
    uphill[where.ravel()] = np.where(moves, np.flatnonzero(where) + moves, -1)
    return uphill
