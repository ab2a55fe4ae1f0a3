"""The file in which the analyst names the populations."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pandas as pd

from levelgate.errors import InputError, Problems, listing
from levelgate.io.source import Source
from levelgate.io.text import read_text_table
from levelgate.io.tsv import unguarded, write_table
from levelgate.populations.fingerprints import is_fingerprint, tube_code
from levelgate.populations.naming import same_name
from levelgate.populations.tree import ALL_EVENTS

_COLUMNS = [
    "tube",
    "population",
    "name",
    "new_parent",
    "suggested_name",
    "parent",
    "share",
    "fingerprint",
]
_LONGEST = 200  # Characters in a name.
_MOST_BYTES = 20_000_000
_COPY_ANEW = "Edit a copy of a run's tables/population_names.csv, and edit `name`."


@dataclass(frozen=True)
class GivenName:
    fingerprint: str
    name: str  # Empty where she left it as suggested.
    new_parent: str = ""
    suggested_name: str = ""
    line: int = 0

    @property
    def key(self) -> tuple[str, str]:
        """What the lines that merge have in common."""
        return tube_code(self.fingerprint), same_name(self.name)


def read_names(source: Source) -> list[GivenName]:
    if source.stamp()[0] > _MOST_BYTES:
        raise InputError(f"{source}: is over {_MOST_BYTES:,} bytes. {_COPY_ANEW}")
    rows = read_text_table(source).rows()
    headers = (["_".join(cell.casefold().split()) for cell in cells] for _, cells in rows)
    # A title may stand above the header.
    at, header = next(((at, one) for at, one in enumerate(headers) if "name" in one), (0, []))
    for column in "name", "fingerprint":
        if header.count(column) != 1:
            raise InputError(f"{source}: needs one column `{column}`. {_COPY_ANEW}")

    problems = Problems()
    given: dict[str, GivenName] = {}  # By fingerprint.
    for line, cells in rows[at + 1 :]:
        row = dict(zip(header, (" ".join(unguarded(cell).split()) for cell in cells), strict=False))
        columns = "fingerprint", "name", "new_parent", "suggested_name"
        one = GivenName(**{column: row.get(column, "") for column in columns}, line=line)
        if one.fingerprint or one.name:  # Else it is a remark.
            with problems.gather():
                _check(one, given.setdefault(one.fingerprint, one), f"{source}, line {line}")
    problems.refuse()

    # A suggested name counts as hers only if she has also given it to another population.
    uses = Counter(one.key for one in given.values())
    return [
        replace(one, name="") if one.name == one.suggested_name and uses[one.key] == 1 else one
        for one in given.values()
    ]


def _check(one: GivenName, first: GivenName, where: str) -> None:
    """`first` is the first line with its fingerprint."""
    if not is_fingerprint(one.fingerprint):
        raise InputError(f"{where}: its fingerprint is missing or changed. {_COPY_ANEW}")
    if (first.name, first.new_parent) != (one.name, one.new_parent):
        raise InputError(f"{where}: line {first.line} has the same population. Keep one.")
    if max(len(one.name), len(one.new_parent)) > _LONGEST:
        raise InputError(f"{where}: a name is over {_LONGEST} characters long. Shorten it.")
    if same_name(one.name) == ALL_EVENTS != one.suggested_name:
        raise InputError(f"{where}: '{one.name}' is the root of the tree. Choose another name.")


def describe_merges(names: list[GivenName]) -> list[str]:
    """For the start of a run, so that she sees a slip of spelling."""
    uses = Counter(one.key for one in names if one.name)
    spelled = {one.key: one.name for one in reversed(names)}
    merges = [f"'{spelled[key]}' ({count})" for key, count in uses.items() if count > 1]
    return [f"Names that merge populations: {listing(merges) or 'none'}."] if names else []


def write_names(table: pd.DataFrame, path: Path) -> None:
    """With a byte-order mark, without which Excel would garble any name that is not ASCII."""
    write_table(table[table.fingerprint != ""][_COLUMNS], path, sep=",", encoding="utf-8-sig")


def edited_files(tables: Path, as_written: Path) -> list[Path]:
    """The names files in this folder that differ from the run's own copy."""
    written = as_written.read_bytes() if as_written.is_file() else None
    found = sorted(tables.glob("population_names*.csv"))
    return [path for path in found if path.is_file() and path.read_bytes() != written]


def free_path(tables: Path, content: bytes) -> Path | None:
    """Where a names file can go without taking the place of another. None if it is there already.

    A run removes only what it wrote, so it must not write even the same bytes over her file.
    """
    endings = (f"_{number}" if number > 1 else "" for number in count(1))
    paths = (tables / f"population_names{ending}.csv" for ending in endings)
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    return None if path.exists() else path
