"""How every variant of an experiment is fitted and scored: all on the same splits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from levelgate.cohort.classes import Classes
from levelgate.cohort.matching import with_matched_counts
from levelgate.cohort.tube import Tube
from levelgate.evaluation.holdouts import Evaluation
from levelgate.methods.features import Features
from levelgate.methods.fitting import fit
from levelgate.methods.selection import SelectedEvents
from levelgate.settings.analysis import Svm


@dataclass
class Protocol:
    classes: Classes
    svm: Svm
    repeats: int
    lof_k: int
    most_events: int
    seed: int

    def matched(self, tube: Tube) -> Tube:
        return with_matched_counts(tube, self.classes, self.lof_k, self.seed)

    def features(self, selected: SelectedEvents, method: str, options: Any) -> Features:
        return Features.of(selected, fit(selected, method, options, self.most_events, self.seed))

    def f1(self, features: Features) -> np.ndarray:
        evaluation = Evaluation(features, self.classes, self.svm, self.seed)
        return evaluation.scores(evaluation.decisions(self.repeats)).f1.to_numpy()
