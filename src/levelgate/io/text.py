"""Text and spreadsheets as people save them, as rows of strings."""

import csv
import io
import re
from dataclasses import dataclass

from bs4.dammit import UnicodeDammit

from levelgate.errors import InputError
from levelgate.io.source import EXCEL_SUFFIXES, Source

MAX_TABLE_BYTES = 2_000_000_000


def decode(raw: bytes) -> str:
    """UTF-8, UTF-16 with its byte-order mark, or Windows-1252."""
    encodings = ["utf-8", "windows-1252", "latin-1"]
    return UnicodeDammit(raw, user_encodings=encodings).unicode_markup or ""


@dataclass
class TextTable:
    text: str
    delimiter: str

    def rows(self, source: Source, most: int | None = None) -> list[tuple[int, list[str]]]:
        """The rows that hold anything, each with its line number. Cells are stripped."""
        reader = csv.reader(io.StringIO(self.text), delimiter=self.delimiter, skipinitialspace=True)
        found: list[tuple[int, list[str]]] = []
        try:
            for row in reader:
                if any(cells := [cell.strip() for cell in row]):
                    found.append((reader.line_num, cells))
                if len(found) == most:
                    break
        except csv.Error as error:
            raise InputError(
                f"{source}: line {reader.line_num} is not part of a table ({error}). "
                "Save the file again as CSV."
            ) from None
        return found


def read_text_table(source: Source, most_bytes: int = -1) -> TextTable:
    """A CSV or TSV file, or the first visible sheet of a workbook that holds anything."""
    if source.stamp()[0] > MAX_TABLE_BYTES:
        raise InputError(f"{source}: is over {MAX_TABLE_BYTES:,} bytes. Export it as FCS.")
    with source.open() as file:
        if source.suffix in EXCEL_SUFFIXES:
            return TextTable(_workbook_as_text(source, file.read()), ",")
        text = decode(file.read(most_bytes))
    if "\0" in text:
        raise InputError(f"{source}: is not text. Save it as CSV (UTF-8), xlsx or FCS.")
    from clevercsv import Detector

    text = text.replace("\r\n", "\n").replace("\r", "\n")
    sample = "".join(re.findall(r".*\S.*\n?", text[:50_000])[:50])
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"], method="consistency")
    return TextTable(text, (dialect and dialect.delimiter) or ",")


def _workbook_as_text(source: Source, raw: bytes) -> str:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = (
            book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(False)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        )
        rows = next(filter(None, sheets), [])
    except CalamineError as error:
        raise InputError(f"{source}: is not a workbook ({error}). Save it again.") from None
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    return out.getvalue()
