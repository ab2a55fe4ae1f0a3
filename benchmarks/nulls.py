"""Null cohorts made from the real studies, on which nothing may be found.

The conditions are shuffled among subjects, within batches and pairs. Then the positive group keeps
all, a half or a tenth of its events. Each cohort goes through the workflow's own functions.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.common import WORK
from benchmarks.real_studies import STUDIES, start
from levelgate.arrays import thinned
from levelgate.cohort.design import StudyDesign
from levelgate.cohort.matching import with_matched_counts
from levelgate.cohort.samples import VisitFiles
from levelgate.cohort.tube import Tube
from levelgate.evaluation.holdouts import Evaluation
from levelgate.evaluation.verdict import beats_chance
from levelgate.inference.abundance import differences
from levelgate.io.store import EventStore
from levelgate.methods.features import Features
from levelgate.methods.fitting import FittedMethod, fit
from levelgate.methods.selection import SelectedEvents, Selection
from levelgate.pipeline.plan import Plan
from levelgate.pipeline.settings import Settings
from levelgate.preprocess.calibrate import calibrate
from levelgate.preprocess.outlier_scores import outlier_scores

KEPT = [1.0, 0.5, 0.1]
METHODS = ["forest", "kmeans", "lstc", "levelset", "moments", "gmm"]
# The default search for a mixture would take most of the time.
SETTINGS = Settings.model_validate({"gmm": {"components": [8], "shapes": ["diag"]}})
MOST_EVENTS, SPLITS = 2000, 8
COHORTS = int(os.environ.get("LEVELGATE_NULL_COHORTS", 20))  # For each study and thinning.


class EventsInMemory(EventStore):
    def __init__(self, events: dict[str, np.ndarray]) -> None:
        self._of = events
        self.scores = cache(self._outlier_scores)
        self.notes = {
            file: {"shape": own.shape, "events_used": len(own), "repeated_events": 0}
            for file, own in events.items()
        }

    def events(self, file: str) -> np.ndarray:
        return self._of[file]

    def _outlier_scores(self, file: str) -> np.ndarray:
        return outlier_scores(self._of[file], [SETTINGS.lof_k])[0]


def in_memory(members: Sequence[VisitFiles], events: dict[str, np.ndarray]) -> Tube:
    return Tube("1", members, EventsInMemory(events), Path())


@dataclass
class RealStudy:
    design: StudyDesign
    members: list[VisitFiles]
    events: dict[str, np.ndarray]

    @classmethod
    def read(cls, config: Path, most_events: int) -> "RealStudy":
        plan = Plan(yaml.safe_load(config.read_text()), check_files=False)
        samples, (tube,) = plan.samples, plan.samples.by_tube
        settings = plan.settings.preparation().model_copy(update={"events_per_sample": most_events})
        sources = [row.source for row in samples.calibration_rows(tube)]
        calibration = calibrate(settings, tube, sources)
        events = {
            row.file: calibration.clean(calibration.read(row.source), row.file).events
            for row in samples.rows
        }
        return cls(plan.design, samples.members(tube), events)

    def null_cohort(self, kept: float, rng: np.random.Generator) -> "RealStudy":
        (labels,) = self.design.shuffles().drawn(1, rng)
        visits = [
            replace(visit, condition="yes" if label else "no")
            for visit, label in zip(self.design.visits, labels, strict=True)
        ]
        events = dict(self.events)
        for member, label in zip(self.members, labels, strict=True):
            for file in member.files if label else []:
                events[file] = thinned(events[file], int(np.ceil(kept * len(events[file]))), rng)
        return RealStudy(StudyDesign(visits, "yes"), self.members, events)

    def analyse(self, methods: list[str], seed: int) -> dict[str, float]:
        """Each method's mean AUC, and whether the headline and each table of tests claim a find."""
        tube = in_memory(self.members, self.events)
        matched = with_matched_counts(tube, self.design, SETTINGS.lof_k, seed)
        found = {}
        for method in methods:
            options = SETTINGS.options(method)
            selection = Selection(options.events, SETTINGS.lof_cutoff, seed)
            pooled = SelectedEvents.of(tube, selection)
            fitted = fit(pooled, method, options, SETTINGS.max_fit_events, seed)
            counted = replace(SETTINGS.counted(method), seed=seed)
            features = Features.of(SelectedEvents.of(matched, counted), fitted)
            evaluation = Evaluation(features, self.design, SETTINGS.svm, seed)
            found[method] = auc = evaluation.scores(evaluation.decisions(SPLITS)).auc.mean()
            if method == SETTINGS.classifier_method:
                found["headline"] = beats_chance(auc, evaluation.chance(auc, SPLITS).p_value)
            if method in ("levelset", "kmeans"):
                tests = differences([pd.concat(self._counts(fitted))], self.design, seed)
                found[f"differences, {method}"] = tests.p_adjusted.min() <= 0.05
        return found

    def _counts(self, fitted: FittedMethod) -> Iterator[pd.DataFrame]:
        for member in self.members:
            events = np.concatenate([self.events[file] for file in member.files])
            counts = np.bincount(fitted.labels(events), minlength=fitted.method.n_clusters)
            table = pd.DataFrame({"population": range(len(counts)), "count": counts})
            table[["subject", "visit"]] = member.key
            table[["of_events", "distinct_events"]] = len(events)
            yield table.assign(tube="1", name="", mostly_one_subject=False)


def null_results(
    study: RealStudy, kept: float, cohorts: int, methods: list[str], seed: int
) -> pd.DataFrame:
    rng = np.random.default_rng([seed, round(100 * kept)])
    rows = [study.null_cohort(kept, rng).analyse(methods, number) for number in range(cohorts)]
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
