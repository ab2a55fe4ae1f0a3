"""The regression of many features on a contrast, as the sums that a test needs."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from levelgate.cohort.strata import covariate_matrix
from levelgate.inference.contrasts import FEWEST_PAIRS, Contrast
from levelgate.inference.regression import Projection, clipped, weights
from levelgate.inference.subject_values import SubjectValues

# Two against two can fall in only three ways, and real data then get too many findings.
_FEWEST_SUBJECTS, _FEWEST_ON_A_SIDE = 5, 2
_AT_ONCE = 4_000_000  # Entries of the covariates of the features that are fitted together.


@dataclass
class Fit:
    """Each array has an entry for each feature. Squares are sums of weighted squares."""

    is_enough: np.ndarray
    own_part: np.ndarray  # Of the outcome's variance, the share that no covariate explains.
    degrees: np.ndarray
    noise: np.ndarray
    slope: np.ndarray
    information: np.ndarray  # The slope's variance is the residuals' over this.
    squares: np.ndarray  # Of the residuals.
    unevenness: np.ndarray
    # These are of the clipped values.
    clipped_squares: np.ndarray  # Before the outcome explains any of them.
    clipped_unevenness: np.ndarray
    explained: np.ndarray  # (labellings, features). The true labelling is the first.

    @classmethod
    def of(
        cls,
        contrast: Contrast,
        values: np.ndarray,
        noise: np.ndarray,
        feigned: np.ndarray,
        shuffled: np.ndarray,
    ) -> Self:
        """`shuffled` has a row for each other labelling. The rest are as in `engine.compare`."""
        covariates = covariate_matrix(contrast.covariates)
        labellings = np.vstack([contrast.tested, shuffled]) - contrast.usual_tested
        step = max(_AT_ONCE // (len(values) * (covariates.shape[1] + 1)), 1)
        parts = []
        for first in range(0, values.shape[1], step):
            some = np.s_[:, first : first + step]
            subjects = SubjectValues.of(contrast, values[some], noise[some], covariates)
            parts.append(cls._of(contrast, subjects, contrast.mean_by_subject(feigned), labellings))
        names = [field.name for field in fields(cls)]
        return cls(*(np.hstack([getattr(part, name) for part in parts]) for name in names))

    @classmethod
    def _of(
        cls,
        contrast: Contrast,
        subjects: SubjectValues,
        feigned: np.ndarray,
        labellings: np.ndarray,
    ) -> Self:
        projection = Projection.of(weights(subjects), subjects.covariates)
        noises = projection.roots**2 * subjects.noise
        n = np.maximum(subjects.is_present.sum(axis=1), 1)
        noise = np.maximum(noises.sum(axis=1) / n, 1e-30)
        # What the squares would gain if the feigned noise were real.
        padding = np.vecdot(1 - projection.leverage, noises * feigned)

        whole = projection.roots * labellings[0]
        outcome = projection.rest(whole)
        information = np.vecdot(outcome, outcome)
        residuals = projection.rest(projection.roots * subjects.values)
        slope, left, unevenness = _regressed(residuals, outcome, projection)
        tamed = clipped(residuals, projection, noise)
        return cls(
            is_enough=_has_enough(contrast, subjects.is_present),
            own_part=information / np.maximum(np.vecdot(whole, whole), 1e-12),
            degrees=projection.degrees_of_freedom - 1,
            noise=noise,
            slope=slope,
            information=information,
            squares=left + padding,
            unevenness=unevenness,
            clipped_squares=np.vecdot(tamed, tamed) + padding,
            clipped_unevenness=_regressed(tamed, outcome, projection)[2],
            explained=projection.explained(tamed, labellings),
        )

    def of_features(self, chosen: np.ndarray) -> Fit:
        return Fit(*(values[..., chosen] for values in vars(self).values()))


def _regressed(
    values: np.ndarray, outcome: np.ndarray, projection: Projection
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The slope, the squares that it leaves, and their unevenness.

    That is above 1 if the subjects who count most for the slope, such as those of the smaller
    group, vary more than the others. It is the sandwich estimate of variance over the usual one.
    """
    information = np.maximum(np.vecdot(outcome, outcome), 1e-12)[:, None]
    slope = np.vecdot(outcome, values)[:, None] / information
    squares = np.square(values - slope * outcome)
    influence = outcome**2 / information
    freedom = (projection.roots > 0) * np.maximum(1 - projection.leverage - influence, 0)
    sandwich = np.vecdot(influence, squares / np.maximum(freedom, 1e-6))
    usual = squares.sum(axis=1) / np.maximum(freedom.sum(axis=1), 1e-6)
    return slope[:, 0], squares.sum(axis=1), np.maximum(sandwich / np.maximum(usual, 1e-30), 1)


def _has_enough(contrast: Contrast, is_present: np.ndarray) -> np.ndarray:
    n = is_present.sum(axis=1)
    if contrast.is_paired:
        return n >= FEWEST_PAIRS
    values, labels = np.unique(contrast.tested, return_inverse=True)
    commonest = (is_present @ np.eye(len(values))[labels]).max(axis=1)
    return (n >= _FEWEST_SUBJECTS) & (n - commonest >= _FEWEST_ON_A_SIDE)
