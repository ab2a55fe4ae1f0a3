"""From scores to probabilities, by Platt's logistic curve (1999), for any number of classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass
class Probabilities:
    """They hold for subjects who come from the classes in the training cohort's proportions."""

    slope: float  # Never negative, so scores that say nothing give everyone those proportions.
    offsets: np.ndarray

    @classmethod
    def of(cls, held_out: np.ndarray, labels: np.ndarray) -> Self:
        """`held_out` is (repeats, rows, classes) scores, with NaN where a row was trained on.

        Each label is doubted as Platt doubts it, so that few subjects never give certainty.
        """
        from scipy.optimize import minimize

        n_classes, is_scored = held_out.shape[2], ~np.isnan(held_out[..., 0])
        sizes = np.bincount(labels, minlength=n_classes)
        doubt = 1 / (sizes[:, None] + 2)
        of_class = np.where(np.eye(n_classes), 1 - doubt, doubt / (n_classes - 1))
        scores, targets = held_out[is_scored], of_class[labels[np.nonzero(is_scored)[1]]]

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            probabilities = cls(parameters[0], parameters[1:])(scores)
            errors = (probabilities - targets) / len(scores)
            gradient = np.append(np.sum(errors * scores), errors.sum(axis=0))
            return -np.sum(targets * np.log(probabilities + 1e-300)) / len(scores), gradient

        bounds = [(0, None), *[(None, None)] * n_classes]
        best = minimize(loss, np.append(0, np.log(sizes)), jac=True, bounds=bounds).x
        return cls(float(best[0]), best[1:])

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """(rows, classes), from scores of that shape."""
        logits = self.slope * scores + self.offsets
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)
