"""A contrast's outcome as it was, as it could have fallen, and as parts of the subjects see it.

Each such outcome is a row of unit length with the covariates taken out, so its inner product with
the subjects' values is their partial correlation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from levelgate.cohort.shuffling import Shuffles
from levelgate.cohort.strata import covariate_matrix
from levelgate.findings.units import first_samples, units_of
from levelgate.inference.contrasts import Contrast
from levelgate.inference.regression import NO_PART
from levelgate.inference.subject_values import parts_of_subjects, summing

PERMUTATIONS = 999
_FOLDS, _REPEATS = 3, 10


@dataclass
class Outcomes:
    contrast: Contrast

    @cached_property
    def of_units(self) -> csr_array:
        """(subjects, units): from the units' values to each subject's value, or its change."""
        contrast, firsts = self.contrast, first_samples(self.contrast)
        total = summing(contrast.subject[firsts])
        x = contrast.x[firsts] if contrast.is_paired else None
        parts = parts_of_subjects(total, np.ones((len(firsts), 1)), x)
        return csr_array(total * parts.T, dtype=np.float32)

    @cached_property
    def covariates(self) -> np.ndarray:
        """(subjects, columns), with the intercept. In pairs they are changes."""
        units = units_of(self.contrast)
        columns = np.column_stack([np.ones(len(units)), covariate_matrix(self.contrast.covariates)])
        means = [np.bincount(units, column) / np.bincount(units) for column in columns.T]
        return (self.of_units @ np.transpose(means)).round(5)

    @cached_property
    def _basis(self) -> np.ndarray:
        return _basis(self.covariates).astype(np.float32)

    def rest(self, values: np.ndarray) -> np.ndarray:
        """(subjects, columns) values less what the covariates explain."""
        return values - self._basis @ (self._basis.T @ values)

    @cached_property
    def observed(self) -> np.ndarray:
        """All zero if the covariates leave nothing of it."""
        return _unit_rest(self.contrast.tested - self.contrast.usual_tested, self.covariates)

    @property
    def is_exact(self) -> bool:
        """Whether the covariates are the same wherever the outcome is permuted."""
        if self.contrast.is_paired:
            return not self.covariates.any()
        _, firsts, stratum = np.unique(self.contrast.alike, return_index=True, return_inverse=True)
        return bool((self.covariates == self.covariates[firsts][stratum]).all())

    @property
    def least_p(self) -> float:
        contrast = self.contrast
        if contrast.is_paired:
            return 2.0 ** (1 - contrast.n_subjects)
        labels = np.unique(contrast.tested, return_inverse=True)[1]
        shuffles = Shuffles(labels, range(len(labels)), contrast.alike.tolist())
        # The test is two-sided, so an outcome that can be turned upside down always ties with that.
        own, mirrored = (np.lexsort([sign * self.observed, contrast.alike]) for sign in (1, -1))
        ties = 2 if np.allclose(self.observed[own], -self.observed[mirrored]) else 1
        return min(ties / min(shuffles.count, 10**300), 1)

    def permuted(self, rng: np.random.Generator) -> np.ndarray:
        """The observed row, then its residuals moved among like subjects or, in pairs, flipped."""
        n = self.contrast.n_subjects
        if self.contrast.is_paired:
            rows = self.observed * rng.choice([-1.0, 1.0], (PERMUTATIONS, n))
        else:
            shuffles = Shuffles(np.arange(n), range(n), self.contrast.alike.tolist())
            rows = self.observed[shuffles.drawn(PERMUTATIONS, rng)]
        rows = self.rest(np.vstack([self.observed, rows]).T).T
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        return (rows / np.maximum(lengths, 1e-3)).astype(np.float32)

    def in_part(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Whether each subject is among the two thirds that choose, and the row of those alone."""
        tested, n = self.contrast.tested - self.contrast.usual_tested, self.contrast.n_subjects
        choosing = []
        for _ in range(_REPEATS):
            order = np.lexsort([rng.random(n), self.contrast.alike, tested])
            dealt = rng.permuted(np.tile(np.arange(_FOLDS), (n // _FOLDS + 1, 1)), axis=1)
            folds = dealt.ravel()[np.argsort(order)]
            choosing += [folds != fold for fold in range(_FOLDS)]
        rows = np.zeros((len(choosing), n), np.float32)
        for row, own in zip(rows, choosing, strict=True):
            row[own] = _unit_rest(tested[own], self.covariates[own])
        return np.array(choosing), rows


def _basis(covariates: np.ndarray) -> np.ndarray:
    vectors, lengths, _ = np.linalg.svd(covariates, full_matrices=False)
    return vectors[:, lengths > 1e-4]


def _unit_rest(outcome: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    basis = _basis(covariates)
    rest = outcome - basis @ (basis.T @ outcome)
    is_left = rest @ rest > NO_PART * (outcome @ outcome)
    return rest / np.linalg.norm(rest) if is_left else np.zeros(len(rest))
