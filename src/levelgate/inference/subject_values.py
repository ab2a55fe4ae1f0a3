"""From samples to one value for each subject, so that no subject counts twice."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from levelgate.inference.contrasts import Contrast


@dataclass
class SubjectValues:
    """A subject's mean, or in a paired contrast its change with the outcome.

    Arrays are (features, subjects), since a subject can lack one feature and have another.
    """

    is_present: np.ndarray
    values: np.ndarray
    noise: np.ndarray  # The variance that comes from counting a limited number of events.
    covariates: np.ndarray  # (features, subjects, columns), with the intercept.

    @classmethod
    def of(
        cls, contrast: Contrast, values: np.ndarray, noise: np.ndarray, covariates: np.ndarray
    ) -> Self:
        """Each argument has a row for each of the contrast's samples. NaN is a missing value."""
        total = summing(contrast.subject)
        is_known = ~np.isnan(values)
        noise = np.where(is_known, noise, 0)
        x = contrast.x if contrast.is_paired else None
        parts = parts_of_subjects(total, precisions(noise.T, is_known.T).T, x)
        columns = np.column_stack([np.ones(len(values)), covariates])
        return cls(
            (total @ np.abs(parts) > 0).T,
            (total @ (parts * np.nan_to_num(values))).T,
            (total @ (parts**2 * noise)).T,
            np.stack([(total @ (parts * column[:, None])).T for column in columns.T], axis=2),
        )


def row_medians(values: np.ndarray, is_present: np.ndarray) -> np.ndarray:
    """(rows, 1). 0 for a row in which nothing is present."""
    ordered = np.sort(np.where(is_present, values, np.inf), axis=1)
    n = is_present.sum(axis=1, keepdims=True)
    middle = np.take_along_axis(ordered, np.hstack([np.maximum(n - 1, 0) // 2, n // 2]), axis=1)
    return np.where(n > 0, middle.mean(axis=1, keepdims=True), 0)


def precisions(noise: np.ndarray, is_present: np.ndarray) -> np.ndarray:
    """Rough weights, by which no entry of a row counts more than twice the typical one."""
    return is_present / np.maximum(noise + row_medians(noise, is_present), 1e-30)


def summing(subject: np.ndarray) -> csr_array:
    """(subjects, samples). Its product with the samples' values adds up each subject's."""
    return csr_array((np.ones(len(subject)), (subject, np.arange(len(subject)))))


def parts_of_subjects(total: csr_array, weights: np.ndarray, x: np.ndarray | None) -> np.ndarray:
    """What each sample counts in its subject's weighted mean or, given `x`, in its slope on that.

    `weights` is (samples, features), and `total` is from `summing`.
    """
    parts = weights / np.maximum(total.T @ (total @ weights), 1e-300)
    if x is None:
        return parts
    centred = (x[:, None] - total.T @ (total @ (parts * x[:, None]))).round(12)
    spread = total.T @ (total @ (parts * centred**2))
    return parts * centred / np.where(spread > 0, spread, np.inf)
