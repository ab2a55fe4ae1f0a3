"""Where the classifier's evidence lies: which populations make the positive subjects positive."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from levelgate.arrays import thinned
from levelgate.cohort.classes import Classes
from levelgate.cohort.tube import Tube
from levelgate.methods.base import shares
from levelgate.methods.features import Features
from levelgate.methods.fitting import FittedMethod
from levelgate.methods.selection import SelectedEvents
from levelgate.model.trained import Model, TubeFeatures
from levelgate.populations.tree import PopulationTree
from levelgate.svm.multiclass import Classifier

_SUBJECTS, _EVENTS = 24, 30_000  # Of each class, and of each subject.


def evidence_table(
    tube: Tube, model: Model, features: Sequence[Features], types: pd.DataFrame, classes: Classes
) -> pd.DataFrame:
    """For each class but the baseline, against the baseline."""
    joined, own, labelled = Features.joined(features), model.tubes[tube.name], classes.labelled()
    assert model.classifier and own.features
    selection = own.features.selection
    label_of = dict(zip(labelled.keys, labelled.labels.tolist(), strict=True))
    baseline = joined.values[[label_of.get(key) == 0 for key in joined.keys]]
    first = sum(one.values.shape[1] for one in features[: list(model.tubes).index(tube.name)])

    def some(label: int) -> Iterable[np.ndarray]:
        members = [one for one in tube.members if label_of.get(one.key) == label]
        rng = np.random.default_rng(selection.seed)
        drawn = [members[at] for at in thinned(np.arange(len(members)), _SUBJECTS, rng)]
        selected = SelectedEvents.of(replace(tube, members=drawn), selection)
        return (thinned(events, _EVENTS, rng) for events in selected)

    described = types.filter(["tube", "population", "name", "mean_share", "made_by_batch"])
    tables = []
    for label, name in enumerate(model.classes[1:], 1):
        score = _of_one_tube(model.classifier, label, baseline, first)
        shifts = score_shifts(own.populations, own.features, some(label), some(0), score).round(9)
        table = described.assign(condition=name)
        tables.append(table.assign(score_shift=shifts))
    return pd.concat(tables)


def _of_one_tube(
    classifier: Classifier, label: int, negatives: np.ndarray, first: int
) -> Callable[[np.ndarray], np.ndarray]:
    """Scores rows of the features that start at column `first`, for a class against the first.

    The other tubes are those of the median negative subject, so that only this one can tell.
    """
    host = negatives[np.argsort(classifier.decisions(negatives)[label - 1])[len(negatives) // 2]]

    def score(rows: np.ndarray) -> np.ndarray:
        whole = np.tile(host, (len(rows), 1))
        whole[:, first : first + rows.shape[1]] = rows
        return classifier.decisions(whole)[label - 1]

    return score


def score_shifts(
    tree: PopulationTree,
    features: TubeFeatures,
    positives: Iterable[np.ndarray],
    negatives: Iterable[np.ndarray],
    score: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """For each population, the mean fall in score when it is cut to its share among negatives.

    The subjects are given as their events in this tube. `score` takes rows of its features.
    """
    n, rng = len(tree.leaves), np.random.default_rng(features.selection.seed)
    usual = np.mean([shares(tree.places(events), n) for events in negatives], axis=0)
    falls = []
    for events in positives:
        labels = tree.places(events)
        whole = features.fitted.features(events)
        rows = np.tile(whole, (n + 1, 1))
        for population in np.flatnonzero(shares(labels, n) > usual):
            own = np.flatnonzero(labels == population)
            due = round((len(events) - len(own)) * usual[population] / (1 - usual[population]))
            cut = np.setdiff1d(own, thinned(own, due, rng), assume_unique=True)
            rows[population] = _without(cut, events, whole, features.fitted)
        scores = score(rows)
        falls.append(scores[n] - scores[:n])
    return np.mean(falls, axis=0)


def _without(
    rows: np.ndarray, events: np.ndarray, whole: np.ndarray, fitted: FittedMethod
) -> np.ndarray:
    """The features of the other events. Shares follow from those of the few that are cut."""
    if not fitted.method.gives_shares or len(rows) == len(events):
        return fitted.features(np.delete(events, rows, axis=0))
    left = len(events) * whole - len(rows) * fitted.features(events[rows])
    return left / (len(events) - len(rows))
