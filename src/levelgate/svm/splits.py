"""Stratified halves and folds that never divide a subject's rows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from levelgate.arrays import as_count
from levelgate.errors import InputError, listing

SMALLEST_CLASS = 3


class SubjectSplits:
    """The class of each row, and the subject that it belongs to."""

    def __init__(
        self, labels: ArrayLike, subjects: ArrayLike | None = None, n_classes: int = 2
    ) -> None:
        """Classes count from 0. Of two, the second is the positive one."""
        given = np.asarray(labels)
        if given.ndim != 1 or not all(label in range(n_classes) for label in set(given.tolist())):
            raise InputError("is_positive must be a vector of True and False (or 1 and 0).")
        self.labels, self.n_classes = given.astype(int), n_classes
        self.is_positive = self.labels == 1
        subjects = np.arange(len(given)) if subjects is None else np.asarray(subjects)
        if subjects.shape != given.shape:
            raise InputError(f"There are {len(given)} labels but {subjects.size} subjects.")
        names, self.subject = np.unique(subjects, return_inverse=True)
        has_class = np.zeros((len(names), n_classes), bool)
        has_class[self.subject, self.labels] = True
        self.class_sizes = has_class.sum(axis=0).tolist()
        # Subjects with the same classes are a stratum. Of two: negative, both by turns, positive.
        first = has_class.argmax(axis=1)
        self.stratum = first * 2**n_classes + has_class @ 2 ** np.arange(n_classes)

    def of(self, rows: np.ndarray) -> SubjectSplits:
        return SubjectSplits(self.labels[rows], self.subject[rows], self.n_classes)

    def of_pair(self, negative: int, positive: int) -> tuple[np.ndarray, SubjectSplits]:
        """The rows of two classes, and their splits."""
        rows = np.flatnonzero((self.labels == negative) | (self.labels == positive))
        return rows, SubjectSplits(self.labels[rows] == positive, self.subject[rows])

    def require_classes(self, least: int = SMALLEST_CLASS) -> None:
        if min(self.class_sizes) < least:
            sizes = listing(self.class_sizes)
            if self.n_classes == 2:
                sizes = f"{self.class_sizes[1]} positive and {self.class_sizes[0]} negative"
            raise InputError(
                f"There are {sizes} subjects. Each class needs at least {least}: add subjects."
            )

    def _shuffled_strata(self, rng: np.random.Generator) -> list[np.ndarray]:
        kinds = np.unique(self.stratum)
        return [rng.permutation(np.flatnonzero(self.stratum == kind)) for kind in kinds]

    def halves(self, repeats: int, seed: int) -> Iterator[tuple[np.ndarray, np.random.Generator]]:
        """Each repeat's training rows, with its own generator. An odd subject goes to training."""
        for repeat in range(as_count(repeats, "repeats")):
            rng = np.random.default_rng([as_count(seed, "seed", 0), repeat])
            chosen = [members[: (len(members) + 1) // 2] for members in self._shuffled_strata(rng)]
            is_chosen = np.zeros(len(self.stratum), bool)
            is_chosen[np.concatenate(chosen)] = True
            yield is_chosen[self.subject], rng

    def folds(self, most: int, rng: np.random.Generator) -> np.ndarray:
        """Each row's fold. There are no more folds than subjects in the smaller class."""
        dealt = np.argsort(np.concatenate(self._shuffled_strata(rng)))
        return (dealt % min(most, *self.class_sizes))[self.subject].astype(np.int32)
