"""How every variant of an experiment is fitted and scored: all on the same splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levelgate.cohort.classes import Classes
from levelgate.cohort.matching import with_matched_counts
from levelgate.cohort.tube import Tube
from levelgate.evaluation.holdouts import Evaluation
from levelgate.methods.features import Features
from levelgate.methods.fitting import fit_each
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
        return self.features_of_each(selected, method, [options])[0]

    def features_of_each(
        self, selected: SelectedEvents, method: str, variants: Sequence[Any]
    ) -> list[Features]:
        fits = fit_each(selected, method, variants, self.most_events, self.seed)
        return Features.of_each(selected, fits)

    def f1(self, features: Features) -> np.ndarray:
        evaluation = Evaluation(features, self.classes, self.svm, self.seed)
        return evaluation.scores(evaluation.decisions(self.repeats)).f1.to_numpy()
