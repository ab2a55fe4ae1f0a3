"""Control samples: one material that is measured again in each batch."""

from collections import Counter

from levelgate.cohort.cells import is_no, is_yes
from levelgate.cohort.conditions import APART, Records, condition_key, spellings
from levelgate.cohort.headers import Headers, header_key
from levelgate.errors import Problems

CONTROL = " control"  # In a record: the name of its material. No header starts with a space.
_HEADERS = ["control", "controls", "iscontrol", "controlsample", "batchcontrol"]
_YES = {"control", "ctrl", "anchor", "reference", "ref"}
_NO = {"sample", "other"}
_THE_ONE = "control"


def control_column(headers: Headers) -> str | None:
    return next((name for name in headers.attributes if header_key(name) in _HEADERS), None)


def mark_controls(
    sheet: object, records: Records, headers: Headers, outcome: str, problems: Problems
) -> None:
    """A yes makes a row a control, of its subject's material. Any other word names the material.

    A control has no condition, and is kept `APART` from its runs in the other batches.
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
    names = spellings(one[column] for one in named)
    for record in marked:
        record[CONTROL] = names.get(record[column]) or record["subject"]
    if _are_one_material(marked, records, outcome):
        for record in marked:
            record[CONTROL] = _THE_ONE
    for record in marked:
        record["condition"] = record[outcome] = ""
        record[APART] = f" {record['batch']}"


def _is_unmarked(cell: str) -> bool:
    return is_no(cell) or condition_key(cell) in _NO


def _is_marked(cell: str) -> bool:
    return is_yes(cell) or condition_key(cell) in _YES


def _are_one_material(marked: list[dict[str, str]], records: Records, outcome: str) -> bool:
    """Whether each batch has one, under a name of its own, and they are no group of the study."""
    in_batches = Counter((one["tube"], one["batch"]) for one in marked)
    of_materials = Counter((one["tube"], one[CONTROL]) for one in marked)
    others = {condition_key(one[outcome]) for one in records.values() if not one[CONTROL]} - {""}
    may_be_a_group = any(one[outcome] for one in marked) and len(others) == 1
    is_lone = {*in_batches.values(), *of_materials.values()} == {1}
    return is_lone and len({one["batch"] for one in marked}) > 1 and not may_be_a_group
