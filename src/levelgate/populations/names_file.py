"""The file in which the analyst names the populations."""

from collections import Counter
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd

from levelgate.errors import InputError, Problems
from levelgate.io.source import Source
from levelgate.io.text import read_text_table
from levelgate.io.tsv import unguarded, write_table
from levelgate.populations.fingerprints import is_fingerprint, tube_code
from levelgate.populations.naming import same_name
from levelgate.populations.tree import ALL_EVENTS

COLUMNS = ["tube", "population", "name", "suggested_name", "parent", "mean_share", "fingerprint"]
_LONGEST = 200  # Characters in a name.
_MOST_BYTES = 20_000_000
_COPY_ANEW = "Edit a copy of a run's tables/population_names.csv, and change only `name`."


@dataclass(frozen=True)
class GivenName:
    fingerprint: str
    name: str  # Empty where she left it as suggested.


def read_names(source: Source) -> list[GivenName]:
    if source.stamp()[0] > _MOST_BYTES:
        raise InputError(f"{source}: is over {_MOST_BYTES:,} bytes. {_COPY_ANEW}")
    (_, header), *lines = read_text_table(source).rows() or [(1, [])]
    header = ["_".join(cell.casefold().split()) for cell in header]
    for column in "name", "fingerprint":
        if header.count(column) != 1:
            raise InputError(f"{source}: needs one column `{column}`. {_COPY_ANEW}")

    problems = Problems()
    rows: dict[str, dict[str, str]] = {}  # By fingerprint.
    for line, cells in lines:
        row = {
            key: " ".join(unguarded(cell).split()) for key, cell in zip(header, cells, strict=False)
        }
        name, found = row.get("name", ""), row.get("fingerprint", "")
        if found or name:  # Else it is a remark.
            with problems.gather():
                _check_row(row, rows.get(found, row), f"{source}, line {line}")
            rows[found] = row
    problems.refuse()

    # A suggested name counts as hers if she has also given it to another population.
    keys = {
        found: (tube_code(found), same_name(row.get("name", ""))) for found, row in rows.items()
    }
    uses = Counter(keys.values())
    return [
        GivenName(
            found,
            ""
            if row.get("name") == row.get("suggested_name") and uses[keys[found]] == 1
            else row.get("name", ""),
        )
        for found, row in rows.items()
    ]


def _check_row(row: dict[str, str], same_population: dict[str, str], where: str) -> None:
    name = row.get("name", "")
    if not is_fingerprint(row.get("fingerprint", "")):
        raise InputError(f"{where}: its fingerprint is missing or changed. {_COPY_ANEW}")
    if same_population.get("name", "") != name:
        raise InputError(f"{where}: an earlier line gives this population another name. Keep one.")
    if len(name) > _LONGEST:
        raise InputError(f"{where}: its name is over {_LONGEST} characters long. Shorten it.")
    if same_name(name) == ALL_EVENTS != row.get("suggested_name"):
        raise InputError(f"{where}: '{name}' is the root of the tree. Choose another name.")


def write_names(table: pd.DataFrame, path: Path) -> None:
    """With a byte-order mark, without which Excel would garble any name that is not ASCII."""
    write_table(table[table.fingerprint != ""][COLUMNS], path, sep=",", encoding="utf-8-sig")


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
