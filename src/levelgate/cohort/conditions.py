"""The conditions of a sample sheet: one spelling for each, and which cells mean "not known"."""

import re
from collections import defaultdict
from unicodedata import normalize

from levelgate.errors import Problems, listing

Records = dict[int, dict[str, str]]  # Each row's cells by column, under its line number.

_UNLABELLED = {"", "na", "n/a", "nan", "#n/a", "?", "unknown"}
_UNLABELLED |= {"tbd", "tbc", "tba", "pending", "to be determined"}
# These mean "not known" only beside two real conditions: `-` may be the opposite of `+`.
_DASHES = {"-", "–", "—"}


def condition_key(condition: str) -> str:
    """Conditions are the same if they differ only in case, width, spacing or a final stop."""
    return " ".join(normalize("NFKC", condition).casefold().split()).rstrip(".")


def unify_conditions(sheet: object, records: Records, problems: Problems) -> None:
    """Spell each condition one way, and give it to every row of its subject and visit."""
    keys = {condition_key(record["condition"]) for record in records.values()}
    real = keys - _UNLABELLED - _DASHES
    unlabelled = _UNLABELLED | _DASHES if len(real) >= 2 else _UNLABELLED
    if any(key.startswith("+") for key in real):
        unlabelled = unlabelled - {"-"}
    spellings = dict.fromkeys(unlabelled, "")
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


def refuse_typos(sheet: object, records: Records, problems: Problems) -> None:
    """A condition that one subject alone has, one slip away from a commoner one, is a typo."""
    subjects, lines = defaultdict(set), defaultdict(list)
    for line, record in records.items():
        subjects[record["condition"]].add(record["subject"])
        lines[record["condition"]].append(line)
    common = [name for name in subjects if len(subjects[name]) > 1]
    for lone in (name for name in subjects if len(subjects[name]) == 1):
        if meant := [name for name in common if _is_slip(condition_key(lone), condition_key(name))]:
            problems.add(
                f"{sheet}: only line {listing(lines[lone])} has the condition '{lone}'. Did you "
                f"mean '{meant[0]}'? If it is another condition, write its name out in full."
            )


def _is_slip(one: str, other: str) -> bool:
    """One letter added, lost, changed or swapped with the next. Numbers and signs are meant."""
    if max(len(one), len(other)) < 3 or min(len(one), len(other)) < 2:
        return False
    if re.findall(r"\d+|[-+]$", one) != re.findall(r"\d+|[-+]$", other):
        return False
    if one[:-1] == other[:-1] and one[-2] in " _-":  # As in "group A" and "group B".
        return False
    pairs = enumerate(zip(one, other, strict=False))
    at = next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
    one, other = one[at:], other[at:]
    is_swapped = one[:2] == other[:2][::-1] and one[2:] == other[2:]
    return is_swapped or one[1:] in (other, other[1:]) or one == other[1:]
