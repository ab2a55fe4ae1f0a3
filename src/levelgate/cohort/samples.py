"""The table of samples: which file is whose, and in which tube."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath

from natsort import natsorted

from levelgate.io.source import Source

Key = tuple[str, str]  # A subject and a visit.

COMBINED = "all"  # The name that outputs give to all tubes together.
CALIBRATION_FILES = 24


@dataclass(frozen=True)
class SheetRow:
    """One sample. `attributes` are its cells in the sheet's other columns, by header.

    A paired subject's `visit` also holds its condition. The sheet's own is among the attributes.
    """

    file: str
    subject: str
    condition: str
    tube: str
    batch: str
    visit: str
    source: Source
    attributes: dict[str, str] = field(default_factory=dict, compare=False)
    control: str = ""  # The name of the material, if it is a control sample.

    def cell(self, column: str) -> str:
        return self.attributes[column] if column in self.attributes else getattr(self, column)

    @property
    def key(self) -> Key:
        return self.subject, self.visit

    @property
    def source_in_batch(self) -> Source:
        return replace(self.source, batch=self.batch)

    @property
    def random_bits(self) -> str:
        """The file's place in a fixed random order, which other files do not affect."""
        names = PureWindowsPath(self.file).stem, self.file
        digits = "".join(hashlib.sha256(name.encode()).hexdigest()[:16] for name in names)
        return f"{int(digits, 16):0128b}"


@dataclass(frozen=True)
class VisitFiles:
    """The files of one subject and visit in one tube, which are pooled. It holds no label."""

    key: Key
    files: list[str]


class SampleTable:
    """The rows of a sheet, in an order that does not depend on the sheet's."""

    def __init__(self, rows: Iterable[SheetRow]) -> None:
        def order(row: SheetRow) -> tuple[str, ...]:
            return row.subject, row.visit, row.tube, row.file

        # Natural order alone would leave `1` and `001` as they came.
        self.rows = natsorted(sorted(rows, key=order), key=order)
        tubes = natsorted(sorted({row.tube for row in self.rows}))
        self.by_tube = {tube: [row for row in self.rows if row.tube == tube] for tube in tubes}

    def cells(self) -> dict[str, dict[str, str]]:
        """Each file's row of the sheet, under our names for the columns that we know."""
        ours = "subject", "visit", "condition", "batch", "tube"
        return {
            row.file: {one: row.cell(one) for one in (*ours, *row.attributes)} for row in self.rows
        }

    def members(self, tube: str) -> list[VisitFiles]:
        files = defaultdict(list)
        for row in self.by_tube[tube]:
            files[row.key].append(row.file)
        return [VisitFiles(key, names) for key, names in files.items()]

    def batches(self, tube: str) -> dict[str, str]:
        return {row.file: row.batch for row in self.by_tube[tube]}

    def compared_batches(self, tube: str) -> dict[str, str]:
        """Of the files that show what batches do: all but the controls. Empty with one batch."""
        rows = [row for row in self.by_tube[tube] if not row.control] or self.by_tube[tube]
        return {row.file: row.batch for row in rows} if len({row.batch for row in rows}) > 1 else {}

    def calibration_rows(self, tube: str) -> list[SheetRow]:
        return sorted(self.by_tube[tube], key=lambda row: row.random_bits)[:CALIBRATION_FILES]
