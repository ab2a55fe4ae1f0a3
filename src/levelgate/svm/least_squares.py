"""A linear least-squares SVM (Suykens and Vandewalle, 1999), for far more features than subjects.

It needs no tuning, which in a small study adds more noise than it removes, and what it would say
of a subject whom it had not seen follows from one matrix inverse.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr

from levelgate.svm.splits import SubjectSplits

_RIDGE = 0.03  # The median subject has a squared length of 1.
_INTERCEPT = 10.0  # Its prior variance, which leaves it all but free.
# Positives whose scores spread so many times more than the negatives' are ill to different degrees.
_UNEVEN, _FEWEST_TO_TELL = 2.5, 5
_SHARED = 8  # A class's spread of scores is drawn to the usual one, as by so many subjects.


@dataclass
class _Fit:
    """Each array has an entry for each row."""

    weights: np.ndarray
    fitted: np.ndarray
    held_out: np.ndarray  # The score from the other subjects' rows.

    @classmethod
    def of(cls, kernel: np.ndarray, ridges: np.ndarray, splits: SubjectSplits) -> Self:
        signs = np.where(splits.is_positive, 1.0, -1.0)
        inverse = np.linalg.inv(kernel + np.diag(ridges))
        weights = inverse @ signs
        errors = weights / np.diag(inverse)
        for subject in np.flatnonzero(np.bincount(splits.subject) > 1):
            rows = np.flatnonzero(splits.subject == subject)
            errors[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
        return cls(weights, kernel @ weights, signs - errors)


def least_squares(features: np.ndarray, splits: SubjectSplits) -> tuple[np.ndarray, float]:
    """The weight of each feature, and the offset. The classes' mean scores lie 2 apart."""
    kernel, is_positive = features @ features.T + _INTERCEPT, splits.is_positive
    fit = _Fit.of(kernel, np.full(len(kernel), _RIDGE), splits)
    if min(splits.class_sizes) >= _FEWEST_TO_TELL:
        graded = _Fit.of(kernel, _graded_ridges(kernel, is_positive), splits)
        if graded.held_out[is_positive].std() > _UNEVEN * graded.held_out[~is_positive].std():
            fit = graded
    gap = fit.fitted[is_positive].mean() - fit.fitted[~is_positive].mean()
    scale = 2 / gap if gap > 1e-6 else 0  # Without a gap, all subjects look the same.
    offset = _INTERCEPT * fit.weights.sum() - threshold(fit.held_out, is_positive)
    return scale * fit.weights @ features, scale * offset


def _graded_ridges(kernel: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
    """The negatives are fitted closely, and each positive counts only for its direction from them.

    A patient with 30% of abnormal cells then teaches as much as one with 3%, and both may score
    high: a close fit would have to bring them to the same score.
    """
    negatives = kernel[np.ix_(~is_positive, ~is_positive)]
    inverse = np.linalg.inv(negatives + _RIDGE * np.eye(len(negatives)))
    across = kernel[np.ix_(is_positive, ~is_positive)]
    # Squared distances from all that the negatives can explain.
    distances = np.diag(kernel)[is_positive] + _RIDGE - np.vecdot(across @ inverse, across)
    usual = np.median(1 / np.diag(inverse))
    ridges = np.full(len(kernel), _RIDGE)
    ridges[is_positive] += is_positive.sum() * np.sqrt(distances * usual)
    return ridges


def threshold(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """Where calls agree best with the classes, by Matthews' correlation, which suits unequal ones.

    Each class's scores are taken as normal, so that no one subject decides. If the scores say
    nothing, as many are called positive as there are.
    """
    classes = scores[~is_positive], scores[is_positive]
    means = np.array([own.mean() for own in classes])
    if means[1] <= means[0]:
        return float(np.quantile(scores, 1 - is_positive.mean()))
    sizes = np.array([len(own) for own in classes])
    logs = np.log([own.std() + 1e-6 * (means[1] - means[0]) for own in classes])
    spreads = np.exp((sizes * logs + _SHARED * np.average(logs, weights=sizes)) / (sizes + _SHARED))
    places = np.linspace(means[0], means[1], 101)
    called = ndtr((means[:, None] - places) / spreads[:, None])
    share = sizes @ called / sizes.sum()
    agreement = (called[1] - called[0]) / np.sqrt(share * (1 - share))
    return float(places[agreement >= agreement.max() - 1e-6].mean())
