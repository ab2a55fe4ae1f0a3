"""The thesis's evaluation: many stratified half splits, each with its own tuned SVM."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from levelgate.arrays import as_count, as_matrix
from levelgate.errors import InputError
from levelgate.svm.multiclass import Classifier
from levelgate.svm.splits import SubjectSplits
from levelgate.svm.training import Tuning
from levelgate.threads import in_threads


def repeated_holdout(
    features: ArrayLike,
    is_positive: ArrayLike,
    repeats: int = 100,
    seed: int = 0,
    *,
    subjects: ArrayLike | None = None,
    kernel: str = "rbf",
    costs: Sequence[float] | None = None,
    gammas: Sequence[float] | None = None,
    folds: int = 20,
    scaling: str = "standard",
    n_jobs: int = 1,
) -> pd.DataFrame:
    """The confusion matrix and metrics on the test half, one row for each repeat.

    Scaling and tuning see the training half alone. The splits depend only on the labels,
    `subjects` and `seed`, so different features can be compared repeat by repeat. Rows with the
    same entry in `subjects` stay on one side. `Tuning` describes the other arguments.
    """
    tuning = Tuning(kernel, costs, gammas, as_count(folds, "folds", 2), scaling)
    splits = SubjectSplits(is_positive, subjects)
    decisions = held_out_decisions(features, splits, tuning, repeats, seed, n_jobs)
    return score_table(decisions, splits.labels)


def held_out_decisions(
    features: ArrayLike,
    splits: SubjectSplits,
    tuning: Tuning | None,
    repeats: int,
    seed: int,
    n_jobs: int = 1,
) -> np.ndarray:
    """(repeats, rows, classes) scores, NaN where the row was trained on."""
    matrix = as_matrix(features, "features")
    if len(matrix) != len(splits.is_positive):
        raise InputError(
            f"features has {len(matrix)} rows but is_positive has {len(splits.is_positive)}."
        )
    splits.require_classes()

    def one(half: tuple[np.ndarray, np.random.Generator]) -> np.ndarray:
        return split_decisions(matrix, splits, half[0], tuning, half[1])

    return np.array(in_threads(one, splits.halves(repeats, seed), n_jobs))


def split_decisions(
    features: np.ndarray,
    splits: SubjectSplits,
    training: np.ndarray,
    tuning: Tuning | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """Train on some rows and decide the others. The training rows get NaN."""
    classifier = Classifier.train(features[training], splits.of(training), tuning, rng)
    decisions = np.full((len(features), splits.n_classes), np.nan)
    decisions[~training] = classifier.scores(features[~training])
    return decisions


def score_table(decisions: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """The metrics of each repeat of (repeats, rows, classes) scores."""
    return pd.DataFrame({"repeat": np.arange(1, len(decisions) + 1)} | metrics(decisions, labels))


def metrics(decisions: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """With over two classes, each in turn is positive: counts are summed, and ratios averaged."""
    n_classes = decisions.shape[2]
    if n_classes == 2:
        return _against_the_rest(decisions[..., 1], labels == 1)
    each = []
    for own in range(n_classes):
        lead = decisions[..., own] - np.delete(decisions, own, axis=2).max(axis=2)
        each.append(_against_the_rest(lead, labels == own))
    found = {}
    with np.errstate(invalid="ignore"):
        for name in each[0]:
            values = np.array([one[name] for one in each])
            found[name] = np.nansum(values, axis=0)
            if name not in ("tp", "fp", "fn", "tn"):
                found[name] /= np.isfinite(values).sum(axis=0)
        return found | {"accuracy": found["tp"] / (found["tp"] + found["fn"])}


def _against_the_rest(decisions: np.ndarray, is_positive: np.ndarray) -> dict[str, np.ndarray]:
    """A ratio of nothing to nothing is NaN."""
    called, cleared = decisions > 0, decisions <= 0
    tp, fp = (called & is_positive).sum(axis=1), (called & ~is_positive).sum(axis=1)
    fn, tn = (cleared & is_positive).sum(axis=1), (cleared & ~is_positive).sum(axis=1)
    wins = np.array([_wins(own[is_positive], own[~is_positive]) for own in decisions])
    with np.errstate(invalid="ignore"):
        return {
            "tp": tp,
            "fp": fp,
            "fn": fn,
            "tn": tn,
            "f1": 2 * tp / (2 * tp + fp + fn),
            "accuracy": (tp + tn) / (tp + fp + fn + tn),
            "sensitivity": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "precision": tp / (tp + fp),
            "auc": wins / ((tp + fn) * (tn + fp)),
        }


def _wins(positives: np.ndarray, negatives: np.ndarray) -> float:
    """The pairs in which the positive scores higher. A tie is a half, and NaN is in no pair."""
    ordered, scored = np.sort(negatives), positives[~np.isnan(positives)]
    below, not_above = ordered.searchsorted(scored, "left"), ordered.searchsorted(scored, "right")
    return (below + not_above).sum() / 2
