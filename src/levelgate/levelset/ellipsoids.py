"""Placing events by each group's own centre and shape."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.arrays import blocks
from levelgate.levelset._ellipsoids import nearest
from levelgate.levelset.groups import Group, in_order
from levelgate.levelset.valleys import PRIOR

_FREEDOM = 5  # Of Student's t, whose tails are about as heavy as those of real populations.
_WORTH_A_GUESS = 8000  # Numbers in all the roots.
_AT_ONCE = 32_768  # Events.


@dataclass
class Ellipsoids:
    """An event belongs to the one with the least `floor + |root @ event + shift|²`."""

    roots: np.ndarray  # Lower triangular.
    shifts: np.ndarray
    floors: np.ndarray

    @classmethod
    def of(cls, groups: list[Group]) -> Self:
        """Each event then goes to its likeliest group, if these follow Student's t."""
        sizes = np.array([group.n for group in groups])
        scatters = np.array([group.scatter for group in groups])
        d = scatters.shape[1]
        pooled = scatters.sum(axis=0) / sizes.sum()
        pooled += np.eye(d) * (1e-3 * pooled.trace() / d + 1e-12)
        covariances = (scatters + PRIOR * d * pooled) / (sizes + PRIOR * d)[:, None, None]
        roots = np.linalg.inv(np.linalg.cholesky(covariances * (_FREEDOM - 2)))
        # A density is `height * (1 + |root @ residual|²) ** -power`, so no logarithm is needed.
        log_heights = np.log(sizes) + np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        floors = np.exp((log_heights.max() - log_heights) * 2 / (_FREEDOM + d))
        roots *= np.sqrt(floors)[:, None, None]
        shifts = -np.einsum("kij,kj->ki", roots, [group.mean for group in groups])
        return cls(*(part.astype(np.float32, order="C") for part in (roots, shifts, floors)))

    @classmethod
    def spheres(cls, centres: np.ndarray) -> Self:
        """Each event then goes to the nearest centre."""
        k, d = centres.shape
        roots = np.tile(np.eye(d, dtype=np.float32), (k, 1, 1))
        return cls(roots, np.array(-centres, np.float32, order="C"), np.zeros(k, np.float32))

    def nearest(self, events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each event's ellipsoid, and its value there."""
        events, (k, d) = np.ascontiguousarray(events), self.shifts.shape
        parts = self.roots, self.shifts, self.floors
        if k * d * d < _WORTH_A_GUESS or len(events) < 100 * k:
            return nearest(events, *parts, np.arange(len(events)), np.zeros(len(events), np.intp))
        centres = -np.linalg.solve(np.tril(self.roots), self.shifts[..., None])[..., 0]
        halves, found = np.vecdot(centres, centres) / 2, []
        for rows in blocks(len(events), _AT_ONCE):
            guesses = (events[rows] @ centres.T - halves).argmax(axis=1)
            found.append(nearest(events[rows], *parts, in_order(guesses), guesses))
        places, values = map(np.concatenate, zip(*found, strict=True))
        return places, values
