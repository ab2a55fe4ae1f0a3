"""How well features tell the conditions apart: under the thesis's splits, and under others."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign
from levelgate.cohort.samples import COMBINED
from levelgate.evaluation.chance import Chance, Decide, against_chance, by_likeness
from levelgate.evaluation.nuisances import Nuisance, of_batches
from levelgate.methods.features import Features
from levelgate.progress import with_progress
from levelgate.settings.analysis import Svm
from levelgate.svm.holdout import held_out_decisions, score_table, split_decisions
from levelgate.svm.splits import SubjectSplits
from levelgate.svm.training import TrainedSvm, Tuning, train

FLOWCAP_TRAINING = 179  # FlowCAP-II gave out the diagnoses of subjects 1 to 179.
_OTHER_COLUMNS = ["method", "tube", "split", "scored", "tp", "fp", "fn", "tn", "f1", "auc"]


class Evaluation:
    """The labelled visits that have features, and the way to tune an SVM on them."""

    def __init__(self, features: Features, design: StudyDesign, svm: Svm, seed: int) -> None:
        rows = {key: row for row, key in enumerate(features.keys)}
        self.design, self.seed = design.labelled(rows), seed
        self.values = features.values[[rows[key] for key in self.design.keys]]
        gammas = svm.gammas or (features.gammas if svm.kernel == "rbf" else None)
        self.tuning = Tuning(svm.kernel, svm.costs, gammas, svm.folds, features.scaling)
        self.splits = self.design.splits()
        self.splits.require_classes()

    def decisions(self, repeats: int) -> np.ndarray:
        return held_out_decisions(self.values, self.splits, self.tuning, repeats, self.seed)

    def scores(self, decisions: np.ndarray) -> pd.DataFrame:
        return score_table(decisions, self.splits.is_positive)

    def by_visit(self, decisions: np.ndarray) -> pd.DataFrame:
        """How often each visit was held out, its mean score then, and its wrong calls."""
        held = ~np.isnan(decisions)
        wrong = held & ((decisions > 0) != self.splits.is_positive)
        table = pd.DataFrame(self.design.keys, columns=["subject", "visit"])
        table["held_out"] = held.sum(axis=0)
        table["mean_score"] = pd.DataFrame(decisions).mean()
        table["misclassified"] = wrong.sum(axis=0)
        return table

    def trained(self) -> TrainedSvm:
        """The SVM tuned and trained on every labelled visit."""
        return train(self.values, self.splits, self.tuning, np.random.default_rng(self.seed))

    def _decide_rest(self, training: np.ndarray) -> np.ndarray:
        """NaN throughout if the training rows hold too few of a class to tune on."""
        if not training.any() or min(self.splits.of(training).class_sizes) < 2:
            return np.full(len(training), np.nan)
        rng = np.random.default_rng(self.seed)
        return split_decisions(self.values, self.splits, training, self.tuning, rng)

    def flowcap_split(self) -> np.ndarray:
        numbers = [int(subject) if subject.isdecimal() else 0 for subject, _ in self.design.keys]
        return self._decide_rest(np.less_equal(numbers, FLOWCAP_TRAINING))

    def leave_one_batch_out(self) -> np.ndarray:
        """Each batch as decided by an SVM that saw none of its subjects."""
        batches = self.design.batches
        decisions = np.full(len(batches), np.nan)
        for batch in np.unique(batches):
            held = batches == batch
            training = ~np.isin(self.splits.subject, self.splits.subject[held])
            decisions[held] = self._decide_rest(training)[held]
        return decisions

    def chance(self, auc: float, repeats: int) -> Chance:
        """The test of the classifier's AUC, with the conditions shuffled within each batch."""

        def decide(
            splits: SubjectSplits, training: np.ndarray, rng: np.random.Generator
        ) -> np.ndarray:
            return split_decisions(self.values, splits, training, self.tuning, rng)

        shuffles = self.design.shuffles()
        return against_chance(auc, decide, self.splits, shuffles, repeats, self.seed)

    def _decided_by(self, decide: Decide, repeats: int) -> np.ndarray:
        halves = self.splits.halves(repeats, self.seed)
        return np.array([decide(self.splits, *half) for half in halves])

    def nuisance_alone(self, nuisance: Nuisance, repeats: int) -> dict[str, object]:
        """How well a nuisance tells the conditions apart by itself, on the same splits."""
        decide, shuffles = by_likeness(nuisance.values), self.design.shuffles(within_batches=False)
        f1, auc = self.scores(self._decided_by(decide, repeats))[["f1", "auc"]].mean()
        chance = against_chance(auc, decide, self.splits, shuffles, repeats, self.seed)
        about = {"differing": nuisance.differing, "changes_scale": nuisance.changes_scale}
        return {"predictor": nuisance.name, "f1": f1, "auc": auc} | asdict(chance) | about

    def other_splits(self, repeats: int, is_aml_release: bool) -> Iterator[dict[str, object]]:
        """A row of metrics for each further check that the cohort allows."""
        checks = {}
        if len(set(self.design.batches)) > 1:
            by_batch = by_likeness(of_batches(self.design).values)
            checks["batch alone"] = self._decided_by(by_batch, repeats)
            checks["leave one batch out"] = self.leave_one_batch_out()[None]
        if is_aml_release:
            checks["FlowCAP-II split"] = self.flowcap_split()[None]
        for split, decisions in checks.items():
            metrics = self.scores(decisions).drop(columns="repeat").mean()
            yield {"split": split, "scored": (~np.isnan(decisions[0])).sum(), **metrics}


def score_method(
    method: str,
    features: Mapping[str, Features],
    design: StudyDesign,
    svm: Svm,
    repeats: int,
    seed: int,
    is_aml_release: bool,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The scores and the other splits of each tube and of all together, then each visit's score."""
    sets = {**features, COMBINED: Features.joined(list(features.values()))}
    scores, others = [], []
    for tube, own in with_progress(sets.items(), f"Hold-outs of {method}, tubes"):
        if tube != COMBINED or len(features) > 1:  # A single tube is also all of them.
            evaluation = Evaluation(own, design, svm, seed)
            decisions = evaluation.decisions(repeats)
            checks = list(evaluation.other_splits(repeats, is_aml_release))
        named = {"method": method, "tube": tube}
        scores.append(pd.DataFrame(named | dict(evaluation.scores(decisions).items())))
        others += [named | check for check in checks]
    other_splits = pd.DataFrame(others, columns=_OTHER_COLUMNS)
    return pd.concat(scores), other_splits, evaluation.by_visit(decisions)
