"""Who is in a cohort: its subjects, its tubes, and the batches in which its files are read."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath

from natsort import natsorted

from levelgate.errors import InputError, Problems, listing
from levelgate.io.conditions import condition_key
from levelgate.io.sheet import COMBINED, Row
from levelgate.svm.splits import Design

Key = tuple[str, str]  # A subject and a visit.

CALIBRATION_FILES = 24
_BATCH_BYTES = 256_000_000


@dataclass(frozen=True)
class Unit:
    """What gets one score: a subject at one visit."""

    subject: str
    visit: str
    condition: str
    batch: str
    is_positive: bool

    @property
    def key(self) -> Key:
        return self.subject, self.visit


@dataclass(frozen=True)
class Member:
    """A unit's files in one tube, which are pooled."""

    key: Key
    files: list[str]


def design_of(units: Sequence[Unit]) -> Design:
    """Subjects are numbered in the order given, so their spelling does not affect a split."""
    numbers: dict[str, int] = {}
    subjects = [numbers.setdefault(unit.subject, len(numbers)) for unit in units]
    return Design([unit.is_positive for unit in units], subjects)


def slug(tube: str) -> str:
    """A tube's name in paths. A user's text is never part of one unless it is this plain."""
    return tube if re.fullmatch(r"[0-9a-z]{1,10}", tube) else _digest(tube)[:12]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _lot(row: Row) -> str:
    """A file's place in a fixed random order, as bits."""
    digits = _digest(PureWindowsPath(row.file).stem)[:16] + _digest(row.file)[:16]
    return f"{int(digits, 16):0128b}"


class Cohort:
    """The rows of a sheet, in an order that does not depend on the sheet's."""

    def __init__(self, rows: Iterable[Row], positive: str | bool | None = None) -> None:
        rows = sorted(rows, key=lambda row: (row.subject, row.visit, row.tube, row.file))
        self.rows = natsorted(rows, key=lambda row: (row.subject, row.visit, row.tube, row.file))
        self.conditions = natsorted({row.condition for row in rows} - {""})
        self.asked = positive
        # YAML reads a bare yes or no as a truth value.
        words = {True: ["true", "yes"], False: ["false", "no"]}
        meant = words[positive] if isinstance(positive, bool) else [condition_key(positive or "")]
        self.positive = next((one for one in self.conditions if condition_key(one) in meant), "")
        self.by_tube: dict[str, list[Row]] = {
            tube: [] for tube in natsorted(sorted({row.tube for row in rows}))
        }
        for row in self.rows:
            self.by_tube[row.tube].append(row)

    @cached_property
    def units(self) -> list[Unit]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[row.subject, row.visit].append(row)
        return [
            Unit(
                *key,
                condition=rows[0].condition,
                batch=" + ".join(sorted({row.batch for row in rows} - {""})),
                is_positive=bool(self.positive) and rows[0].condition == self.positive,
            )
            for key, rows in groups.items()
        ]

    def members(self, tube: str) -> list[Member]:
        files = defaultdict(list)
        for row in self.by_tube[tube]:
            files[row.subject, row.visit].append(row.file)
        return [Member(key, names) for key, names in files.items()]

    def calibration_rows(self, tube: str) -> list[Row]:
        return sorted(self.by_tube[tube], key=_lot)[:CALIBRATION_FILES]

    def batches(self, tube: str, most: int, size: Callable[[Row], int]) -> dict[str, list[Row]]:
        """Halve the files by their lots until each part is small. A new file changes one part."""
        found, pending = {}, [("", [(_lot(row), row) for row in self.by_tube[tube]])]
        while pending:
            bits, part = pending.pop()
            rows = [row for _, row in part]
            if len(rows) > most or (len(rows) > 1 and sum(map(size, rows)) > _BATCH_BYTES):
                pending += [
                    (bits + bit, [pair for pair in part if pair[0].startswith(bits + bit)])
                    for bit in "10"
                ]
            elif rows:
                found[f"b{int(min(lot for lot, _ in part), 2):032x}"[:25]] = rows
        return found

    def designs(self) -> dict[str, Design]:
        """The labelled units of each tube and, if there are several, of all together."""
        present = {tube: {member.key for member in self.members(tube)} for tube in self.by_tube}
        if len(present) > 1:
            present[COMBINED] = set.intersection(*present.values())
        labelled = [unit for unit in self.units if unit.condition]
        return {
            tube: design_of([unit for unit in labelled if unit.key in keys])
            for tube, keys in present.items()
        }

    def check_classes(self, sheet: object, problems: Problems, count: bool = True) -> None:
        """Each tube, and all tubes together, must have enough subjects of both classes."""
        if not self.positive:
            cause = "is not set" if self.asked is None else f"is '{self.asked}', which nobody has"
            problems.add(
                f"{sheet}: the setting `positive` {cause}. Set it to one of the sheet's "
                f"conditions: {listing(self.conditions) or 'none is filled in'}."
            )
        if not self.positive or not count:
            return
        for tube, design in self.designs().items():
            if tube == COMBINED and not len(design.subject):
                problems.add(f"{sheet}: no labelled subject has every tube. Check the tubes.")
                continue
            try:
                design.require_classes()
            except InputError as error:
                which = "subjects with every tube" if tube == COMBINED else f"tube {tube}"
                problems.add(f"{sheet}, {which}: {error} {self.describe_conditions()}")

    def describe_conditions(self) -> str:
        """How many subjects have each condition."""
        each = [
            f"{name or 'unlabelled'}: {len(subjects)}"
            for name in [*self.conditions, ""]
            if (subjects := {unit.subject for unit in self.units if unit.condition == name})
        ]
        return f"Subjects: {'; '.join(each[:40])}."
