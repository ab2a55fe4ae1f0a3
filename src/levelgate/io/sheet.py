"""The sample sheet: which file is whose, in which tube, and with which condition."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from levelgate.errors import InputError, Problems, listing
from levelgate.io.source import Folder, Source
from levelgate.io.text import read_text_table

# Each column's accepted headers, ours first. The others include both spellings of the AML sheet.
_HEADERS = {
    "file": ["file", "filename", "fcsfile", "fcsfilename", "path"],
    "subject": ["subject", "subjectid", "individual", "patient", "patientid", "samplenumber"],
    "condition": ["condition", "diagnosis", "label", "group"],
    "tube": ["tube", "tubenumber", "panel"],
    "batch": ["batch"],
    "visit": ["visit", "timepoint"],
}
_REQUIRED = ("file", "subject", "condition")
_UNLABELLED = {"", "na", "n/a", "nan", "#n/a", "?", "-", "null", "unknown"}
COMBINED = "all"  # The name that outputs give to all tubes together.


@dataclass(frozen=True)
class Row:
    """One sample. An empty condition means that the subject is scored but not trained on."""

    file: str
    subject: str
    condition: str
    tube: str
    batch: str
    visit: str
    source: Source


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
    rows = read_text_table(source, 1 << 16).rows(source, 20)
    keys = {_key(cell) for _, cells in rows for cell in cells}
    return bool(
        keys & {*_HEADERS["file"], *_HEADERS["subject"]} and keys & set(_HEADERS["condition"])
    )


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


def read_sheet(
    sheet: Source, folder: Folder, problems: Problems, *, labelled: bool = True
) -> list[Row]:
    """The rows whose files exist. Every fault is added to `problems`."""
    records = _records(sheet, _REQUIRED if labelled else _REQUIRED[:2], problems)
    _unify_conditions(sheet, records, problems)
    rows, missing, lines = [], [], defaultdict(list)
    for line, record in records.items():
        with problems.gather():
            if (source := folder.find(record["file"])) is None:
                missing.append(f"{record['file']} (line {line})")
            else:
                lines[Path(source.path).resolve(), source.member].append(line)
                rows.append(Row(**record, source=source))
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


def _records(
    sheet: Source, required: tuple[str, ...], problems: Problems
) -> dict[int, dict[str, str]]:
    rows = read_text_table(sheet).rows(sheet)
    start, columns = _header(sheet, [cells for _, cells in rows[:100]], required)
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
        elif record["tube"] == COMBINED:
            problems.add(f"{sheet}: line {line}: '{COMBINED}' means all tubes. Rename the tube.")
        else:
            records[line] = record
    if len(rows) == start + 1:
        raise InputError(f"{sheet}: has a header but no rows. List one file on each row.")
    return records


def _header(
    sheet: Source, rows: list[list[str]], required: tuple[str, ...]
) -> tuple[int, dict[str, int]]:
    """The first row that names the required columns, and where each known column is."""
    lacking = required
    nearest: list[str] = []
    for start, cells in enumerate(rows):
        keys = [_key(cell) for cell in cells]
        chosen = {
            name: next((header for header in headers if header in keys), None)
            for name, headers in _HEADERS.items()
        }
        absent = tuple(name for name in required if not chosen[name])
        if not absent:
            if twice := [name for name, key in chosen.items() if key and keys.count(key) > 1]:
                raise InputError(f"{sheet}: two columns are called {listing(twice)}. Keep one.")
            return start, {name: keys.index(key) for name, key in chosen.items() if key}
        if not nearest or len(absent) < len(lacking):
            lacking, nearest = absent, cells
    raise InputError(
        f"{sheet}: has no column called {' or '.join(lacking)}. Its header is "
        f"[{listing(nearest, 12)[:300]}]; it needs {listing(required)}."
    )


def condition_key(condition: str) -> str:
    """Conditions are the same if they differ only in case, width, spacing or a final stop."""
    return " ".join(normalize("NFKC", condition).casefold().split()).rstrip(".")


def _unify_conditions(
    sheet: Source, records: dict[int, dict[str, str]], problems: Problems
) -> None:
    """Spell each condition one way, and give it to every row of its subject and visit."""
    spellings: dict[str, str] = dict.fromkeys(_UNLABELLED, "")
    stated: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for line, record in records.items():
        spaced = " ".join(record["condition"].split())
        if condition := spellings.setdefault(condition_key(spaced), spaced):
            stated[record["subject"], record["visit"]][condition].append(line)
    for (subject, _), conditions in stated.items():
        if len(conditions) > 1:
            each = [f"'{name}' on line {listing(lines)}" for name, lines in conditions.items()]
            problems.add(
                f"{sheet}: subject '{subject}' has two conditions: {'; '.join(each)}. "
                "Correct one, or tell them apart in a `visit` column."
            )
    for record in records.values():
        record["condition"] = next(iter(stated[record["subject"], record["visit"]]), "")
