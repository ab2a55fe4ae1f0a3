"""Tables of numbers with a header: events, and spillover matrices."""

import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from levelgate.arrays import MAX_CHANNELS
from levelgate.errors import InputError
from levelgate.io.channels import Channel, with_unique_names
from levelgate.io.sample import Header
from levelgate.io.source import Source
from levelgate.io.text import TextTable, read_text_table

_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf|nan?", re.I)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
_HEAD_BYTES, _HEAD_ROWS = 1 << 17, 400
_AML_CSV = ["FS Lin", "SS Log", *(f"FL{n} Log" for n in range(1, 6))]


@dataclass
class _Layout:
    names: list[str]
    first_line: int  # Of the numbers, counting from 1.
    rows: list[list[str]]  # The first few.
    numeric: list[int]  # The columns that hold numbers.


def table_header(source: Source) -> Header:
    layout = _layout(source, read_text_table(source, _HEAD_BYTES))
    # FlowJo heads a column "channel :: marker".
    headings = (layout.names[at].partition("::") for at in layout.numeric)
    channels = [Channel(name.strip(), marker.strip()) for name, _, marker in headings]
    compensated = any(channel.is_compensated for channel in channels)
    if [channel.name for channel in channels] == _AML_CSV and _is_display_scale(layout):
        # The AML release's CSV form is compensated, and transformed but for forward scatter.
        compensated = True
        channels[1:] = [replace(channel, transformed=True) for channel in channels[1:]]
    return Header(
        source,
        with_unique_names(channels),
        is_empty=not layout.rows,
        read_values=partial(_values, source, layout),
        compensated=compensated,
    )


def read_matrix(source: Source) -> pd.DataFrame:
    """A spillover matrix with channel names above, and perhaps beside it, as FlowJo saves one."""
    layout = _layout(source, read_text_table(source))
    columns = [at for at in layout.numeric if layout.names[at]]
    names = [layout.names[at].split("::")[0].strip("# ") for at in columns]
    values = _values(source, replace(layout, numeric=columns))
    if values.shape != (len(names), len(names)):
        raise InputError(
            f"{source}: has {len(values)} rows for {len(names)} channels. A spillover matrix is "
            "square, with the channels' names in its header."
        )
    beside = [row[0].split("::")[0].strip() for row in layout.rows]
    matrix = pd.DataFrame(values, beside if sorted(beside) == sorted(names) else names, names)
    matrix = matrix if matrix.index.has_duplicates else matrix.loc[names]
    return matrix / 100 if np.allclose(np.diag(matrix), 100) else matrix


def _is_display_scale(layout: _Layout) -> bool:
    cells = (row[at].replace(",", ".") for row in layout.rows for at in layout.numeric[1:])
    return not (pd.to_numeric(pd.Series(cells), errors="coerce") > 2).any()


def _layout(source: Source, table: TextTable) -> _Layout:
    lines = table.rows(source, _HEAD_ROWS)
    if not lines:
        raise InputError(f"{source}: is empty. Export it again, or remove its row from the sheet.")
    filled = [sum(map(bool, cells)) for _, cells in lines]
    usual = max(Counter(filled).items(), key=lambda item: item[::-1])[0]
    numbers = [sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) for _, cells in lines]
    most = max(numbers)
    start = next(
        (at for at, n in enumerate(numbers) if 2 * n > most and 2 * filled[at] > usual), len(lines)
    )
    if start == 0:
        raise InputError(f"{source}: its first row holds numbers. Add a row of channel names.")
    # Titles above the header have fewer cells than it; the column of row names may have none.
    full = [at for at in range(start) if filled[at] >= max(usual - 1, 2)]
    names = lines[full[-1] if full else start - 1][1]
    rows = [cells for _, cells in lines[start : max(len(lines) - 1, start + 1)]]
    rows += [cells for _, cells in lines[len(rows) + start :] if len(cells) == len(rows[0])]
    if rows and all(len(cells) == len(names) + 1 and cells[-1] for cells in rows):
        names = ["", *names]
    if len(names) > MAX_CHANNELS:
        raise InputError(f"{source}: has {len(names):,} columns; the limit is {MAX_CHANNELS:,}.")
    rows = [cells + [""] * (len(names) - len(cells)) for cells in rows]
    numeric = [
        at
        for at, name in enumerate(names)
        if any(re.match(r"[-+−(]?[.,]?\d", cells[at]) for cells in rows)
        and (name or at == 0)
        and any(_NUMBER.fullmatch(re.sub(r"[\s'’]", "", cells[at])) for cells in rows)
    ]
    if not rows:
        return _Layout(names, 0, rows, list(range(len(names))))
    return _Layout(names, lines[start][0], rows, numeric)


def _decimal_mark(source: Source, layout: _Layout) -> str:
    cells = [row[at] for row in layout.rows for at in layout.numeric]
    with_comma = [cell for cell in cells if "," in cell]
    if with_comma and all(map(_THOUSANDS.fullmatch, with_comma)):
        raise InputError(
            f"{source}: the comma in '{with_comma[0]}' could mark decimals or thousands. "
            "Save the numbers without thousands separators, or with decimal points."
        )
    return "," if with_comma else "."


def _values(source: Source, layout: _Layout) -> np.ndarray:
    if not layout.rows:
        return np.empty((0, len(layout.numeric)))
    table, decimal = read_text_table(source), _decimal_mark(source, layout)
    body = table.text.split("\n", layout.first_line - 1)[-1].replace("−", "-")
    try:
        frame = pd.read_csv(
            io.StringIO(body),
            sep=table.delimiter,
            decimal="." if table.delimiter == "," else decimal,
            header=None,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        ).dropna(how="all")
    except pd.errors.ParserError as error:
        raise InputError(
            f"{source}: its rows differ in length ({str(error).strip()}, counting from line "
            f"{layout.first_line}). Give every row the header's columns."
        ) from None
    if frame.iloc[:, len(layout.names) :].notna().any(axis=None):
        raise InputError(f"{source}: has more columns than names. Name every column.")
    values = np.empty((len(frame), len(layout.numeric)), order="F")
    for out, at in zip(values.T, layout.numeric, strict=True):
        cells = frame[at] if at in frame else pd.Series(np.nan, frame.index)
        if cells.dtype == object:
            text = cells.dropna().astype(str).str.strip()
            cells = pd.to_numeric(text.str.replace(decimal, "."), errors="coerce")
            if len(bad := text[cells.isna() & (text != "")]):
                raise InputError(
                    f"{source}: line {layout.first_line + bad.index[0]} has '{bad.iloc[0][:40]}' "
                    f"under '{layout.names[at]}', where a plain number belongs. Correct it."
                )
        out[:] = cells.reindex(frame.index)
    return values
