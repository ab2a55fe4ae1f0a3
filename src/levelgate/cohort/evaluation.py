"""How well features tell the conditions apart: under the thesis's splits, and under others."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from levelgate.cohort.chance import Chance, Decide, against_chance, by_likeness
from levelgate.cohort.features import Features
from levelgate.cohort.members import Unit, design_of
from levelgate.cohort.nuisances import Nuisance, of_batches
from levelgate.cohort.shuffling import Shuffles
from levelgate.settings.methods import Svm
from levelgate.svm.holdout import held_out_decisions, score_table, split_decisions
from levelgate.svm.machine import Machine, Tuning, train
from levelgate.svm.splits import Design

FLOWCAP_TRAINING = 179  # FlowCAP-II gave out the diagnoses of subjects 1 to 179.


@dataclass
class Task:
    """The labelled units that have features, and the way to tune an SVM on them."""

    units: list[Unit]
    values: np.ndarray
    design: Design
    tuning: Tuning
    seed: int

    @classmethod
    def of(cls, features: Features, units: Sequence[Unit], svm: Svm, seed: int) -> "Task":
        rows = {key: row for row, key in enumerate(features.keys)}
        labelled = [unit for unit in units if unit.condition and unit.key in rows]
        gammas = svm.gammas or (features.gammas if svm.kernel == "rbf" else None)
        tuning = Tuning(svm.kernel, svm.costs, gammas, svm.folds, features.scaling)
        values = features.values[[rows[unit.key] for unit in labelled]]
        design = design_of(labelled)
        design.require_classes()
        return cls(labelled, values, design, tuning, seed)

    def decisions(self, repeats: int) -> np.ndarray:
        return held_out_decisions(self.values, self.design, self.tuning, repeats, self.seed)

    def scores(self, decisions: np.ndarray) -> pd.DataFrame:
        return score_table(decisions, self.design.is_positive)

    def by_unit(self, decisions: np.ndarray) -> pd.DataFrame:
        """How often each unit was held out, its mean score then, and its wrong calls."""
        held = ~np.isnan(decisions)
        wrong = held & ((decisions > 0) != self.design.is_positive)
        table = pd.DataFrame([unit.key for unit in self.units], columns=["subject", "visit"])
        table["held_out"] = held.sum(axis=0)
        table["mean_score"] = pd.DataFrame(decisions).mean()
        table["misclassified"] = wrong.sum(axis=0)
        return table

    def machine(self) -> Machine:
        """The SVM tuned and trained on every labelled unit."""
        return train(self.values, self.design, self.tuning, np.random.default_rng(self.seed))

    def _decide_rest(self, training: np.ndarray) -> np.ndarray:
        """NaN throughout if the training rows hold too few of a class to tune on."""
        if not training.any() or min(self.design.of(training).class_sizes) < 2:
            return np.full(len(training), np.nan)
        rng = np.random.default_rng(self.seed)
        return split_decisions(self.values, self.design, training, self.tuning, rng)

    def flowcap_split(self) -> np.ndarray:
        numbers = [int(u.subject) if u.subject.isdecimal() else 0 for u in self.units]
        return self._decide_rest(np.less_equal(numbers, FLOWCAP_TRAINING))

    def leave_one_batch_out(self) -> np.ndarray:
        """Each batch as decided by a machine that saw none of its subjects."""
        batches = np.array([unit.batch for unit in self.units])
        decisions = np.full(len(batches), np.nan)
        for batch in np.unique(batches):
            held = batches == batch
            training = ~np.isin(self.design.subject, self.design.subject[held])
            decisions[held] = self._decide_rest(training)[held]
        return decisions

    def chance(self, auc: float, repeats: int) -> Chance:
        """The test of the classifier's AUC, with the conditions shuffled within each batch."""

        def decide(design: Design, training: np.ndarray, rng: np.random.Generator) -> np.ndarray:
            return split_decisions(self.values, design, training, self.tuning, rng)

        shuffles = self._shuffles([unit.batch for unit in self.units])
        return against_chance(auc, decide, self.design, shuffles, repeats, self.seed)

    def _shuffles(self, batches: list[str]) -> Shuffles:
        return Shuffles(self.design.is_positive, self.design.subject.tolist(), batches)

    def _decided_by(self, decide: Decide, repeats: int) -> np.ndarray:
        halves = self.design.halves(repeats, self.seed)
        return np.array([decide(self.design, *half) for half in halves])

    def nuisance_alone(self, nuisance: Nuisance, repeats: int) -> dict[str, object]:
        """How well a nuisance tells the conditions apart by itself, on the same splits."""
        decide, shuffles = by_likeness(nuisance.values), self._shuffles([""] * len(self.units))
        f1, auc = self.scores(self._decided_by(decide, repeats))[["f1", "auc"]].mean()
        chance = against_chance(auc, decide, self.design, shuffles, repeats, self.seed)
        about = {"differing": nuisance.differing, "changes_scale": nuisance.changes_scale}
        return {"predictor": nuisance.name, "f1": f1, "auc": auc} | asdict(chance) | about

    def other_splits(self, repeats: int, is_aml_release: bool) -> Iterator[dict[str, object]]:
        """A row of metrics for each further check that the cohort allows."""
        checks = {}
        if len({unit.batch for unit in self.units}) > 1:
            by_batch = by_likeness(of_batches(self.units).values)
            checks["batch alone"] = self._decided_by(by_batch, repeats)
            checks["leave one batch out"] = self.leave_one_batch_out()[None]
        if is_aml_release:
            checks["FlowCAP-II split"] = self.flowcap_split()[None]
        for split, decisions in checks.items():
            metrics = self.scores(decisions).drop(columns="repeat").mean()
            yield {"split": split, "scored": (~np.isnan(decisions[0])).sum(), **metrics}


def paired_interval(differences: np.ndarray, *, shared: bool = True) -> tuple[float, float, float]:
    """The mean of paired differences, with its 95% interval.

    Half splits share subjects, so their variance is multiplied by 1/J + 1, not by 1/J (Nadeau and
    Bengio, 2003): more repeats cannot make up for few subjects.
    """
    from scipy.special import stdtrit

    n, mean = len(differences), float(np.mean(differences))
    if n < 2:
        return mean, np.nan, np.nan
    reach = stdtrit(n - 1, 0.975) * np.sqrt(np.var(differences, ddof=1) * (1 / n + shared))
    return mean, mean - reach, mean + reach
