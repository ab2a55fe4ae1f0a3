"""Weighted least squares of many features at once, each with weights of its own.

Arrays are (features, subjects). A feature's variance among subjects is a part of its own, which is
estimated, plus the known noise of counting. A subject's weight is the inverse of their sum.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from levelgate.inference.subject_values import SubjectValues, precisions, row_medians

NO_PART = 1e-9  # An outcome with less than this part of its own is confounded.
_FEWEST_TO_CLIP = 7  # Degrees of freedom. With fewer, nothing can be called far.
_CLIP = 2.0  # In robust standard deviations.


@dataclass
class Projection:
    """Takes the covariates out of weighted values."""

    roots: np.ndarray  # Of the weights, whose mean over the subjects present is 1.
    basis: np.ndarray  # (features, subjects, columns). A column is of unit length, or zero.

    @classmethod
    def of(cls, weights: np.ndarray, covariates: np.ndarray) -> Self:
        n = (weights > 0).sum(axis=1, keepdims=True)
        roots = np.sqrt(weights * n / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300))
        vectors, lengths, _ = np.linalg.svd(roots[..., None] * covariates, full_matrices=False)
        return cls(roots, vectors * (lengths > 1e-7)[:, None])

    @cached_property
    def leverage(self) -> np.ndarray:
        return np.square(self.basis).sum(axis=2)

    @property
    def degrees_of_freedom(self) -> np.ndarray:
        return (self.roots > 0).sum(axis=1) - self.leverage.sum(axis=1).round()

    def rest(self, weighted: np.ndarray) -> np.ndarray:
        along = np.einsum("fsc,fs->fc", self.basis, weighted)
        return weighted - np.einsum("fsc,fc->fs", self.basis, along)

    def explained(self, residuals: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        """(outcomes, features): the sum of squares that each row of `outcomes` explains."""
        lengths = whole = outcomes**2 @ np.square(self.roots).T
        for column in np.moveaxis(self.basis, 2, 0):
            lengths = lengths - (outcomes @ (self.roots * column).T) ** 2
        along = outcomes @ (self.roots * residuals).T
        return along**2 / np.where(lengths > NO_PART * whole, lengths, np.inf)


def weights(subjects: SubjectValues) -> np.ndarray:
    """The variance among subjects is DerSimonian and Laird's, estimated without the outcome."""
    rough = Projection.of(precisions(subjects.noise, subjects.is_present), subjects.covariates)
    squares = np.square(rough.rest(rough.roots * subjects.values)).sum(axis=1)
    parts = rough.roots**2 * (1 - rough.leverage)
    excess = squares - (parts * subjects.noise).sum(axis=1)
    among = np.maximum(excess, 0) / np.maximum(parts.sum(axis=1), 1e-9)
    return subjects.is_present / np.maximum(among[:, None] + subjects.noise, 1e-30)


def clipped(residuals: np.ndarray, projection: Projection, noise: np.ndarray) -> np.ndarray:
    """Residuals with the far ones drawn in, so that one odd subject makes and hides nothing."""
    is_free = (projection.roots > 0) & (projection.leverage < 1 - 1e-6)
    freedom = np.sqrt(np.where(is_free, 1 - projection.leverage, 1))
    spread = 1.4826 * row_medians(np.abs(residuals) / freedom, is_free)
    limit = _CLIP * np.maximum(spread, np.sqrt(noise)[:, None]) * freedom
    limit[projection.degrees_of_freedom < _FEWEST_TO_CLIP] = np.inf
    return projection.rest(np.clip(residuals, -limit, limit))
