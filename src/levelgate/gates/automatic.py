"""From significant regions to gates that cover whole populations."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.special import chdtri

from levelgate.errors import InputError
from levelgate.gates.picking import parse_rule, pick_by_rule
from levelgate.gates.shapes import Polygon, Voxels, gate_of
from levelgate.io.channels import Channel
from levelgate.levelset.ties import untied
from levelgate.significance.features import feature_significance
from levelgate.significance.grid import LEAST_EVENTS, look_up

_COVERED = 0.99  # Of a normal population that has no neighbour.


class AutomaticGates:
    """For each modal region of X, its core and the gate that extends it to its valleys.

    Regions count from 0 here. Piles at a detector's limit are spread out first.
    """

    def __init__(self, X: np.ndarray, bandwidth: ArrayLike | None = None, alpha: float = 0.05) -> None:
        self.X = X
        self.smoothed = untied(X, np.random.default_rng(0))
        self.found = feature_significance(self.smoothed, bandwidth, alpha=alpha)
        self.n = len(self.found.regions)

    @cached_property
    def extent_map(self) -> np.ndarray:
        """Like the map of regions, once each has flooded down to its valleys."""
        from skimage.segmentation import watershed

        found = self.found
        density, seeds = found.density, found.region_map.copy()
        # A peak that is not significant still keeps its own slopes.
        is_peak = (density == ndimage.maximum_filter(density, 3)) & (found.effective_events >= LEAST_EVENTS)
        seeds[is_peak & (seeds == 0)] = self.n + 1
        heights = np.array([np.inf, *(region.height for region in found.regions), np.inf])
        floors = heights * np.exp(-chdtri(density.ndim, 1 - _COVERED) / 2)
        flooded = watershed(-density, seeds, mask=(density >= floors.min()) | (seeds > 0))
        return np.where((density >= floors[flooded]) | (found.region_map > 0), flooded, 0)

    def core(self, region: int) -> Polygon | Voxels:
        return gate_of(self.found.region_map == region + 1, self.found.axes)

    def extent(self, region: int) -> Polygon | Voxels:
        return gate_of(self.extent_map == region + 1, self.found.axes)

    def _require_regions(self) -> None:
        if not self.n:
            raise InputError("No region is significant. Try other channels, or a larger bandwidth.")

    def by_rule(self, rule: str, channels: Sequence[Channel]) -> int:
        wanted = parse_rule(rule, channels)
        self._require_regions()
        counts = np.bincount(look_up(self.extent_map, self.found.axes, self.X), minlength=self.n + 1)
        peaks = np.array([region.peak for region in self.found.regions])
        return pick_by_rule(peaks, counts[1:] / len(self.X), wanted)

    def by_point(self, point: Sequence[float]) -> int:
        """The gate that holds the point, or else the region with the nearest peak."""
        self._require_regions()
        if number := look_up(self.extent_map, self.found.axes, np.array([point]))[0]:
            return int(number) - 1
        offsets = np.array([region.peak for region in self.found.regions]) - point
        return int(((offsets**2) / np.diag(self.found.bandwidth)).sum(axis=1).argmin())


def picked_gate(X: np.ndarray, channels: Sequence[Channel], rule: str) -> Polygon | Voxels:
    gates = AutomaticGates(X)
    return gates.extent(gates.by_rule(rule, channels))
