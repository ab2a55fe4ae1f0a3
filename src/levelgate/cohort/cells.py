"""The cells of a sheet's column as numbers, or as yes and no, as people write them."""

import math
import re
from collections.abc import Mapping

from levelgate.cohort.conditions import condition_key, is_baseline
from levelgate.errors import InputError, listing

Cells = Mapping[str, str]  # By file. None is empty.

_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?) ?([a-zµμ%°/ ]*)")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# Each has the words of English, German, French and Spanish spreadsheets.
_NO = {"no", "n", "f", "false", "nein", "falsch", "non", "faux", "falso", "-", "–", "—"}
_YES = {"yes", "y", "t", "true", "ja", "wahr", "oui", "vrai", "si", "sí", "verdadero", "x"}
_KEPT = {"", "na", "n/a", "nan", "#n/a", "none", "keep", "include", "included", "ok"}
_CENSORED = {"censored", "alive", "living", "remission"}
_EVENTS = {"event", "dead", "death", "died", "deceased", "relapse", "relapsed", "progression"}


def _is_digit(key: str, digit: int) -> bool:
    return bool(re.fullmatch(rf"{digit}(?:[.,]0+)?(?:e\+?0+)?", key))


def is_no(cell: str) -> bool:
    """Of a column such as `exclude`, where anything else is a yes, or the reason for one."""
    key = condition_key(cell)
    return key in _NO | _KEPT or _is_digit(key, 0)


def numbers(column: str, cells: Cells) -> dict[str, float] | None:
    """None for a column of names. Numbers may share a unit, as in `10 mg`."""
    parsed = {
        file: _NUMBER.fullmatch(condition_key(cell).replace("−", "-"))
        for file, cell in cells.items()
    }
    found = {file: match for file, match in parsed.items() if match}
    values = {cells[file] for file in found}
    if len(values) <= len(set(cells.values())) / 2 or (len(values) < 5 and len(found) < len(cells)):
        return None
    if len({match[2].rstrip("s") for match in found.values()} - {""}) > 1:
        return None  # As in 1A, 1B, 2A.
    read = {file: float(match[1].replace(",", ".")) for file, match in found.items()}
    odd = [file for file in cells if not math.isfinite(read.get(file, math.nan))]
    with_commas = [file for file, match in found.items() if "," in match[1]]
    if odd:
        each = (f"'{cells[file]}' ({file})" for file in odd)
        raise InputError(
            f"The column '{column}' holds numbers, but also {listing(each, 8)}. Write a number "
            "there, or leave it empty."
        )
    if with_commas and all(_MAYBE_THOUSANDS.fullmatch(found[file][1]) for file in with_commas):
        raise InputError(
            f"In the column '{column}', the comma in '{cells[with_commas[0]]}' could mark decimals "
            "or thousands. Save it with decimal points, and without a mark for thousands."
        )
    return read


def events(column: str, cells: Cells) -> dict[str, float]:
    """1 where the event was seen, and 0 where the time is censored."""

    def meaning(cell: str) -> float | None:
        key = condition_key(cell)
        if key in _YES | _EVENTS or _is_digit(key, 1):
            return 1
        return 0 if key in _NO | _CENSORED or _is_digit(key, 0) or is_baseline(cell) else None

    meanings = {cell: meaning(cell) for cell in cells.values()}
    unknown = [cell for cell, meant in meanings.items() if meant is None]
    if unknown and not (len(meanings) == 2 and 0 in meanings.values() and unknown[0][0].isalpha()):
        raise InputError(
            f"The column '{column}' holds {listing(meanings, 8)}. Write 1 where the event was "
            "seen, and 0 where the time is censored."
        )
    return {file: float(meanings[cell] != 0) for file, cell in cells.items()}
