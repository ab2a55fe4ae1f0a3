"""A held-out score beside what the same procedure scores when the conditions are shuffled."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from levelgate.cohort.shuffling import Shuffles
from levelgate.svm.holdout import metrics
from levelgate.svm.splits import SubjectSplits

_SHUFFLES = 199
_ENOUGH_AS_GOOD = 20  # Then the p-value is known to be large (Besag and Clifford, 1991).
_SPLITS = 8  # For each shuffle. Fewer than the score has, which can only raise the p-value.

# From the labels, the training rows and a generator to (rows, classes) scores, or NaN.
Decide = Callable[[SubjectSplits, np.ndarray, np.random.Generator], np.ndarray]


@dataclass
class Chance:
    chance_f1: float
    chance_auc: float
    p_value: float
    least_p: float  # The smallest that a study of this design can give.


def against_chance(
    auc: float, decide: Decide, splits: SubjectSplits, shuffles: Shuffles, repeats: int, seed: int
) -> Chance:
    """The permutation test of a mean held-out AUC."""
    rng = np.random.default_rng([seed, 1, 0])
    each_shuffle, as_good = [], 0
    for labels in shuffles.drawn(_SHUFFLES, rng):
        shuffled, scores = SubjectSplits(labels, splits.subject, splits.n_classes), []
        for training, own_rng in shuffled.halves(min(repeats, _SPLITS), int(rng.integers(2**32))):
            one = metrics(decide(shuffled, training, own_rng)[None], labels)
            scores.append((one["f1"][0], one["auc"][0]))
            own_auc = np.mean(scores, axis=0)[1]
            if own_auc + 3 * _error_of_auc(labels[~training]) / len(scores) ** 0.5 < auc:
                break  # More splits would not bring this shuffle up to the score.
        each_shuffle.append(scores)
        as_good += not own_auc < auc - 1e-6
        if as_good == _ENOUGH_AS_GOOD:
            break
    is_finished = as_good < _ENOUGH_AS_GOOD
    p_value = (as_good + 1) / (_SHUFFLES + 1) if is_finished else as_good / len(each_shuffle)
    fewest = min(map(len, each_shuffle))  # Later splits were tried only after a good start.
    chance_f1, chance_auc = np.nanmean([own[:fewest] for own in each_shuffle], axis=(0, 1)).tolist()
    return Chance(chance_f1, chance_auc, max(p_value, shuffles.least_p), shuffles.least_p)


def _error_of_auc(labels: np.ndarray) -> float:
    """The standard deviation of the AUC of a random ranking, for the smallest class."""
    fewest = int(np.bincount(labels, minlength=2).min())
    pairs = max(fewest * (len(labels) - fewest), 1)
    return float(np.sqrt((len(labels) + 1) / (12 * pairs)))


def by_likeness(values: np.ndarray) -> Decide:
    """Decides a row by the labels of the training rows with the most similar `values`.

    The k-th most similar weighs 1/k, so groups of any size count, and so does a trend.
    """
    weights = np.empty((len(values), len(values)), np.float32)
    for row, own in zip(weights, values, strict=True):
        distances = np.abs(values - own).sum(axis=1).round(9)
        row[:] = 1 / np.searchsorted(np.sort(distances), distances, "right")

    def decide(splits: SubjectSplits, training: np.ndarray, _: np.random.Generator) -> np.ndarray:
        is_of_class = np.eye(splits.n_classes)[splits.labels]
        excess = (is_of_class - is_of_class[training].mean(axis=0)) * training[:, None]
        return np.where(training[:, None], np.nan, (weights @ excess).round(9))

    return decide
