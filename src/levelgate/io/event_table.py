"""Tables of numbers with a header: events, and spillover matrices."""

import csv
import re
from dataclasses import dataclass, replace
from functools import partial
from statistics import multimode

import numpy as np
import pandas as pd

from levelgate.arrays import MAX_CHANNELS
from levelgate.errors import InputError
from levelgate.io.channels import Channel, with_unique_names
from levelgate.io.sample import Header
from levelgate.io.source import Source
from levelgate.io.text import TextTable, read_text_table

_NUMBER = re.compile(r"[-+−]?(\d[\d.,\s'’]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf|nan?", re.I)
_GROUPED = r"[-+−]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+"  # Thousands, between these marks.
_PERCENT = re.compile(r"(\d)\s?%")
_HEAD_BYTES, _HEAD_ROWS = 1 << 17, 400
_AML_CSV = ["FS Lin", "SS Log", *(f"FL{n} Log" for n in range(1, 6))]


@dataclass
class _Layout:
    names: list[str]
    first_line: int  # Of the numbers, counting from 1.
    rows: list[list[str]]  # The first few.
    numeric: list[int]  # The columns that hold numbers.


def _channel(heading: str) -> Channel:
    """FlowJo writes "channel :: marker", which R turns into dots. OMIQ has three underscores."""
    name, *marker = re.split(r"::|___|(?<=\w)\.{4}(?=\w)", heading, maxsplit=1)
    return Channel(name.strip(), "".join(marker).strip())


def table_header(source: Source) -> Header:
    layout = _layout(read_text_table(source, _HEAD_BYTES))
    channels = [_channel(layout.names[at]) for at in layout.numeric]
    if [channel.name for channel in channels] == _AML_CSV and _is_display_scale(layout):
        # The AML release's CSV form is compensated, and transformed but for forward scatter.
        channels[1:] = [replace(one, transformed=True, compensated=True) for one in channels[1:]]
    read_values = partial(_values, source, layout)
    return Header(source, with_unique_names(channels), not layout.rows, read_values)


def read_matrix(source: Source) -> pd.DataFrame:
    """A spillover matrix with channel names above, and perhaps beside it, as FlowJo saves one."""
    table = read_text_table(source)
    has_percent_signs = bool(_PERCENT.search(table.text))
    table = replace(table, text=_PERCENT.sub(r"\1", table.text))
    layout = _layout(table)
    columns = [at for at in layout.numeric if layout.names[at]]
    names = [_matrix_name(layout.names[at]) for at in columns]
    values = _parsed(table, replace(layout, numeric=columns))
    if not names or values.shape != (len(names), len(names)):
        raise InputError(
            f"{source}: has {len(values)} rows for {len(names)} channels. A spillover matrix is "
            "square, with the channels' names in its header."
        )
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f"{source}: row {row + 1} has no number under '{names[column]}'. "
            "Fill it in, with 0 if nothing spills there."
        )
    sides = ([_matrix_name(cell) for cell in side] for side in zip(*layout.rows, strict=False))
    beside = next((side for side in sides if sorted(side) == sorted(names)), names)
    matrix = pd.DataFrame(values, beside if len(beside) == len(values) else names, names)
    matrix = matrix if matrix.index.has_duplicates else matrix.loc[names]
    matrix = matrix / 100 if has_percent_signs or np.allclose(np.diag(matrix), 100) else matrix
    if not np.allclose(np.diag(matrix), 1, atol=0.5):
        raise InputError(
            f"{source}: its diagonal is not 1 (or 100). Put the rows in the order of the columns."
        )
    return matrix


def _matrix_name(cell: str) -> str:
    return cell.split("::")[0].strip("# ")


def _is_display_scale(layout: _Layout) -> bool:
    cells = (row[at].replace(",", ".") for row in layout.rows for at in layout.numeric[1:])
    return not (pd.to_numeric(pd.Series(cells), errors="coerce") > 2).any()


def _layout(table: TextTable) -> _Layout:
    """The numbers start at the first row that is mostly numbers, and the header is above it."""
    source, lines = table.source, table.rows(_HEAD_ROWS)
    if not lines:
        raise InputError(f"{source}: is empty. Export it again, or remove its row from the sheet.")
    rows = [cells for _, cells in lines]
    numbers = [sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) for cells in rows]
    filled = [sum(map(bool, cells)) for cells in rows]
    width, most = max(multimode(filled)), max(numbers)
    sizes = zip(numbers, filled, strict=True)
    is_data = [2 * n > most and 2 * length > width for n, length in sizes]
    start = is_data.index(True) if any(is_data) else len(rows)
    if start == 0:
        raise InputError(f"{source}: its first row holds numbers. Add a row of channel names.")
    # A title above the header, or a row of units below it, has no more different cells than it.
    variety = [min(len(set(cells) - {""}), max(width - 1, 2)) for cells in rows[:start]]
    header = variety.index(max(variety)) if width > 1 else start - 1
    start = next((at for at in range(header + 1, start) if numbers[at]), start)
    names, rows = rows[header], rows[start:]
    if rows and all(len(cells) == len(names) + 1 and cells[-1] for cells in rows):
        names = ["", *names]  # R leaves its row names without a heading.
    if len(names) > MAX_CHANNELS:
        raise InputError(f"{source}: has {len(names):,} columns; the limit is {MAX_CHANNELS:,}.")
    if not rows:
        return _Layout(names, 0, rows, list(range(len(names))))
    rows = [cells + [""] * (len(names) - len(cells)) for cells in rows]
    named = [at for at, name in enumerate(names) if name or at == 0]
    numeric = [at for at in named if any(_NUMBER.fullmatch(cells[at]) for cells in rows)]
    return _Layout(names, lines[start][0], rows, numeric)


def _decimal_mark(source: Source, layout: _Layout) -> str:
    cells = [row[at] for row in layout.rows for at in layout.numeric]
    if "," not in "".join(cells):
        return "."
    grouped = [cell for cell in cells if re.fullmatch(_GROUPED.format(marks=","), cell)]
    others = "\n".join(set(cells) - set(grouped))
    last_marks = set(re.findall(r"[.,](?=[^.,\n]*$)", others, re.MULTILINE))
    if grouped and not last_marks:
        raise InputError(
            f"{source}: the comma in '{grouped[0]}' could mark decimals or thousands. "
            "Save the numbers without thousands separators, or with decimal points."
        )
    return "," if "," in last_marks else "."


def _numbers(text: pd.Series, decimal: str) -> pd.Series:
    """NaN for a cell that is no number with this decimal mark."""
    other = "." if decimal == "," else ","
    marks = rf"{other}\s'’"
    is_grouped = text.str.fullmatch(_GROUPED.format(marks=marks) + rf"(?:[{decimal}]\d*)?")
    text = text.mask(is_grouped, text.str.replace(f"[{marks}]", "", regex=True))
    plain = text.mask(text.str.contains(other, regex=False), "?").str.replace(decimal, ".")
    return pd.to_numeric(plain, errors="coerce")


def _values(source: Source, layout: _Layout, most: int | None = None) -> np.ndarray:
    if most is None:
        _require_whole_last_line(table := read_text_table(source))
        return _parsed(table, layout)
    # No cell takes 80 bytes, so these hold at least `most` rows.
    table = read_text_table(source, _HEAD_BYTES + 80 * most * len(layout.names))
    lines = table.text.split("\n", layout.first_line + most)[: layout.first_line + most]
    return _parsed(replace(table, text="\n".join(lines)), layout)[:most]


def _require_whole_last_line(table: TextTable) -> None:
    lines = table.text[-_HEAD_BYTES:].split("\n")[-2:]
    before, last = (next(csv.reader([lines[at]], delimiter=table.delimiter), []) for at in (0, -1))
    if len(last) < len(before) and re.search(r"\d", lines[-1]):
        raise InputError(f"{table.source}: ends within a row. Copy or export it again.")


def _parsed(table: TextTable, layout: _Layout) -> np.ndarray:
    if not layout.rows:
        return np.empty((0, len(layout.numeric)))
    source = table.source
    decimal = _decimal_mark(source, layout)
    # Where commas also part the cells, the numbers are quoted, and `_numbers` reads them.
    options = {"dtype": str} if decimal == table.delimiter else {"decimal": decimal}
    table = replace(table, text=table.text.replace("−", "-"))
    frame = table.parsed(skiprows=layout.first_line - 1, low_memory=False, **options)
    frame = frame.dropna(how="all")
    if frame.iloc[:, len(layout.names) :].notna().any(axis=None):
        raise InputError(f"{source}: has more columns than names. Name every column.")
    values = np.empty((len(frame), len(layout.numeric)), order="F")
    for out, at in zip(values.T, layout.numeric, strict=True):
        cells = frame[at] if at in frame else pd.Series(np.nan, frame.index)
        if cells.dtype == object:
            text = cells.dropna().astype(str).str.strip()
            cells = _numbers(text, decimal)
            if len(bad := text[cells.isna() & (text != "")]):
                raise InputError(
                    f"{source}: line {layout.first_line + bad.index[0]} has '{bad.iloc[0][:40]}' "
                    f"under '{layout.names[at]}', where a plain number belongs. Correct it."
                )
        out[:] = cells.reindex(frame.index)
    return values
