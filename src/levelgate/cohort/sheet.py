"""The sample sheet: which file is whose, in which tube, and with which condition."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from levelgate.cohort.cells import is_no
from levelgate.cohort.conditions import APART, Records, refuse_typos, spellings, unify_conditions
from levelgate.cohort.controls import CONTROL, mark_controls
from levelgate.cohort.headers import HEADERS, Headers, Lines, known_columns
from levelgate.cohort.samples import COMBINED, SheetRow
from levelgate.errors import InputError, Problems, listing
from levelgate.io.source import Folder, Source
from levelgate.io.text import read_text_table

_DATASET = re.compile(r"0*([1-9][0-9]{0,5})(?:[.,]0+(?:e\+?0+)?)?|n/?a|nan|", re.I)


@dataclass
class Sheet:
    rows: list[SheetRow]
    headers: Headers
    excluded: list[str]  # The files that its column `exclude` leaves out.


def locate_sheet(samples: str, data: str | None) -> tuple[Source, Folder]:
    """The sheet and the folder of its files. A sheet not found as a path is sought in `data`."""
    if Path(samples).is_file():
        return Source(samples), Folder(data or Path(samples).parent)
    if data and Path(samples).name == samples and (found := Folder(data).matching(samples)):
        return found[0], Folder(data)
    also = f", nor in {data}" if data else ""
    raise InputError(
        f"{samples}: no such sample sheet here{also}. Give the path of the sheet's file."
    )


def is_sheet(source: Source) -> bool:
    """Whether a table's first rows name a file or subject column, and a condition column."""
    rows = read_text_table(source, 1 << 16).rows(100)
    named = {name for _, cells in rows for name in known_columns(cells)}
    return "condition" in named and bool(named & {"file", "subject"})


def read_sheet(
    sheet: Source,
    folder: Folder,
    problems: Problems,
    outcome: str = "condition",
    *,
    is_to_predict: bool = False,
    has_model: bool = False,
) -> Sheet:
    """The rows whose files exist. Every fault is added to `problems`.

    Files that differ in their condition, or in the column `outcome`, are never pooled.
    """
    lines = read_text_table(sheet).rows()
    if not lines:
        raise InputError(f"{sheet}: is empty. It needs a column called file.")
    start, headers = Headers.find(sheet, lines)
    if len(lines) == start + 1:
        raise InputError(f"{sheet}: has a header but no rows. List one file on each row.")
    records, excluded = _records(sheet, headers, lines[start + 1 :], problems)
    if excluded and not records:
        problems.add(
            f"{sheet}: its column `exclude` leaves out every row. Empty it where a row stays."
        )
    batches = spellings(record["batch"] for record in records.values())
    for record in records.values():
        record["batch"] = batches[record["batch"]]
    column = headers.called(outcome) or "condition"
    mark_controls(sheet, records, headers, column, has_model or is_to_predict, problems)
    for name in dict.fromkeys(["condition", column]):
        unify_conditions(sheet, records, name, problems)
    if not is_to_predict:
        refuse_typos(sheet, records, column, problems)
    return Sheet(_rows(sheet, folder, records, headers, problems), headers, excluded)


def _records(
    sheet: Source, headers: Headers, lines: Lines, problems: Problems
) -> tuple[Records, list[str]]:
    """The rows that stay, and the files of those that are excluded."""
    records, excluded, width = {}, [], len(headers.cells)
    # R's write.table leaves the column of row names out of the header.
    shift = int(all(len(cells) == width + 1 and cells[-1] for _, cells in lines))
    for line, cells in lines:
        if cells == headers.cells or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(cells[width + shift :]):
            problems.add(f"{sheet}: line {line} has more cells than the header. Quote its text.")
            continue
        cells = [normalize("NFC", cell) for cell in cells[shift:]] + [""] * width
        record = dict.fromkeys(HEADERS, "") | {"tube": "1", APART: "", CONTROL: ""}
        record |= {name: cells[at] for name, at in headers.places.items()}
        dataset = _DATASET.fullmatch(record["dataset"])
        record["dataset"] = (dataset and dataset[1]) or ""
        if "subject" not in headers.places:
            record["subject"] = _sample_name(record)
        if not is_no(record["exclude"]):
            excluded.append(_sample_name(record))
        elif empty := [name for name in ("file", "subject", "tube") if not record[name]]:
            problems.add(f"{sheet}: line {line} has no {' or '.join(empty)}. Fill it in.")
        elif not dataset:
            problems.add(f"{sheet}: line {line}: `dataset` must be a number from 1, or empty.")
        elif record["tube"] == COMBINED:
            problems.add(f"{sheet}: line {line}: '{COMBINED}' means all tubes. Rename the tube.")
        else:
            records[line] = record
    return records, excluded


def _sample_name(record: dict[str, str]) -> str:
    return f"{record['file']}#{record['dataset']}" if record["dataset"] else record["file"]


def _rows(
    sheet: Source, folder: Folder, records: Records, headers: Headers, problems: Problems
) -> list[SheetRow]:
    rows, missing, lines = [], [], defaultdict(list)
    for line, record in records.items():
        with problems.gather():
            if (source := folder.find(record["file"])) is None:
                missing.append(f"{record['file']} (line {line})")
                continue
            if record["dataset"]:
                source = replace(source, dataset=int(record["dataset"]))
            lines[Path(source.path).resolve(), source.member, source.dataset].append(line)
            ours = {name: record[name] for name in ("subject", "condition", "tube", "batch")}
            ours["visit"] = f"{record['visit']}{record[APART]}".strip()
            others = {name: record[name] for name in ("visit", *headers.attributes)}
            ours["control"] = record[CONTROL]
            rows.append(SheetRow(_sample_name(record), **ours, source=source, attributes=others))
    if missing:
        problems.add(
            f"{sheet}: {len(missing)} of its {len(records)} files are not in {folder.path}: "
            f"{listing(missing, 200)}. Fetch them, set `data`, or remove their rows."
        )
    for repeated in (numbers for numbers in lines.values() if len(numbers) > 1):
        problems.add(
            f"{sheet}: {_sample_name(records[repeated[0]])} is listed twice or more, on lines "
            f"{listing(repeated)}. Keep one row."
        )
    return rows
