"""The study design: what is compared with what."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from natsort import natsorted

from levelgate.cohort.conditions import condition_key
from levelgate.cohort.samples import COMBINED, Key, SampleTable
from levelgate.cohort.shuffling import Shuffles
from levelgate.errors import InputError, Problems, listing
from levelgate.svm.splits import SubjectSplits


@dataclass(frozen=True)
class Visit:
    """What gets one score: a subject at one visit."""

    subject: str
    visit: str
    condition: str
    batch: str

    @property
    def key(self) -> Key:
        return self.subject, self.visit


@dataclass(frozen=True)
class StudyDesign:
    """One condition against the rest. Each array has an entry for each visit."""

    visits: list[Visit]
    positive: str  # Empty if the setting names none of the conditions.

    @classmethod
    def of(cls, samples: SampleTable, positive: str | bool | None) -> Self:
        rows_of = defaultdict(list)
        for row in samples.rows:
            rows_of[row.key].append(row)
        visits = [
            Visit(*key, rows[0].condition, " + ".join(sorted({row.batch for row in rows} - {""})))
            for key, rows in rows_of.items()
        ]
        # YAML reads a bare yes or no as a truth value.
        words = {True: ["true", "yes"], False: ["false", "no"]}
        meant = words[positive] if isinstance(positive, bool) else [condition_key(positive or "")]
        named = (one for one in cls(visits, "").conditions if condition_key(one) in meant)
        return cls(visits, next(named, ""))

    @property
    def conditions(self) -> list[str]:
        return natsorted({visit.condition for visit in self.visits} - {""})

    @property
    def negative(self) -> str:
        others = set(self.conditions) - {self.positive}
        return others.pop() if len(others) == 1 else f"not {self.positive}"

    @property
    def keys(self) -> list[Key]:
        return [visit.key for visit in self.visits]

    @property
    def batches(self) -> np.ndarray:
        return np.array([visit.batch for visit in self.visits])

    @property
    def is_positive(self) -> np.ndarray:
        return np.array([visit.condition == self.positive for visit in self.visits], bool)

    def labelled(self, among: Container[Key] | None = None) -> Self:
        """The design of the visits that have a condition, and are among these."""
        visits = [one for one in self.visits if one.condition]
        return replace(self, visits=[one for one in visits if among is None or one.key in among])

    def splits(self) -> SubjectSplits:
        """Subjects are numbered in their order, so their spelling does not affect a split."""
        numbers: dict[str, int] = {}
        subjects = [numbers.setdefault(visit.subject, len(numbers)) for visit in self.visits]
        return SubjectSplits(self.is_positive, subjects)

    def shuffles(self, within_batches: bool = True) -> Shuffles:
        batches = [visit.batch if within_batches else "" for visit in self.visits]
        return Shuffles(self.is_positive, [visit.subject for visit in self.visits], batches)

    def by_tube(self, samples: SampleTable) -> dict[str, Self]:
        """The labelled visits of each tube and, if there are several, of all together."""
        present = {tube: {row.key for row in rows} for tube, rows in samples.by_tube.items()}
        if len(present) > 1:
            present[COMBINED] = set.intersection(*present.values())
        return {tube: self.labelled(keys) for tube, keys in present.items()}

    def check_classes(self, samples: SampleTable, sheet: object, problems: Problems) -> None:
        """Each tube, and all tubes together, must have enough subjects of both classes."""
        for tube, design in self.by_tube(samples).items():
            if tube == COMBINED and not design.visits:
                problems.add(f"{sheet}: no labelled subject has every tube. Check the tubes.")
                continue
            try:
                design.splits().require_classes()
            except InputError as error:
                which = "subjects with every tube" if tube == COMBINED else f"tube {tube}"
                problems.add(f"{sheet}, {which}: {error} {self.describe()}")

    def small_class_warning(self, samples: SampleTable) -> str:
        smallest = min(min(one.splits().class_sizes) for one in self.by_tube(samples).values())
        return f"Only {smallest} subjects in one class: scores are rough." if smallest < 10 else ""

    def describe(self) -> str:
        """How many subjects have each condition."""
        counts = [
            f"{name or 'unlabelled'}: {len(subjects)}"
            for name in [*self.conditions, ""]
            if (subjects := {visit.subject for visit in self.visits if visit.condition == name})
        ]
        return f"Subjects: {'; '.join(counts[:40])}."

    def explain_positive(self, asked: object) -> str:
        cause = "is not set" if asked is None else f"is '{asked}', which nobody has"
        return (
            f"the setting `positive` {cause}. Set it to one of the sheet's conditions: "
            f"{listing(self.conditions) or 'none is filled in'}."
        )
