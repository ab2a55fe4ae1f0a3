"""The conditions of a sample sheet: one spelling for each, and which cells mean "not known"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize

from levelgate.errors import Problems, listing

Records = dict[int, dict[str, str]]  # Each row's cells by column, under its line number.

APART = " apart"  # In a record: what is added to its visit. No header starts with a space.
_UNLABELLED = {"", "na", "n/a", "nan", "#n/a", "?", "unknown"}
_UNLABELLED |= {"tbd", "tbc", "tba", "pending", "to be determined"}
_UNLABELLED |= {
    "missing",
    "n.d",
    "n.a",
    "no data",
    "not known",
    "not done",
    "not available",
    "not evaluable",
}
# These mean "not known" only beside two real conditions: `-` may be the opposite of `+`.
_DASHES = {"-", "–", "—"}
_BASELINE = re.compile(
    r"\b(?:ref(?:erence)?|controls?|ctrl|ctl|healthy|hd|hc|normal|wt|wild ?type|mock|sham|naive"
    r"|vehicle|placebo|dmso|pbs|saline|baseline|before|pre|standard|neg(?:ative)?|false|none|no|not"
    r"|non\w*|un(?:stim|treat|infect|vacc|expos)\w*)\b|^-$"
)


def condition_key(condition: str) -> str:
    """Conditions are the same if they differ only in case, width, spacing or a final stop."""
    return " ".join(normalize("NFKC", condition).casefold().split()).rstrip(".")


def is_baseline(condition: str) -> bool:
    """Whether its name says that others are compared with it, as `healthy` or `no relapse` do."""
    return bool(_BASELINE.search(condition_key(condition).replace("_", " ")))


def spellings(cells: Iterable[str]) -> dict[str, str]:
    """For each of a column's cells, the first spelling of its value. Empty if it is not known."""
    keys = {cell: condition_key(cell) for cell in cells}
    real = set(keys.values()) - _UNLABELLED - _DASHES
    unlabelled = _UNLABELLED | _DASHES if len(real) >= 2 else _UNLABELLED
    if any(key.startswith("+") for key in real):
        unlabelled = unlabelled - {"-"}
    first = dict.fromkeys(unlabelled, "")
    return {cell: first.setdefault(key, " ".join(cell.split())) for cell, key in keys.items()}


def unify_conditions(sheet: object, records: Records, column: str, problems: Problems) -> None:
    """Spell each condition one way, and give it to every row of its subject and visit.

    A subject with several conditions at one visit is paired. Each is kept `APART` from the others.
    """
    spelt = spellings(record[column] for record in records.values())
    visits: dict[tuple[str, ...], Records] = defaultdict(dict)
    for line, record in records.items():
        record[column] = spelt[record[column]]
        visits[record["subject"], record["visit"], record[APART]][line] = record
    is_paired = any(
        len({one[column] for one in own.values()} - {""}) > 1 for own in visits.values()
    )
    for (subject, *_), own in visits.items():
        stated = {line: record for line, record in own.items() if record[column]}
        conditions = {record[column] for record in stated.values()}
        # Where subjects are paired, a file without a condition may be the other of its pair.
        told = own if is_paired else stated
        in_tubes = {(record["tube"], record[column]) for record in told.values()}
        if len(in_tubes) > len({tube for tube, _ in in_tubes}):
            for record in stated.values():
                record[APART] += f" {record[column]}"
        elif len(conditions) < 2:
            for record in own.values():
                record[column] = min(conditions, default="")
        else:
            each = (f"'{record[column]}' on line {line}" for line, record in stated.items())
            problems.add(
                f"{sheet}: the {column} of subject '{subject}' differs between its tubes: "
                f"{listing(each, 8)}. Correct one, or tell them apart in a `visit` column."
            )


def refuse_typos(sheet: object, records: Records, column: str, problems: Problems) -> None:
    """A condition that one subject alone has, one slip away from a commoner one, is a typo."""
    subjects, lines = defaultdict(set), defaultdict(list)
    for line, record in records.items():
        subjects[record[column]].add(record["subject"])
        lines[record[column]].append(line)
    common = [name for name in subjects if len(subjects[name]) > 1]
    for lone in (name for name in subjects if len(subjects[name]) == 1):
        if meant := [name for name in common if _is_slip(condition_key(lone), condition_key(name))]:
            problems.add(
                f"{sheet}: only line {listing(lines[lone])} has the {column} '{lone}'. Did you "
                f"mean '{meant[0]}'? If it is another condition, write its name out in full."
            )


def _is_slip(one: str, other: str) -> bool:
    """One letter added, lost, changed or swapped with the next. Numbers and signs are meant."""
    if max(len(one), len(other)) < 3 or min(len(one), len(other)) < 2:
        return False
    if re.findall(r"[-+.,]?\d+|[-+]$", one) != re.findall(r"[-+.,]?\d+|[-+]$", other):
        return False
    if one[:-1] == other[:-1] and one[-2] in " _-":  # As in "group A" and "group B".
        return False
    pairs = enumerate(zip(one, other, strict=False))
    at = next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
    one, other = one[at:], other[at:]
    is_swapped = one[:2] == other[:2][::-1] and one[2:] == other[2:]
    return is_swapped or one[1:] in (other, other[1:]) or one == other[1:]
