"""Null cohorts made from the real studies, on which nothing may be found.

The conditions are shuffled among subjects, within batches and pairs. Then the positive group keeps
all, a half or a tenth of its events. Each cohort goes through the workflow's own functions.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.common import WORK
from benchmarks.real_studies import STUDIES, start
from levelgate.arrays import thinned
from levelgate.cohort.differences import differences
from levelgate.cohort.evaluation import Task
from levelgate.cohort.features import Features, Fitted, fit
from levelgate.cohort.matching import MatchedStore
from levelgate.cohort.members import Member, Unit
from levelgate.cohort.selection import Selected, Selection
from levelgate.cohort.shuffling import Shuffles
from levelgate.cohort.verdict import beats_chance
from levelgate.io.store import Store
from levelgate.preprocess.calibration import calibrate
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.settings.workflow import Settings
from levelgate.stages.intake import take_in

KEPT = [1.0, 0.5, 0.1]
METHODS = ["forest", "kmeans", "lstc", "levelset", "moments", "gmm"]
# The default search for a mixture would take most of the time.
SETTINGS = Settings.model_validate({"gmm": {"components": [8], "shapes": ["diag"]}})
MOST_EVENTS, SPLITS = 2000, 8
COHORTS = int(os.environ.get("LEVELGATE_NULL_COHORTS", 20))  # For each study and thinning.


class EventsInMemory(Store):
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


@dataclass
class RealStudy:
    units: list[Unit]
    members: list[Member]
    events: dict[str, np.ndarray]

    @classmethod
    def read(cls, config: Path, most_events: int) -> "RealStudy":
        intake = take_in(yaml.safe_load(config.read_text()))
        cohort, (tube,) = intake.cohort, intake.cohort.by_tube
        settings = intake.settings.preparation().model_copy(
            update={"events_per_sample": most_events}
        )
        recipe = calibrate(settings, tube, [row.source for row in cohort.calibration_rows(tube)])
        events = {
            row.file: recipe.clean(recipe.read(row.source), row.file)[0] for row in cohort.rows
        }
        return cls(cohort.units, cohort.members(tube), events)

    def null_cohort(self, kept: float, rng: np.random.Generator) -> "RealStudy":
        columns = [(unit.is_positive, unit.subject, unit.batch) for unit in self.units]
        is_positive, subjects, batches = zip(*columns, strict=True)
        (labels,) = Shuffles(np.array(is_positive), subjects, batches).drawn(1, rng)
        units = [
            replace(unit, condition="yes" if label else "no", is_positive=bool(label))
            for unit, label in zip(self.units, labels, strict=True)
        ]
        events = dict(self.events)
        for member, label in zip(self.members, labels, strict=True):
            for file in member.files if label else []:
                events[file] = thinned(events[file], int(np.ceil(kept * len(events[file]))), rng)
        return RealStudy(units, self.members, events)

    def analyse(self, methods: list[str], seed: int) -> dict[str, float]:
        """Each method's mean AUC, and whether the headline and each table of tests claim a find."""
        store = EventsInMemory(self.events)
        matched = MatchedStore(store, self.members, self.units, SETTINGS.lof_k, seed)
        found = {}
        for method in methods:
            options = SETTINGS.options(method)
            selection = Selection(options["events"], SETTINGS.lof_cutoff, seed)
            pooled = Selected.by(selection, store, self.members)
            fitted = fit(pooled, method, options, SETTINGS.max_fit_events, seed)
            features = Features.of(Selected.by(selection, matched, self.members), fitted)
            task = Task.of(features, self.units, SETTINGS.svm, seed)
            found[method] = auc = task.scores(task.decisions(SPLITS)).auc.mean()
            if method == SETTINGS.classifier_method:
                found["headline"] = beats_chance(auc, task.chance(auc, SPLITS).p_value)
            if method in ("levelset", "kmeans"):
                tests = differences(pd.concat(self._counts(fitted)), "yes", seed)
                found[f"differences, {method}"] = tests.p_adjusted.min() <= 0.05
        return found

    def _counts(self, fitted: Fitted) -> Iterator[pd.DataFrame]:
        for unit, member in zip(self.units, self.members, strict=True):
            events = np.concatenate([self.events[file] for file in member.files])
            counts = np.bincount(fitted.labels(events), minlength=fitted.method.n_clusters)
            table = pd.DataFrame({"population": range(len(counts)), "count": counts})
            about = {"tube": "1", "name": "", "mostly_one_subject": False, "of_events": len(events)}
            yield table.assign(**vars(unit), **about)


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
