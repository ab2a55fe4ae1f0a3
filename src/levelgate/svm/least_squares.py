"""A linear least-squares SVM (Suykens and Vandewalle, 1999), for far more features than subjects.

It needs no tuning, which in a small study adds more noise than it removes, and what it would say
of a subject whom it had not seen follows from one matrix inverse.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.svm.splits import SubjectSplits

_RIDGE = 0.03  # The median subject has a squared length of 1.
_INTERCEPT = 10.0  # Its prior variance, which leaves it all but free.
# Positives whose scores spread so many times more than the negatives' are ill to different degrees.
_UNEVEN, _FEWEST_TO_TELL = 2.5, 5
_SMOOTHING = 0.5  # Of a class's spread of scores, in the search for the threshold.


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

    Each score is blurred, so that no one subject decides. If the classes do not overlap, it is the
    middle of the gap. If the scores say nothing, as many are called positive as there are.
    """
    positive, negative = scores[is_positive], scores[~is_positive]
    if positive.min() > negative.max():
        return float(positive.min() + negative.max()) / 2
    if positive.mean() <= negative.mean():
        return float(np.quantile(scores, 1 - is_positive.mean()))
    places = np.linspace(negative.mean(), positive.mean(), 101)
    blur = _SMOOTHING * min(positive.std(), negative.std()) + 1e-9
    called = (1 + np.tanh((scores[:, None] - places) / blur)) / 2
    agreement = (is_positive - is_positive.mean()) @ called
    share = called.mean(axis=0)
    return float(places[np.argmax(agreement / np.sqrt(share * (1 - share) + 1e-12))])
