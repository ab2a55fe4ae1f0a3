"""Overlapping regions of marker space, which stand for the populations while batches are aligned.

The reported populations cannot serve: before the alignment, each may belong to one batch.
"""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.arrays import thinned
from levelgate.batches.floats import Floats

_MOST, _EVENTS_OF_ONE = 24, 200
_FITTED = 12_000
_SOFTNESS = 3.0  # Of the events' variance round their centres, in one marker.


@dataclass
class Regions:
    """Only the first markers define them, as many as the centres have."""

    spreads: Floats
    centres: Floats  # (regions, markers), in units of the spreads.
    variance: float

    @classmethod
    def of(cls, samples: list[np.ndarray], rng: np.random.Generator) -> Self:
        from sklearn import cluster, exceptions

        each = _FITTED // len(samples) + 1
        events = np.concatenate([thinned(own, each, rng) for own in samples])
        spreads = np.where(np.ptp(events, axis=0) > 0, events.std(axis=0), 1)
        n = int(np.clip(len(events) // _EVENTS_OF_ONE, 1, _MOST))
        kmeans = cluster.KMeans(n, n_init=1, max_iter=20, random_state=rng.integers(2**31))
        with warnings.catch_warnings(action="ignore", category=exceptions.ConvergenceWarning):
            kmeans.fit(events / spreads)
        return cls(spreads, kmeans.cluster_centers_, kmeans.inertia_ / events.size + 1e-6)

    def memberships(self, events: np.ndarray) -> np.ndarray:
        """(regions, events), adding up to 1. They change smoothly, so no cloud is torn."""
        centres = self.centres.astype(np.float32)
        standard = events[:, : len(self.spreads)] / self.spreads.astype(np.float32)
        nearness = centres @ standard.T - np.vecdot(centres, centres)[:, None] / 2
        nearness -= nearness.max(axis=0)
        nearness /= np.float32(_SOFTNESS * self.variance)
        weights = np.exp(nearness.clip(min=-30, out=nearness), out=nearness)
        weights /= weights.sum(axis=0)
        return weights
