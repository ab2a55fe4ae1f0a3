"""The cells of a sheet's column as numbers, or as yes and no, as people write them."""

import math
import re
from collections.abc import Mapping

from levelgate.cohort.conditions import condition_key, is_baseline
from levelgate.errors import InputError, listing

Cells = Mapping[str, str]  # By file. None is empty.

_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?) ?([a-zµμ%°/ ]*)")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# Each has the words of English, German, French and Spanish spreadsheets.
_NO = {"no", "n", "f", "false", "nein", "falsch", "non", "faux", "falso", "-", "–", "—"}
_YES = {"yes", "y", "t", "true", "ja", "wahr", "oui", "vrai", "si", "sí", "verdadero", "x"}
_KEPT = {
    "",
    "na",
    "n/a",
    "nan",
    "#n/a",
    "none",
    "keep",
    "include",
    "included",
    "ok",
    "pass",
    "not excluded",
}
_CENSORED = {
    "censored",
    "alive",
    "living",
    "remission",
    "lost",
    "lost to follow-up",
    "lost to follow up",
}
# Under such a header, a yes may mean that the event was not seen.
_REVERSED = re.compile("censor|alive|living|survived|survivor|free", re.I)
_EVENTS = {"event", "dead", "death", "died", "deceased", "relapse", "relapsed", "progression"}
_EVENTS |= {"not censored", "uncensored"}


def _is_digit(key: str, digit: int) -> bool:
    return bool(re.fullmatch(rf"{digit}(?:[.,]0+)?(?:e\+?0+)?", key))


def is_no(cell: str) -> bool:
    """Of a column such as `exclude`, where anything else is a yes, or the reason for one."""
    key = condition_key(cell)
    return key in _NO | _KEPT or _is_digit(key, 0)


def is_yes(cell: str) -> bool:
    key = condition_key(cell)
    return key in _YES or _is_digit(key, 1)


def numbers(column: str, cells: Cells) -> dict[str, float] | None:
    """None for a column of names. Numbers may share a unit, as in `10 mg`."""
    parsed = {
        file: _NUMBER.fullmatch(condition_key(cell).replace("−", "-"))
        for file, cell in cells.items()
    }
    found = {file: match for file, match in parsed.items() if match}
    values = {cells[file] for file in found}
    units = {re.sub(r"(?<=\w)s$", "", match[2]) for match in found.values()} - {""}
    # A few numbers that recur beside a name, as doses do beside `vehicle`, are names too.
    are_levels = len(found) < len(cells) and len(values) < min(5, len(found) / 2 + 1)
    if len(values) <= len(set(cells.values())) / 2 or are_levels or len(units) > 1:
        return None
    read = {file: float(match[1].replace(",", ".")) for file, match in found.items()}
    odd = [file for file in cells if not math.isfinite(read.get(file, math.nan))]
    if any(read[file] and not match[2] for file, match in found.items()):
        odd += [file for file, match in found.items() if match[2]]
    if odd:
        each = (f"'{cells[file]}' ({file})" for file in odd)
        raise InputError(
            f"The column '{column}' holds plain numbers, but also {listing(each, 8)}. Write a "
            "number there, or leave it empty."
        )
    _refuse_thousands(column, [match[1] for match in found.values()])
    return read


def _refuse_thousands(column: str, written: list[str]) -> None:
    """1,234 is always in doubt. So is 1.234, beside whole numbers of three digits."""
    marked = [one for one in written if "," in one or "." in one]
    if marked and all(map(_MAYBE_THOUSANDS.fullmatch, marked)):
        has_hundreds = any(re.fullmatch(r"\d{3}", one) for one in written)
        if has_hundreds or any("," in one for one in marked):
            raise InputError(
                f"In the column '{column}', the mark in '{marked[0]}' could be for decimals or "
                "thousands. Write the numbers without a mark for thousands, or with four decimals."
            )


def events(column: str, cells: Cells) -> dict[str, float]:
    """1 where the event was seen, and 0 where the time is censored."""

    def meaning(cell: str) -> float | None:
        key = condition_key(cell)
        if key in _EVENTS or is_yes(cell):
            return 1
        return 0 if key in _NO | _CENSORED or _is_digit(key, 0) or is_baseline(cell) else None

    meanings = {cell: meaning(cell) for cell in cells.values()}
    if _REVERSED.search(column) and not {*map(condition_key, meanings)} & (_EVENTS | _CENSORED):
        raise InputError(
            f"Under the header '{column}', a 1 or a yes could mean that the event was not seen. "
            "Give a column called `event`, with 1 where it was seen and 0 where it was not."
        )
    unknown = [cell for cell, meant in meanings.items() if meant is None]
    if unknown and not (len(meanings) == 2 and 0 in meanings.values() and unknown[0][0].isalpha()):
        raise InputError(
            f"The column '{column}' holds {listing(meanings, 8)}. Write 1 where the event was "
            "seen, and 0 where the time is censored."
        )
    return {file: float(meanings[cell] != 0) for file, cell in cells.items()}
