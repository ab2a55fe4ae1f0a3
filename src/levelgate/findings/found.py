"""What a search leaves behind, for the table, the figure and the Gating-ML."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from levelgate.io.archive import load
from levelgate.scales import Transform

_MOST = 10  # Findings, shared among the contrasts.


def most_findings(n_contrasts: int) -> int:
    """Of each contrast."""
    return -(-_MOST // n_contrasts)


@dataclass
class Limits:
    """What a gate keeps of one marker. A lower limit belongs to it, and an upper one does not."""

    channel: int
    marker: str
    word: str  # The marker's short name.
    transform: Transform
    low: float | None  # Before the transform.
    high: float | None

    def __str__(self) -> str:
        if self.low is None:
            return f"{self.word} below {_number(self.high)}"
        if self.high is None:
            return f"{self.word} above {_number(self.low)}"
        return f"{self.word} {_number(self.low)} to {_number(self.high)}"

    @property
    def linear(self) -> np.ndarray:
        ends = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        return np.array(ends)

    @property
    def transformed(self) -> np.ndarray:
        """As the events were compared with them."""
        ends = self.linear
        is_finite = np.isfinite(ends)
        if is_finite.any():
            ends[is_finite] = self.transform(ends[is_finite])
        return ends.astype(np.float32)


def _number(value: float | None) -> str:
    return np.format_float_positional(value or 0.0, trim="-")


@dataclass
class Step:
    """One plot on the way to a gate. It shows what the steps before it have left."""

    axes: list[Limits]  # Two. One that the gate does not use has no limits.
    events: list[np.ndarray]  # At the low end of the outcome, then at the high, drawn alike.


@dataclass
class Trials:
    """The gate that each split's choosing subjects put in a finding's place."""

    merits: np.ndarray
    effects: np.ndarray  # On the other subjects. Above 0 if they agree with its direction.
    is_same: np.ndarray  # Whether it is the finding, or a variant of it.


@dataclass
class Finding:
    population: str  # Empty if its share is of all events.
    of_population: list[Limits]
    own: list[Limits]
    evidence: float
    merit: float  # What orders those of equal p-value: see `shortlist.py`.
    does_rise: bool
    effects: dict[str, float]  # Columns of the table.
    trials: Trials
    counts: np.ndarray  # In each of the tube's files.
    wholes: np.ndarray  # What each is a share of.
    steps: list[Step]

    @property
    def name(self) -> str:
        words = ", ".join(map(str, self.own))
        return f"among {self.population}, {words}" if self.population else words

    @property
    def population_gate(self) -> str:
        return ", ".join(map(str, self.of_population))

    @property
    def shares(self) -> np.ndarray:
        return self.counts / np.where(self.wholes > 0, self.wholes, np.nan)

    @property
    def markers(self) -> list[str]:
        return list(dict.fromkeys(one.marker for one in [*self.own, *self.of_population]))


@dataclass
class Search:
    """Of one tube, under one contrast."""

    tube: str
    files: list[str]
    contrast: str
    sides: list[str]  # What to call the low and the high end of the outcome.
    is_exact: bool
    least_p: float
    by_chance: np.ndarray  # The greatest evidence under each permutation. The first is none.
    findings: list[Finding]


def load_searches(paths: Iterable[Path]) -> list[Search]:
    return [search for path in paths for search in load(path, list[Search])]
