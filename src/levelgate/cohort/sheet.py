"""The sample sheet: which file is whose, in which tube, and with which condition."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from levelgate.cohort.conditions import Records, refuse_typos, unify_conditions
from levelgate.cohort.samples import COMBINED, SheetRow
from levelgate.errors import InputError, Problems, listing
from levelgate.io.source import Folder, Source
from levelgate.io.text import read_text_table


def _with_endings(stems: str, endings: str) -> list[str]:
    """Each stem by itself, and as in "Batch ID"."""
    return [stem + ending for stem in stems.split() for ending in ["", *endings.split()]]


_NUMBERS = "id number no num nr code"
_PEOPLE = "subject individual patient participant donor animal mouse"
# Each column's accepted headers, best first. They include both spellings of the AML sheet. A
# subject's name is the last resort, since two people may share one.
_HEADERS = {
    "file": [
        *_with_endings("file fcsfile", "name"),
        "path",
        *_with_endings("filepath fcs file fcsfile", f"name {_NUMBERS}"),
    ],
    "subject": [
        *["subject", "subjectid", "individual", "patient", "patientid", "samplenumber"],
        *_with_endings(f"{_PEOPLE} sample", _NUMBERS),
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
}
_DATASET = re.compile(r"0*([1-9][0-9]{0,5})(?:[.,]0+(?:e\+?0+)?)?|n/?a|nan|", re.I)
_REQUIRED = ("file", "subject", "condition")


def locate_sheet(samples: str, data: str | None) -> tuple[Source, Folder]:
    """The sheet and the folder of its files. A sheet not found as a path is sought in `data`."""
    if Path(samples).is_file():
        return Source(samples), Folder(data or Path(samples).parent)
    if data and Path(samples).name == samples and (found := Folder(data).matching(samples)):
        return found[0], Folder(data)
    also = f", nor in {data}" if data else ""
    raise InputError(f"{samples}: no such sample sheet here{also}. Check the setting `samples`.")


def is_sheet(source: Source) -> bool:
    """Whether a table's first rows name a file or subject column, and a condition column."""
    rows = read_text_table(source, 1 << 16).rows(100)
    named = {name for _, cells in rows for name in _known_columns(cells)}
    return "condition" in named and bool(named & {"file", "subject"})


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


def _known_columns(cells: list[str]) -> dict[str, str]:
    """For each of our columns that a row names, the key of the header that names it best."""
    keys = {_key(cell) for cell in cells}
    known = {}
    for name, headers in _HEADERS.items():
        if key := next((header for header in headers if header in keys), None):
            known[name] = key
    return known


def describe_columns(sheet: Source) -> str:
    """How each of a sheet's columns is read, in one line."""
    rows = read_text_table(sheet).rows()
    start, columns = _header(sheet, rows, _REQUIRED)
    header = rows[start][1]
    read = [
        name if header[at] == name else f"{name} from '{header[at]}'"
        for name, at in columns.items()
    ]
    unused = [f"'{cell}'" for at, cell in enumerate(header) if cell and at not in columns.values()]
    return f"Sheet: {listing(read)}." + (f" Not used: {listing(unused, 12)}." if unused else "")


def read_sheet(
    sheet: Source, folder: Folder, problems: Problems, *, labelled: bool = True
) -> list[SheetRow]:
    """The rows whose files exist. Every fault is added to `problems`."""
    records = _records(sheet, _REQUIRED if labelled else _REQUIRED[:2], problems)
    unify_conditions(sheet, records, problems)
    if labelled:
        refuse_typos(sheet, records, problems)
    rows, missing, lines = [], [], defaultdict(list)
    for line, record in records.items():
        with problems.gather():
            dataset = (found := _DATASET.fullmatch(record.pop("dataset"))) and found[1]
            if (source := folder.find(record["file"])) is None:
                missing.append(f"{record['file']} (line {line})")
                continue
            if dataset:
                source = replace(source, dataset=int(dataset))
                record["file"] += f"#{source.dataset}"
            lines[Path(source.path).resolve(), source.member, source.dataset].append(line)
            rows.append(SheetRow(**record, source=source))
    if missing:
        problems.add(
            f"{sheet}: {len(missing)} of its {len(records)} files are not in {folder.path}: "
            f"{listing(missing, 200)}. Fetch them, set `data`, or remove their rows."
        )
    for repeated in (numbers for numbers in lines.values() if len(numbers) > 1):
        problems.add(
            f"{sheet}: {records[repeated[0]]['file']} is listed twice or more, on lines "
            f"{listing(repeated)}. Keep one row."
        )
    return rows


def _records(sheet: Source, required: tuple[str, ...], problems: Problems) -> Records:
    rows = read_text_table(sheet).rows()
    start, columns = _header(sheet, rows, required)
    header, records = rows[start][1], {}
    # R's write.table leaves the column of row names out of the header.
    shift = int(all(len(cells) == len(header) + 1 and cells[-1] for _, cells in rows[start + 1 :]))
    for line, cells in rows[start + 1 :]:
        if cells == header or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(cells[len(header) + shift :]):
            problems.add(f"{sheet}: line {line} has more cells than the header. Quote its text.")
            continue
        cells = [normalize("NFC", cell) for cell in cells[shift:]] + [""] * len(header)
        record = dict.fromkeys(_HEADERS, "") | {"tube": "1"}
        record |= {name: cells[at] for name, at in columns.items()}
        if empty := [name for name in ("file", "subject", "tube") if not record[name]]:
            problems.add(f"{sheet}: line {line} has no {' or '.join(empty)}. Fill it in.")
        elif not _DATASET.fullmatch(record["dataset"]):
            problems.add(f"{sheet}: line {line}: `dataset` must be a number from 1, or empty.")
        elif record["tube"] == COMBINED:
            problems.add(f"{sheet}: line {line}: '{COMBINED}' means all tubes. Rename the tube.")
        else:
            records[line] = record
    if len(rows) == start + 1:
        raise InputError(f"{sheet}: has a header but no rows. List one file on each row.")
    return records


def _holds_numbers(rows: list[tuple[int, list[str]]], column: int) -> bool:
    return any(cell[:1].isdigit() for _, cells in rows for cell in cells[column : column + 1])


def _header(
    sheet: Source, rows: list[tuple[int, list[str]]], required: tuple[str, ...]
) -> tuple[int, dict[str, int]]:
    """The first row that names the required columns, and where each known column is."""
    lacking = required
    nearest: list[str] = []
    for start, (_, cells) in enumerate(rows[:100]):
        keys, known = [_key(cell) for cell in cells], _known_columns(cells)
        absent = tuple(name for name in required if name not in known)
        if not absent:
            if twice := [name for name, key in known.items() if keys.count(key) > 1]:
                raise InputError(f"{sheet}: two columns are called {listing(twice)}. Keep one.")
            columns = {name: keys.index(key) for name, key in known.items()}
            if "dataset" in columns and not _holds_numbers(rows[start + 1 :], columns["dataset"]):
                del columns["dataset"]  # One that says "training" or "test" is the user's own.
            return start, columns
        if not nearest or len(absent) < len(lacking):
            lacking, nearest = absent, cells
    raise InputError(
        f"{sheet}: has no column called {' or '.join(lacking)}. Its header is "
        f"[{listing(nearest, 12)[:300]}]; it needs {listing(required)}."
    )
