"""The study design: the outcome, what is compared with what, and what the tests allow for."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from levelgate.errors import listing


@dataclass(frozen=True)
class Column:
    """A column of the sheet as it was read. Files that lack a value are absent from it."""

    name: str
    values: dict[str, str] | dict[str, float]
    is_numeric: bool

    def of(self, files: pd.Series) -> pd.Series:
        return files.map(self.values).astype(float if self.is_numeric else object)

    def describe(self) -> str:
        kind = "a number" if self.is_numeric else f"{len(set(self.values.values()))} categories"
        return f"{self.name} ({kind})"


@dataclass(frozen=True)
class Comparison:
    """One group against one other, or against several together."""

    positive: str
    negatives: list[str]

    @property
    def negative(self) -> str:
        return self.negatives[0] if len(self.negatives) == 1 else f"not {self.positive}"

    @property
    def name(self) -> str:
        return f"{self.positive} vs {self.negative}"


@dataclass(frozen=True)
class StudyDesign:
    subjects: dict[str, str]  # Of each file.
    outcome: Column  # Groups, numbers or times. Without labels it is empty.
    events: Column | None = None  # With times: 1 if the event was seen, 0 if it is censored.
    groups: list[str] = field(default_factory=list)  # The baseline comes first.
    comparisons: list[Comparison] = field(default_factory=list)
    covariates: list[Column] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # Of samples left out, and the like.
    controls: list[str] = field(default_factory=list)  # Files. They have no outcome.

    @property
    def kind(self) -> Literal["groups", "number", "time"]:
        return "time" if self.events else "number" if self.outcome.is_numeric else "groups"

    @property
    def why_no_tests(self) -> str:
        """Empty if there is something to compare."""
        name, values = self.outcome.name, set(self.outcome.values.values())
        if not values:
            return f"no sample has a {name}; fill it in, or set `outcome` to the column to explain"
        if len(values) == 1:
            return f"every labelled sample has the same {name}"
        if self.groups and not self.comparisons:
            return f"no two subjects have the same {name}"
        if self.events and not any(self.events.values.values()):
            return f"the column {self.events.name} shows no event"
        return ""

    def subjects_of(self, group: str) -> set[str]:
        labels = self.outcome.values
        files = self.subjects.keys() - self.controls
        return {self.subjects[file] for file in files if labels.get(file, "") == group}

    def count_subjects(self) -> str:
        """How many there are of each kind."""
        if self.kind == "groups":
            names = [*self.groups, ""]
            counts = {name or "unlabelled": len(self.subjects_of(name)) for name in names}
        else:
            having = {self.subjects[file] for file in self.outcome.values}
            counts = {f"with {self.outcome.name}": len(having)}
            if self.events:
                seen = {self.subjects[file] for file, one in self.events.values.items() if one}
                counts["with the event"] = len(seen & having)
            counts["unlabelled"] = len(self.subjects_of("") - having)
        counts["controls of the batches"] = len({self.subjects[file] for file in self.controls})
        return "; ".join([f"{name}: {n}" for name, n in counts.items() if n][:40])

    def describe(self) -> list[str]:
        """What a run says of its design when it starts."""
        lines = [f"Subjects: {self.count_subjects()}."]
        if self.why_no_tests:
            return [*lines, f"Nothing is compared: {self.why_no_tests}.", *self.notes]
        if self.kind == "groups":
            lines.append(f"Compared: {listing((one.name for one in self.comparisons), 12)}.")
        else:
            kind = f"a time, censored by {self.events.name}" if self.events else "a number"
            lines.append(f"Outcome: {self.outcome.name}, as {kind}.")
        pairs = {(self.subjects[file], value) for file, value in self.outcome.values.items()}
        if paired := (pd.Series([subject for subject, _ in pairs]).value_counts() > 1).sum():
            lines.append(
                f"Paired: {paired} subjects appear under more than one {self.outcome.name}."
            )
        if self.covariates:
            lines.append(f"Adjusted for: {listing(one.describe() for one in self.covariates)}.")
        return [*lines, *self.notes]
