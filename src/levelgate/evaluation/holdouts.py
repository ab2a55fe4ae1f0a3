"""How well features tell the conditions apart: under the thesis's splits, and under others."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from levelgate.cohort.classes import Classes
from levelgate.cohort.samples import COMBINED
from levelgate.evaluation.chance import Chance, Decide, against_chance, by_likeness
from levelgate.evaluation.nuisances import Nuisance, of_batches
from levelgate.methods.features import Features
from levelgate.progress import with_progress
from levelgate.settings.analysis import Svm
from levelgate.svm.holdout import held_out_decisions, score_table, split_decisions
from levelgate.svm.log_odds import LOG_ODDS, LogOdds, in_fewer_columns
from levelgate.svm.multiclass import Classifier
from levelgate.svm.probability import Probabilities
from levelgate.svm.splits import SubjectSplits
from levelgate.svm.training import Tuning

FLOWCAP_TRAINING = 179  # FlowCAP-II gave out the diagnoses of subjects 1 to 179.
_FOLDS, _REPEATS, _PLENTY = 10, 3, 200  # For the probabilities. Plenty of visits need no repeat.
_OTHER_COLUMNS = ["method", "tube", "split", "scored", "tp", "fp", "fn", "tn", "f1", "auc"]


class Evaluation:
    """The labelled visits that have features, and the way to tune an SVM on them."""

    def __init__(self, features: Features, classes: Classes, svm: Svm, seed: int) -> None:
        rows = {key: row for row, key in enumerate(features.keys)}
        self.classes, self.seed = classes.labelled(rows), seed
        own = [rows[key] for key in self.classes.keys]
        self._features = self.values = features.values[own]
        self._log_odds, self.tuning = None, None
        if features.scaling == LOG_ODDS:  # This uses no label, so it is done once for all splits.
            self._log_odds = LogOdds.of(self.values, features.events[own])
            self._features = self._log_odds(self.values)
            self.values = in_fewer_columns(self._features)
        else:
            self.tuning = Tuning(svm.kernel, svm.costs, svm.gammas, svm.folds, features.scaling)
        self.splits = self.classes.splits()
        self.splits.require_classes()

    def decisions(self, repeats: int) -> np.ndarray:
        return held_out_decisions(self.values, self.splits, self.tuning, repeats, self.seed)

    def scores(self, decisions: np.ndarray) -> pd.DataFrame:
        return score_table(decisions, self.splits.labels)

    def by_visit(self, decisions: np.ndarray) -> pd.DataFrame:
        """How often each visit was held out, its wrong calls, and each class's mean score then."""
        held = ~np.isnan(decisions[..., 0])
        wrong = held & (decisions.argmax(axis=2) != self.splits.labels)
        table = pd.DataFrame(self.classes.keys, columns=["subject", "visit"])
        table["held_out"] = held.sum(axis=0)
        table["misclassified"] = wrong.sum(axis=0)
        for at, name in enumerate(self.classes.names):
            table[f"score {name}"] = pd.DataFrame(decisions[..., at]).mean()
        return table

    def trained(self) -> Classifier:
        """Tuned and trained on every labelled visit."""
        rng = np.random.default_rng(self.seed)
        classifier = Classifier.train(self._features, self.splits, self.tuning, rng)
        return replace(classifier, log_odds=self._log_odds)

    def probabilities(self) -> Probabilities:
        """Fitted to the scores of classifiers that saw nearly as many subjects as the final one."""
        rng, held_out = np.random.default_rng(self.seed), []
        for _ in range(_REPEATS if len(self.values) < _PLENTY else 1):
            folds = self.splits.folds(_FOLDS, rng)
            held_out += [self._decide_rest(folds != fold) for fold in np.unique(folds)]
        return Probabilities.of(np.array(held_out), self.splits.labels)

    def _undecided(self) -> np.ndarray:
        return np.full((len(self.values), self.splits.n_classes), np.nan)

    def _decide_rest(self, training: np.ndarray) -> np.ndarray:
        """NaN throughout if the training rows hold too few of a class to tune on."""
        if not training.any() or min(self.splits.of(training).class_sizes) < 2:
            return self._undecided()
        rng = np.random.default_rng(self.seed)
        return split_decisions(self.values, self.splits, training, self.tuning, rng)

    def flowcap_split(self) -> np.ndarray:
        numbers = [int(subject) if subject.isdecimal() else 0 for subject, _ in self.classes.keys]
        return self._decide_rest(np.less_equal(numbers, FLOWCAP_TRAINING))

    def leave_one_batch_out(self) -> np.ndarray:
        """Each batch as decided by an SVM that saw none of its subjects."""
        batches = self.classes.batches
        decisions = self._undecided()
        for batch in np.unique(batches):
            held = batches == batch
            training = ~np.isin(self.splits.subject, self.splits.subject[held])
            decisions[held] = self._decide_rest(training)[held]
        return decisions

    def chance(self, auc: float, repeats: int) -> Chance:
        """The test of the classifier's AUC, with the conditions shuffled among like subjects."""

        def decide(
            splits: SubjectSplits, training: np.ndarray, rng: np.random.Generator
        ) -> np.ndarray:
            return split_decisions(self.values, splits, training, self.tuning, rng)

        shuffles = self.classes.shuffles()
        return against_chance(auc, decide, self.splits, shuffles, repeats, self.seed)

    def _decided_by(self, decide: Decide, repeats: int) -> np.ndarray:
        halves = self.splits.halves(repeats, self.seed)
        return np.array([decide(self.splits, *half) for half in halves])

    def nuisance_alone(self, nuisance: Nuisance, repeats: int) -> dict[str, object]:
        """How well a nuisance tells the conditions apart by itself, on the same splits."""
        decide, shuffles = by_likeness(nuisance.values), self.classes.shuffles(within_strata=False)
        f1, auc = self.scores(self._decided_by(decide, repeats))[["f1", "auc"]].mean()
        chance = against_chance(auc, decide, self.splits, shuffles, repeats, self.seed)
        about = {"differing": nuisance.differing, "changes_scale": nuisance.changes_scale}
        return {"predictor": nuisance.name, "f1": f1, "auc": auc} | asdict(chance) | about

    def other_splits(self, repeats: int, is_aml_release: bool) -> Iterator[dict[str, object]]:
        """A row of metrics for each further check that the cohort allows."""
        checks = {}
        if len(set(self.classes.batches)) > 1:
            by_batch = by_likeness(of_batches(self.classes).values)
            checks["batch alone"] = self._decided_by(by_batch, repeats)
            checks["leave one batch out"] = self.leave_one_batch_out()[None]
        if is_aml_release:
            checks["FlowCAP-II split"] = self.flowcap_split()[None]
        for split, decisions in checks.items():
            metrics = self.scores(decisions).drop(columns="repeat").mean()
            yield {"split": split, "scored": (~np.isnan(decisions[0, :, 0])).sum(), **metrics}


def score_method(
    method: str,
    features: Mapping[str, Features],
    classes: Classes,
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
            evaluation = Evaluation(own, classes, svm, seed)
            decisions = evaluation.decisions(repeats)
            checks = list(evaluation.other_splits(repeats, is_aml_release))
        named = {"method": method, "tube": tube}
        scores.append(pd.DataFrame(named | dict(evaluation.scores(decisions).items())))
        others += [named | check for check in checks]
    other_splits = pd.DataFrame(others, columns=_OTHER_COLUMNS)
    return pd.concat(scores), other_splits, evaluation.by_visit(decisions)
