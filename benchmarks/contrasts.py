"""The classifier on every two-group contrast of the real studies, beside its peers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.common import WORK, flowsom_nodes
from benchmarks.real_studies import STUDIES, start
from benchmarks.real_tubes import RealStudy, in_memory
from levelgate.cohort.classes import Classes
from levelgate.cohort.matching import with_matched_counts
from levelgate.evaluation.holdouts import Evaluation
from levelgate.methods import forest
from levelgate.methods.base import shares
from levelgate.methods.features import Features
from levelgate.methods.fitting import fit, standard_pool
from levelgate.methods.selection import SelectedEvents
from levelgate.pipeline.settings import Settings
from levelgate.svm import least_squares, log_odds

SETTINGS = Settings()


def _studies() -> Iterator[tuple[str, RealStudy]]:
    for name in STUDIES:
        yield name, RealStudy.read(start(name, WORK / f"contrasts_{name}"), 100_000)


def _pairs(study: RealStudy) -> Iterator[Classes]:
    for pair in combinations(study.classes.names, 2):
        yield replace(study.classes, names=list(pair), class_of={pair[0]: 0, pair[1]: 1})


def _features(study: RealStudy, method: str) -> Iterator[tuple[Classes, Features]]:
    """For each pair of groups, with its event counts matched."""
    tube, seed = in_memory(study.members, study.events), SETTINGS.seed
    own = "moments" if method == "FlowSOM" else method  # Whose choice of events it takes.
    pooled = SelectedEvents.of(tube, SETTINGS.selection(own))
    fitted = fit(pooled, own, SETTINGS.options(own), SETTINGS.max_fit_events, seed)
    if method == "FlowSOM":
        nodes = flowsom_nodes(standard_pool(pooled, 200_000, seed)[0]).cluster_model
        fitted.method.transform = lambda X: shares(nodes.predict(X).astype(int), 100)
    for classes in _pairs(study):
        matched = with_matched_counts(tube, classes, SETTINGS.lof_k, seed)
        yield classes, Features.of(SelectedEvents.of(matched, SETTINGS.counted(own)), fitted)


def _scores(classes: Classes, features: Features) -> pd.Series:
    evaluation = Evaluation(features, classes, SETTINGS.svm, SETTINGS.seed)
    return evaluation.scores(evaluation.decisions(SETTINGS.repeats)).mean()


def beside_peers() -> None:
    """Mean held-out AUC over 100 half splits, and the default's sensitivity and specificity."""
    rows: dict[tuple[str, ...], dict[str, float]] = {}
    for (name, study), method in product(_studies(), ["forest", "moments", "kmeans", "FlowSOM"]):
        for classes, features in _features(study, method):
            scores, row = _scores(classes, features), rows.setdefault((name, *classes.names), {})
            row[method] = scores.auc
            if method == "forest":
                row |= scores[["sensitivity", "specificity"]].to_dict()
    table = pd.DataFrame(rows).T
    table["lead"] = table.forest - table[["moments", "kmeans", "FlowSOM"]].max(axis=1)
    print(table.round(3).to_string(), (1 - table.mean()).round(4).to_string(), sep="\n")


def study_left_out() -> None:
    """Each study is scored with the constants, of 27 settings, that suit the other nine best."""
    aucs: dict[tuple[float, ...], dict[tuple[str, ...], float]] = {}
    for (name, study), quadrants in product(_studies(), [0, 0.25, 0.75]):
        with patch.object(forest, "_QUADRANTS", quadrants):
            each = list(_features(study, "forest"))
        for pair, typical, ridge in product(each, [0.25, 1, 4], [0.01, 0.03, 0.1]):
            with (
                patch.object(log_odds, "_TYPICAL", typical),
                patch.object(least_squares, "_RIDGE", ridge),
            ):
                own = aucs.setdefault((quadrants, typical, ridge), {})
                own[name, *pair[0].names] = _scores(*pair).auc
    table = pd.DataFrame(aucs)
    chosen = {name: table.drop(name, level=0).mean().idxmax() for name in STUDIES}
    held_out = pd.concat({name: table.loc[name][best] for name, best in chosen.items()})
    print(chosen, held_out.round(3).to_string(), sep="\n")
    errors = 1 - table.mean()
    print(f"1 - AUC: {1 - held_out.mean():.4f}; settings: {errors.min():.4f} to {errors.max():.4f}")


def probabilities() -> None:
    """How often a held-out subject is positive, by its probability from a model of the others."""
    rows = []
    for _, study in _studies():
        for classes, features in _features(study, "forest"):
            labelled = classes.labelled()
            place = {key: row for row, key in enumerate(features.keys)}
            values = features.values[[place[key] for key in labelled.keys]]
            folds = labelled.splits().folds(5, np.random.default_rng(0))
            for fold in np.unique(folds) if min(labelled.splits().class_sizes) >= 5 else []:
                others = [
                    one for one, own in zip(labelled.visits, folds, strict=True) if own != fold
                ]
                evaluation = Evaluation(features, replace(classes, visits=others), SETTINGS.svm, 0)
                curve = evaluation.probabilities()
                said = curve(evaluation.trained().scores(values[folds == fold]))[:, 1]
                rows += zip(said, labelled.labels[folds == fold], strict=True)
    table = pd.DataFrame(rows, columns=["probability", "is_positive"])
    bands = table.groupby(pd.cut(table.probability, np.linspace(0, 1, 6)), observed=True)
    print(bands.mean().round(2).assign(subjects=bands.size()).to_string())


BENCHMARKS = [beside_peers, study_left_out, probabilities]
