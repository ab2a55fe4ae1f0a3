"""The groups that the classifier tells apart, and the visits that it learns them from."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign
from levelgate.cohort.samples import COMBINED, Key, SampleTable
from levelgate.cohort.shuffling import Shuffles
from levelgate.cohort.strata import by_unit, strata
from levelgate.svm.splits import SMALLEST_CLASS, SubjectSplits

MAX_CLASSES = 8  # An SVM is tuned for every pair, on every split and shuffle.


@dataclass(frozen=True)
class Visit:
    """What gets one score: a subject at one visit."""

    subject: str
    visit: str
    condition: str
    batch: str
    covariates: dict[str, str | float] = field(default_factory=dict)

    @property
    def key(self) -> Key:
        return self.subject, self.visit


@dataclass(frozen=True)
class Classes:
    """Each array has an entry for each visit."""

    visits: list[Visit]
    names: list[str]  # The baseline comes first. Of two classes, the second is the positive one.
    class_of: dict[str, int]  # By condition. Visits with any other are scored, and not trained on.
    outcome: str = "condition"  # The header of the sheet's column.

    @classmethod
    def of(cls, design: StudyDesign, samples: SampleTable, has_positive: bool) -> Self:
        members = [[group] for group in design.groups]
        names = design.groups
        if has_positive and design.comparisons:
            last = design.comparisons[-1]
            members, names = [last.negatives, [last.positive]], [last.negative, last.positive]
        enough = [
            (name, own)
            for name, own in zip(names, members, strict=True)
            if len(set().union(*map(design.subjects_of, own))) >= SMALLEST_CLASS
        ]
        class_of = {group: at for at, (_, own) in enumerate(enough) for group in own}
        names = [name for name, _ in enough]
        return cls(_visits(design, samples), names, class_of, design.outcome.name)

    @property
    def keys(self) -> list[Key]:
        return [visit.key for visit in self.visits]

    @property
    def batches(self) -> np.ndarray:
        return np.array([visit.batch for visit in self.visits])

    @property
    def covariates(self) -> pd.DataFrame:
        return pd.DataFrame([visit.covariates for visit in self.visits])

    @property
    def labels(self) -> np.ndarray:
        """-1 for a visit of no class."""
        return np.array([self.class_of.get(visit.condition, -1) for visit in self.visits], int)

    def labelled(self, among: Container[Key] | None = None) -> Self:
        """The visits that have a class, and are among these."""
        visits = [one for one in self.visits if one.condition in self.class_of]
        return replace(self, visits=[one for one in visits if among is None or one.key in among])

    def splits(self) -> SubjectSplits:
        """Subjects are numbered in their order, so their spelling does not affect a split."""
        numbers: dict[str, int] = {}
        subjects = [numbers.setdefault(visit.subject, len(numbers)) for visit in self.visits]
        return SubjectSplits(self.labels, subjects, len(self.names))

    def strata(self) -> np.ndarray:
        return strata(self.covariates, np.eye(len(self.names))[self.labels])

    def shuffles(self, within_strata: bool = True) -> Shuffles:
        alike = self.strata() if within_strata else np.zeros(len(self.visits), int)
        return Shuffles(self.labels, [visit.subject for visit in self.visits], alike.tolist())

    def _fewest_by_tube(self, samples: SampleTable) -> dict[str, int]:
        """The subjects of the smallest class in each tube and, of several, in all together."""
        present = {tube: {row.key for row in rows} for tube, rows in samples.by_tube.items()}
        if len(present) > 1:
            present[COMBINED] = set.intersection(*present.values())
        fewest = {}
        for tube, keys in present.items():
            own = self.labelled(keys).visits
            pairs = {(one.subject, self.class_of[one.condition]) for one in own}
            sizes = Counter(label for _, label in pairs)
            fewest[tube] = min((sizes[label] for label in range(len(self.names))), default=0)
        return fewest

    def why_absent(self, design: StudyDesign, samples: SampleTable) -> str:
        """Why there can be no classifier. Empty if there can."""
        if design.why_no_tests:
            return design.why_no_tests
        if design.kind != "groups":
            return f"it needs groups, and {design.outcome.name} is a {design.kind}"
        needed = f"it needs {SMALLEST_CLASS} subjects in each group"
        if len(self.names) < 2:
            return f"{needed} ({design.count_subjects()})"
        if len(self.names) > MAX_CLASSES:
            return f"it takes up to {MAX_CLASSES} groups; set `positive` to one"
        short = [tube for tube, n in self._fewest_by_tube(samples).items() if n < SMALLEST_CLASS]
        if short == [COMBINED]:
            return f"{needed} who have every tube"
        return f"{needed}, in tube {short[0]} too" if short else ""

    def small_class_warning(self, samples: SampleTable) -> str:
        smallest = min(self._fewest_by_tube(samples).values())
        return f"Only {smallest} subjects in one class: scores are rough." if smallest < 10 else ""


def _visits(design: StudyDesign, samples: SampleTable) -> list[Visit]:
    files = pd.Series([row.file for row in samples.rows])
    numbers: dict[Key, int] = {}
    units = np.array([numbers.setdefault(row.key, len(numbers)) for row in samples.rows])
    batches = by_unit(pd.DataFrame({"batch": [row.batch for row in samples.rows]}), units).batch
    table = pd.DataFrame({one.name: one.of(files) for one in design.covariates})
    covariates = by_unit(table, units).to_dict("index")
    groups = design.outcome.values if design.kind == "groups" else {}
    conditions = {row.key: str(groups.get(row.file, "")) for row in samples.rows}
    return [
        Visit(*key, conditions[key], batches[at], covariates[at]) for key, at in numbers.items()
    ]
