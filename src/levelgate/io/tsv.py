"""The tables that we write. Spreadsheets open them without running anything in them."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

# Read back as text whatever they hold, so that the subjects 001, 1e3 and NA stay what they are,
# and a column of remarks is text even when nobody has one.
_NAMES = ["file", "subject", "visit", "batch", "condition", "tube", "population", "name", "call"]
_REMARKS = ["flags", "note", "warning", "split", "ours", "caveat", "differing"]
_CHANNELS = ["channel", "marker", "reason", "compensation", "transform"]
_TEXT = dict.fromkeys([*_NAMES, *_REMARKS, *_CHANNELS], str)
_FORMULA = r"(?='*[-=+@\t\r])(?![-+]\d+(?:\.\d*)?\Z)"


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell


def _unguard(cell: object) -> object:
    return cell[1:] if isinstance(cell, str) and re.match(f"'{_FORMULA}", cell) else cell


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    text = table.select_dtypes(object)
    table = table.copy()
    table[text.columns] = text.map(_guard)
    table.rename(columns=_guard).to_csv(path, sep="\t", index=False, float_format="%.7g")


def read_table(path: Path) -> pd.DataFrame:
    """A table as `write_table` was given it. A missing number is NaN, missing text is empty."""
    table = pd.read_csv(
        path, sep="\t", dtype=_TEXT, keep_default_na=False, na_values=[""], low_memory=False
    )
    text = table.select_dtypes(object)
    table[text.columns] = text.where(text.notna(), "").map(_unguard)
    return table.rename(columns=_unguard)


def read_tables(paths: Iterable[Path]) -> pd.DataFrame:
    """The tables one below the other. An empty one would turn numbers into text."""
    tables = [read_table(path) for path in paths]
    return pd.concat([table for table in tables if len(table)] or tables[:1])
