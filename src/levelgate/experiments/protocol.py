"""How every variant of an experiment is fitted and scored: all on the same splits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from levelgate.cohort.evaluation import Task
from levelgate.cohort.features import Features, fit
from levelgate.cohort.members import Unit
from levelgate.cohort.selection import Selected
from levelgate.settings.methods import Svm


@dataclass
class Protocol:
    units: list[Unit]
    svm: Svm
    repeats: int
    seed: int
    most_events: int

    def features(self, selected: Selected, method: str, options: dict[str, Any]) -> Features:
        return Features.of(selected, fit(selected, method, options, self.most_events, self.seed))

    def f1(self, features: Features) -> np.ndarray:
        task = Task.of(features, self.units, self.svm, self.seed)
        return task.scores(task.decisions(self.repeats)).f1.to_numpy()
