"""Stratified halves and folds that never divide a subject's rows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from levelgate.arrays import as_count
from levelgate.errors import InputError

SMALLEST_CLASS = 3


class SubjectSplits:
    """The class of each row, and the subject that it belongs to."""

    def __init__(self, is_positive: ArrayLike, subjects: ArrayLike | None = None) -> None:
        labels = np.asarray(is_positive)
        if labels.ndim != 1 or not all(label in (0, 1) for label in set(labels.tolist())):
            raise InputError("is_positive must be a vector of True and False (or 1 and 0).")
        self.is_positive = labels.astype(bool)
        subjects = np.arange(len(labels)) if subjects is None else np.asarray(subjects)
        if subjects.shape != labels.shape:
            raise InputError(f"There are {len(labels)} labels but {subjects.size} subjects.")
        self.subject = np.unique(subjects, return_inverse=True)[1]
        share = np.bincount(self.subject, self.is_positive) / np.bincount(self.subject)
        self.stratum = (share > 0).astype(int) + (share == 1)  # Negative, both by turns, positive.
        self.class_sizes = int((share > 0).sum()), int((share < 1).sum())

    def of(self, rows: np.ndarray) -> "SubjectSplits":
        return SubjectSplits(self.is_positive[rows], self.subject[rows])

    def require_classes(self, least: int = SMALLEST_CLASS) -> None:
        if min(self.class_sizes) < least:
            positive, negative = self.class_sizes
            raise InputError(
                f"There are {positive} positive and {negative} negative subjects. "
                f"Each class needs at least {least}: add subjects."
            )

    def _shuffled_strata(self, rng: np.random.Generator) -> list[np.ndarray]:
        return [rng.permutation(np.flatnonzero(self.stratum == kind)) for kind in range(3)]

    def halves(self, repeats: int, seed: int) -> Iterator[tuple[np.ndarray, np.random.Generator]]:
        """Each repeat's training rows, with its own generator. An odd subject goes to training."""
        for repeat in range(as_count(repeats, "repeats")):
            rng = np.random.default_rng([as_count(seed, "seed", 0), repeat])
            chosen = [members[: (len(members) + 1) // 2] for members in self._shuffled_strata(rng)]
            yield np.isin(self.subject, np.concatenate(chosen)), rng

    def folds(self, most: int, rng: np.random.Generator) -> np.ndarray:
        """Each row's fold. There are no more folds than subjects in the smaller class."""
        dealt = np.argsort(np.concatenate(self._shuffled_strata(rng)))
        return (dealt % min(most, *self.class_sizes))[self.subject].astype(np.int32)
