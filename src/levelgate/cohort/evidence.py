"""Where the classifier's evidence lies: which populations make the positive subjects positive."""

from collections.abc import Callable, Iterable

import numpy as np

from levelgate.arrays import thinned
from levelgate.cohort.methods.base import shares
from levelgate.cohort.model import TubeModel


def score_shifts(
    tube: TubeModel,
    positives: Iterable[np.ndarray],
    negatives: Iterable[np.ndarray],
    score: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """For each population, the mean fall in score when it is cut to its share among negatives.

    The subjects are given as their events in this tube. `score` takes rows of its features.
    """
    n, rng = tube.populations.method.n_clusters, np.random.default_rng(tube.selection.seed)
    usual = np.mean([shares(tube.populations.labels(events), n) for events in negatives], axis=0)
    falls = []
    for events in positives:
        labels = tube.populations.labels(events)
        rows = np.tile(tube.classifier.features(events), (n + 1, 1))
        for population in np.flatnonzero(shares(labels, n) > usual):
            others = events[labels != population]
            due = round(len(others) * usual[population] / (1 - usual[population]))
            kept = thinned(events[labels == population], due, rng)
            rows[population] = tube.classifier.features(np.concatenate([others, kept]))
        scores = score(rows)
        falls.append(scores[n] - scores[:n])
    return np.mean(falls, axis=0)
