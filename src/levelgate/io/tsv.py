"""The tables that we write. Spreadsheets open them without running anything in them."""

import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from math import isnan
from pathlib import Path

import numpy as np
import pandas as pd

# Read back as text whatever they hold, so that the subjects 001, 1e3 and NA stay what they are,
# and a column of remarks is text even when nobody has one.
_NAMES = ["file", "subject", "visit", "batch", "condition", "tube", "population", "name", "call"]
_OF_TREE = ["parent", "new_parent", "cut_at", "suggested_name", "phenotype", "fingerprint"]
_REMARKS = ["flags", "note", "warning", "split", "ours", "caveat", "differing", "contrast"]
_REMARKS += ["acquisition_faults", "largest_batch"]
_CHANNELS = [
    "channel",
    "marker",
    "markers",
    "population_gate",
    "reason",
    "compensation",
    "transform",
]
_TEXT = dict.fromkeys([*_NAMES, *_OF_TREE, *_REMARKS, *_CHANNELS], str)
_FORMULA = r"(?='*[-=+@\t\r])(?![-+]\d+(?:\.\d*)?\Z)"


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell


def unguarded[Cell](cell: Cell) -> Cell | str:
    return cell[1:] if isinstance(cell, str) and re.match(f"'{_FORMULA}", cell) else cell


def write_table(
    table: pd.DataFrame,
    path: Path,
    *,
    is_sequel: bool = False,
    sep: str = "\t",
    encoding: str = "utf-8",
) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    cells = table.copy()
    for name, column in table.items():
        if column.dtype == object:
            cells[name] = column.map(_guard)
        elif column.dtype in (np.float32, np.float64):  # Pandas formats them far more slowly.
            cells[name] = ["" if isnan(value) else f"{value:.7g}" for value in column.tolist()]
    place = {"mode": "a", "header": False} if is_sequel else {}
    cells.rename(columns=_guard).to_csv(
        path, sep=sep, encoding=encoding, index=False, float_format="%.7g", **place
    )


def read_table(path: Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """A table as `write_table` was given it. A missing number is NaN, missing text is empty."""
    table = pd.read_csv(
        path,
        sep="\t",
        usecols=columns,
        dtype=_TEXT,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    text = table.select_dtypes(object)
    table[text.columns] = text.where(text.notna(), "").map(unguarded)
    return table.rename(columns=unguarded)


def join_tables(
    parts: Sequence[Path], path: Path, change: Callable[[pd.DataFrame], pd.DataFrame] | None = None
) -> None:
    """Write the tables one below the other, each after `change`, holding one at a time.

    Tubes have their own markers, so the whole can be far larger than the sum of its parts.
    """

    if len(parts) == 1 and not change:
        shutil.copyfile(parts[0], path)
        return

    def tables() -> Iterable[pd.DataFrame]:
        return (change(table) if change else table for table in map(read_table, parts))

    columns = list(dict.fromkeys(name for table in tables() for name in table.columns))
    for place, table in enumerate(tables()):
        write_table(table.reindex(columns=columns), path, is_sequel=place > 0)
