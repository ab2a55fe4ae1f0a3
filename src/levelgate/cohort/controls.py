"""Control samples: one material that is measured again in each batch."""

import re
from collections import Counter, defaultdict

from levelgate.cohort.cells import is_no, is_yes
from levelgate.cohort.conditions import APART, Records, condition_key, spellings
from levelgate.cohort.headers import Headers, header_key
from levelgate.errors import Problems, listing

Record = dict[str, str]

CONTROL = " control"  # In a record: the name of its material. No header starts with a space.
UNNAMED = "control"  # The material of runs that have no name in common.
_HEADERS = ["control", "controls", "iscontrol", "controlsample", "batchcontrol"]
_YES = {"control", "ctrl", "anchor", "reference", "ref"}
_NO = {"sample", "other"}
_OF_STAINS = re.compile(r"fmo|unstain|isotype|single|comp|bead|blank", re.I)


def control_column(headers: Headers) -> str | None:
    return next((name for name in headers.attributes if header_key(name) in _HEADERS), None)


def mark_controls(
    sheet: object,
    records: Records,
    headers: Headers,
    outcome: str,
    has_model: bool,
    problems: Problems,
) -> None:
    """A yes makes a row a control, of its subject's material. Any other word names the material.

    A control has no condition, and is kept `APART` from its runs in the other batches. With a
    stored model, those batches need not be in the sheet.
    """
    column = control_column(headers)
    if column is None or column == outcome or "batch" not in headers.places:
        return
    marked = [one for one in records.values() if not _is_unmarked(one[column])]
    named = [one for one in marked if not _is_marked(one[column])]
    if named and len(marked) == len(records):
        problems.add(
            f"{sheet}: its column '{column}' holds '{named[0][column]}', and is filled in on every "
            "row. Write yes for the control samples of the batches and leave the rest empty. If "
            "the column means something else, rename it."
        )
        return
    if of_stains := [one[column] for one in named if _OF_STAINS.search(one[column])]:
        problems.add(
            f"{sheet}: its column '{column}' holds '{of_stains[0]}', which cannot align batches. "
            "`exclude` such rows, and mark only fully stained samples that are run in each batch."
        )
    names = spellings(one[column] for one in named)
    for record in marked:
        record[CONTROL] = names.get(record[column]) or record["subject"]
    if not has_model:
        _join_lone_runs(marked, outcome)
        _require_repeats(sheet, marked, outcome, problems)
    _require_marks(sheet, records, problems)
    for record in marked:
        record["condition"] = record[outcome] = ""
        record[APART] = f" {record['batch']}"


def _is_unmarked(cell: str) -> bool:
    return is_no(cell) or condition_key(cell) in _NO


def _is_marked(cell: str) -> bool:
    return is_yes(cell) or condition_key(cell) in _YES


def _join_lone_runs(marked: list[Record], outcome: str) -> None:
    """One run in each batch, each under its own name and without a condition, is one material."""
    in_batches = Counter((one["tube"], one["batch"]) for one in marked)
    of_materials = Counter((one["tube"], one[CONTROL]) for one in marked)
    is_lone = {*in_batches.values(), *of_materials.values()} == {1}
    if (
        is_lone
        and len({one["batch"] for one in marked}) > 1
        and not any(one[outcome] for one in marked)
    ):
        for record in marked:
            record[CONTROL] = UNNAMED


def _require_repeats(sheet: object, marked: list[Record], outcome: str, problems: Problems) -> None:
    """A study's first batch can have controls too, but then nothing may suggest a group."""
    batches = defaultdict(set)
    for record in marked:
        batches[record[CONTROL]].add(record["batch"])
    is_first_batch = len({one["batch"] for one in marked}) == 1
    lone = [one for one in marked if len(batches[one[CONTROL]]) == 1]
    if lone := [one for one in lone if one[outcome] or not is_first_batch]:
        names = listing(dict.fromkeys(f"'{one[CONTROL]}' ({one['file']})" for one in lone), 6)
        problems.add(
            f"{sheet}: marks as controls {names}, each in one batch only. A control is one "
            "material that is run in each batch: give its runs the same subject, and no condition. "
            "If the column marks healthy subjects, rename it."
        )


def _require_marks(sheet: object, records: Records, problems: Problems) -> None:
    """A control's run that lacks its mark would be tested as a subject."""
    runs = {(one["subject"], one["tube"], one["batch"]) for one in records.values() if one[CONTROL]}
    controls = {run[:2] for run in runs}
    for line, one in records.items():
        run = one["subject"], one["tube"], one["batch"]
        if run[:2] in controls and run not in runs:
            problems.add(
                f"{sheet}: '{one['subject']}' is a control in other batches, but not on line "
                f"{line}. Mark it there too, or give that row another subject."
            )
