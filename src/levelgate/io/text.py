"""Text and spreadsheets as people save them, as rows of strings. pandas parses both."""

import csv
import io
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pandas as pd

from levelgate.arrays import MAX_CHANNELS
from levelgate.errors import InputError
from levelgate.io.source import EXCEL_SUFFIXES, Source

MAX_TABLE_BYTES = 2_000_000_000
_MOST_CELLS = 16_384  # Excel's width. It may save as many empty cells on each line.


def decode(raw: bytes) -> str:
    """UTF-8, UTF-16 with its byte-order mark, Windows-1252, or an old Mac's text."""
    if raw.isascii():  # Event tables are large, and nearly always this.
        return raw.decode()
    from ftfy import guess_bytes

    try:
        return guess_bytes(raw)[0].removeprefix("\ufeff")
    except UnicodeError:  # Broken UTF-16.
        return "\0"


@dataclass
class TextTable:
    source: Source
    text: str
    delimiter: str

    def parsed(self, **options: Any) -> pd.DataFrame:
        """Every line is a row, numbered from 0. `options` are those of `pandas.read_csv`."""
        options = {"skipinitialspace": True, "skip_blank_lines": False, "header": None} | options
        try:
            return pd.read_csv(io.StringIO(self.text), sep=self.delimiter, **options)
        except (ValueError, csv.Error) as error:
            raise InputError(
                f"{self.source}: its rows differ in length, or a quote is left open "
                f"({str(error).strip()}). Give every row the header's columns."
            ) from None

    def rows(self, most_lines: int | None = None) -> list[tuple[int, list[str]]]:
        """The rows that hold anything, each with its line number. Cells are stripped."""
        lines = self.text.split("\n", most_lines or -1)[:most_lines]
        width = 1 + max(line.count(self.delimiter) for line in lines)
        if width > _MOST_CELLS:
            raise InputError(
                f"{self.source}: has {width:,} columns; the limit is {MAX_CHANNELS:,}."
            )
        # Only this engine tells an empty cell from an absent one.
        options = {"engine": "python", "dtype": object, "na_filter": False}
        cells = self.parsed(names=range(width), nrows=most_lines, **options).to_numpy().tolist()
        rows = ([cell.strip() for cell in row if cell is not None] for row in cells)
        return [(line, row) for line, row in enumerate(rows, 1) if any(row)]


def read_text_table(source: Source, most_bytes: int = -1) -> TextTable:
    """A CSV or TSV file, or the first visible sheet of a workbook that holds anything."""
    if source.stamp()[0] > MAX_TABLE_BYTES:
        raise InputError(f"{source}: is over {MAX_TABLE_BYTES:,} bytes. Export it as FCS.")
    with source.open() as file:
        if source.suffix in EXCEL_SUFFIXES:
            return TextTable(source, _workbook_as_text(source, file.read()), ",")
        raw = file.read(most_bytes)
    text = decode(raw)
    if "\0" in text:
        raise InputError(f"{source}: is not text. Save it as CSV (UTF-8), xlsx or FCS.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if len(raw) == most_bytes:
        text = text.rpartition("\n")[0] or text  # The last line was cut short.
    sample = "".join(re.findall(r".*\S.*\n?", text[:50_000])[:50])
    return TextTable(source, text, _delimiter(sample))


@lru_cache(maxsize=256)  # This is slow, and a file's start is read several times.
def _delimiter(sample: str) -> str:
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"], method="consistency")
    return (dialect and dialect.delimiter) or ","


def _workbook_as_text(source: Source, raw: bytes) -> str:
    from python_calamine import CalamineError, SheetVisibleEnum

    try:
        book = pd.ExcelFile(io.BytesIO(raw), engine="calamine")
        for about in book.book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                with warnings.catch_warnings(action="ignore"):  # Of pandas's call to calamine.
                    cells = book.parse(about.name, header=None, dtype=object, na_filter=False)
                if cells.size:
                    return cells.to_csv(header=False, index=False, lineterminator="\n")
    except (CalamineError, ValueError) as error:
        raise InputError(f"{source}: is not a workbook ({error}). Save it again.") from None
    return ""
