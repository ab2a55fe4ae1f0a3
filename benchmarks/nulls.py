"""Null cohorts made from the real studies, on which nothing may be found.

The conditions are shuffled among subjects, within batches and pairs. Then the last group keeps
all, a half or a tenth of its events. Each cohort goes through the workflow's own functions.
"""

import os
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.common import WORK
from benchmarks.null_designs import design_of
from benchmarks.real_studies import STUDIES, start
from benchmarks.real_tubes import Counted, RealStudy, in_memory
from levelgate.arrays import thinned
from levelgate.cohort.matching import with_matched_counts
from levelgate.cohort.samples import VisitFiles
from levelgate.evaluation.holdouts import Evaluation
from levelgate.findings.of_tube import tube_search
from levelgate.findings.table import listed
from levelgate.inference.multiplicity import simes
from levelgate.methods.features import Features
from levelgate.methods.fitting import FittedMethod, fit
from levelgate.methods.selection import SelectedEvents, Selection
from levelgate.pipeline.settings import Settings

KEPT = [1.0, 0.5, 0.1]
METHODS = ["forest", "kmeans", "lstc", "levelset", "moments", "gmm"]
# The default search for a mixture would take most of the time.
SETTINGS = Settings.model_validate({"gmm": {"components": [8], "shapes": ["diag"]}})
MOST_EVENTS, SPLITS = 2000, 8
COHORTS = int(os.environ.get("LEVELGATE_NULL_COHORTS", 10))  # For each study and thinning.


def null_cohort(study: RealStudy, kept: float, rng: np.random.Generator) -> RealStudy:
    names = study.classes.names
    (labels,) = study.classes.shuffles().drawn(1, rng)
    pairs = zip(study.classes.visits, labels, strict=True)
    visits = [replace(visit, condition=names[label]) for visit, label in pairs]
    events = dict(study.events)
    for member, label in zip(study.members, labels, strict=True):
        for file in member.files if label == len(names) - 1 else []:
            events[file] = thinned(events[file], int(np.ceil(kept * len(events[file]))), rng)
    return replace(study, classes=replace(study.classes, visits=visits), events=events)


def analyse(study: RealStudy, methods: list[str], seed: int) -> dict[str, float]:
    """Each method's mean AUC, and whether each kind of test, and the headline, claim a find."""
    tube = in_memory(study.members, study.events)
    matched = with_matched_counts(tube, study.classes, SETTINGS.lof_k, seed)
    aucs, p_values = {}, {}
    for method in methods:
        options = SETTINGS.options(method)
        selection = Selection(options.events, SETTINGS.lof_cutoff, seed)
        pooled = SelectedEvents.of(tube, selection)
        fitted = fit(pooled, method, options, SETTINGS.max_fit_events, seed)
        counted = replace(SETTINGS.counted(method), seed=seed)
        features = Features.of(SelectedEvents.of(matched, counted), fitted)
        evaluation = Evaluation(features, study.classes, SETTINGS.svm, seed)
        aucs[method] = auc = evaluation.scores(evaluation.decisions(SPLITS)).auc.mean()
        if method == SETTINGS.classifier_method:
            p_values["classifier"] = evaluation.chance(auc, SPLITS).p_value if auc > 0.5 else 1
        if method == SETTINGS.population_method:
            p_values |= _least_adjusted(study, fitted, seed)
    p_values["headline"] = float(simes(np.array(list(p_values.values()))))
    return aucs | {kind: p_value <= 0.05 for kind, p_value in p_values.items()}


def _least_adjusted(study: RealStudy, fitted: FittedMethod, seed: int) -> dict[str, float]:
    samples, classes = study.by_visit(1, np.random.default_rng(seed)), study.classes
    counted = Counted.of(samples, list(map(fitted.labels, samples)), fitted.method.n_clusters)
    subjects = np.array([visit.subject for visit in classes.visits])
    design = design_of(classes.labels, subjects, batch=classes.batches)
    abundance = counted.differences(design, seed).p_adjusted.min()
    tree = study.tree(fitted)
    members = [VisitFiles(one.key, [str(at)]) for at, one in enumerate(study.members)]
    tube = in_memory(members, {str(at): own for at, own in enumerate(samples)})
    return {
        "gates": listed(tube_search(tube, study.markers, tree, seed).under(design))[0].p_value,
        "abundance": abundance if fitted.method.n_clusters > 1 else np.nan,
        "parents": counted.parent_differences(tree, design, seed),
        "state": counted.states(design, seed).p_adjusted.min(),
    }


def null_results(
    study: RealStudy, kept: float, cohorts: int, methods: list[str], seed: int
) -> pd.DataFrame:
    rng = np.random.default_rng([seed, round(100 * kept)])
    rows = [analyse(null_cohort(study, kept, rng), methods, number) for number in range(cohorts)]
    return pd.DataFrame(rows, dtype=float)


def real_nulls() -> None:
    """Each method's mean AUC, and the share of cohorts with a claim, with standard errors."""
    tables = {}
    for seed, name in enumerate(STUDIES):
        study = RealStudy.read(start(name, WORK / f"null_{name}"), MOST_EVENTS)
        for kept in KEPT:
            tables[name, kept] = null_results(study, kept, COHORTS, METHODS, seed)
            print(name, kept, tables[name, kept].mean().round(2).to_dict(), flush=True)
    table = pd.concat(tables, names=["study", "kept", "cohort"])
    table.to_csv(WORK / "nulls.csv")
    for level in "kept", "study":
        groups = table.groupby(level, sort=False)
        print(groups.mean().round(3).to_string(), groups.sem().round(3).to_string(), sep="\n")


BENCHMARKS = [real_nulls]
