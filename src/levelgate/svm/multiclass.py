"""Any number of classes, told apart by one SVM for each pair."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from levelgate.svm.log_odds import LogOdds
from levelgate.svm.splits import SubjectSplits
from levelgate.svm.training import TrainedSvm, Tuning, train


@dataclass
class Classifier:
    n_classes: int
    svms: list[TrainedSvm]  # For classes 0 and 1, 0 and 2, and so on. The later one is positive.
    log_odds: LogOdds | None = None  # What the features go through first.

    @classmethod
    def train(
        cls,
        features: np.ndarray,
        splits: SubjectSplits,
        tuning: Tuning | None,
        rng: np.random.Generator,
    ) -> Self:
        if splits.n_classes == 2:  # Features can be large, so they are not copied.
            return cls(2, [train(features, splits, tuning, rng)])
        pairs = (splits.of_pair(*pair) for pair in combinations(range(splits.n_classes), 2))
        return cls(
            splits.n_classes, [train(features[rows], own, tuning, rng) for rows, own in pairs]
        )

    def decisions(self, features: np.ndarray) -> np.ndarray:
        """(SVMs, rows)."""
        values = self.log_odds(features) if self.log_odds else features
        return np.array([svm.decide(values) for svm in self.svms])

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(rows, classes): each class's least decision value against another.

        It is above 0 if the class beats all the others. The call is the class with the highest.
        """
        scores = np.full((len(features), self.n_classes), np.inf)
        pairs = combinations(range(self.n_classes), 2)
        for (negative, positive), decisions in zip(pairs, self.decisions(features), strict=True):
            for label, margins in (positive, decisions), (negative, -decisions):
                least = scores[:, label]
                np.minimum(least, margins, out=least)
        return scores
