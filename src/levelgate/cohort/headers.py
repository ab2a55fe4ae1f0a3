"""What the columns of a sample sheet are, going by their headers."""

import re
from dataclasses import dataclass
from typing import Self

from levelgate.errors import InputError, listing, suggestion

Lines = list[tuple[int, list[str]]]  # Each row's line number and cells.


def _with_endings(stems: str, endings: str) -> list[str]:
    """Each stem by itself, and as in "Batch ID"."""
    return [stem + ending for stem in stems.split() for ending in ["", *endings.split()]]


_NUMBERS = "id number no num nr code"
_PEOPLE = (
    "subject individual patient participant donor animal mouse person volunteer rat pig dog monkey"
)
# Each column's accepted headers, best first. They include both spellings of the AML sheet. A
# subject's name is the last resort, since two people may share one.
HEADERS = {
    "file": [
        *_with_endings("file fcsfile", "name"),
        "path",
        *_with_endings("filepath fcs file fcsfile", f"name {_NUMBERS}"),
    ],
    "subject": [
        *["subject", "subjectid", "individual", "patient", "patientid"],
        *_with_endings(_PEOPLE, _NUMBERS),
        *["pid", "ptid", "samplenumber", *_with_endings("sample", _NUMBERS)],
        *_with_endings(f"{_PEOPLE} sample", "name"),
    ],
    "condition": [
        *["condition", "diagnosis", "label", "group"],
        *_with_endings("condition diagnosis label group", f"name {_NUMBERS}"),
    ],
    "tube": ["tube", "tubenumber", "panel", *_with_endings("tube panel", f"{_NUMBERS} name")],
    "batch": _with_endings("batch", f"{_NUMBERS} name"),
    "visit": ["visit", "timepoint", *_with_endings("visit timepoint", f"{_NUMBERS} name")],
    "dataset": _with_endings("dataset", _NUMBERS),
    "exclude": ["exclude", "excluded", "omit"],
}


def header_key(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


def known_columns(cells: list[str]) -> dict[str, str]:
    """For each of our columns that a row names, the key of the header that names it best."""
    keys = {header_key(cell) for cell in cells}
    known = {}
    for name, headers in HEADERS.items():
        if key := next((header for header in headers if header in keys), None):
            known[name] = key
    return known


def _holds_numbers(lines: Lines, column: int) -> bool:
    return any(cell[:1].isdigit() for _, cells in lines for cell in cells[column : column + 1])


@dataclass
class Headers:
    """A column is called by our name for it, if we know it, and otherwise by its header."""

    cells: list[str]
    places: dict[str, int]

    @classmethod
    def find(cls, sheet: object, lines: Lines) -> tuple[int, Self]:
        """Of the rows that name a column of files, the first to name the most columns."""
        known = [known_columns(cells) for _, cells in lines[:100]]
        start = max(range(len(known)), key=lambda at: ("file" in known[at], len(known[at])))
        cells, keys = lines[start][1], [header_key(cell) for cell in lines[start][1]]
        if "file" not in known[start]:
            raise InputError(
                f"{sheet}: has no column called file. Its header is [{listing(cells, 12)[:300]}]."
            )
        if twice := [name for name, key in known[start].items() if keys.count(key) > 1]:
            raise InputError(f"{sheet}: two columns are called {listing(twice)}. Keep one.")
        places = {name: keys.index(key) for name, key in known[start].items()}
        if "dataset" in places and not _holds_numbers(lines[start + 1 :], places["dataset"]):
            del places["dataset"]  # One that says "training" or "test" is the user's own.
        for at, cell in enumerate(cells):
            if cell and at not in places.values():
                places.setdefault(cell.title() if cell in HEADERS else cell, at)
        return start, cls(cells, places)

    @property
    def attributes(self) -> list[str]:
        return [name for name in self.places if name not in HEADERS]

    def header(self, column: str) -> str:
        return self.cells[self.places[column]]

    def called(self, wanted: str) -> str | None:
        """The column that a setting means, whatever the letter case and punctuation."""
        key = header_key(wanted)
        for fits in (
            lambda cell: cell == wanted,
            lambda cell: bool(key) and header_key(cell) == key,
        ):
            found = [at for at, cell in enumerate(self.cells) if fits(cell)]
            if len(found) > 1:
                raise InputError(f"Two columns of the sheet are called '{wanted}'. Rename one.")
            if found:
                return next((name for name, at in self.places.items() if at == found[0]), None)
        return key if key in self.places else None

    def require(self, wanted: str, setting: str) -> str:
        column = self.called(wanted)
        if column in (None, "file", "dataset", "exclude"):
            others = [self.header(name) for name in self.places if name != "file"]
            cure = suggestion(wanted, others) if others else "Add it."
            raise InputError(
                f"The setting `{setting}` names '{wanted}', no column of the sheet. {cure}"
            )
        return str(column)

    def describe(self, control: str | None = None) -> str:
        """How the columns are read, in one line. `control` is the one that marks controls."""
        read = [
            name if self.header(name) == name else f"{name} from '{self.header(name)}'"
            for name in self.places
            if name in HEADERS
        ]
        read += [control] if control else []
        sentences = [f"Sheet: {listing(read)}."]
        if others := [f"'{name}'" for name in self.attributes if name != control]:
            sentences.append(f"Other columns: {listing(others, 12)}.")
        return " ".join(sentences)
