"""The bytes of an FCS file: its data sets, their keywords, and their stored numbers.

FlowIO's reader is not used. It misreads TEXT with empty values or no closing delimiter, cannot
open a data set without $BEGINDATA, has no 24-bit integers, and masks integers in a Python loop.
"""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import IO, NoReturn

import numpy as np

from levelgate.arrays import MAX_CHANNELS, MAX_EVENTS, blocks
from levelgate.errors import InputError, listing
from levelgate.io.source import Source
from levelgate.io.text import decode

MAX_DATA_SETS = 2_000
MAX_VALUES = 1_000_000_000  # Events times channels: 8 GB once read.
_MAX_TEXT = 50_000_000
_AT_ONCE = 4096  # Rows. They stay in the cache while each of their columns is taken.


def parse_text(raw: bytes) -> dict[str, str]:
    """The keywords of a TEXT segment, in upper case. A doubled delimiter in a value is one."""
    # Latin-1 maps bytes to characters one to one; names are decoded properly where they are used.
    text = raw.decode("latin-1")
    mark = re.escape(text[:1] or "/")
    pairs = re.findall(rf"([^{mark}]++){mark}?((?:[^{mark}]++|{mark}{mark})*+){mark}?", text[1:])
    return {key.strip().upper(): value.replace(text[0] * 2, text[0]) for key, value in pairs}


@dataclass
class DataSet:
    source: Source
    size: int  # Of the whole file.
    base: int  # Where the data set starts. Its offsets count from here.
    text_span: tuple[int, int]
    data_span: tuple[int, int]  # As the HEADER gives it.
    keywords: dict[str, str]

    def refuse(self, cause: str, cure: str = "Export the file again.") -> NoReturn:
        raise InputError(f"{self.source}: {cause}. {cure}")

    def text(self, key: str) -> str:
        value = self.keywords.get(key, "")
        return (value if value.isascii() else decode(value.encode("latin-1"))).strip(" \0\t\r\n")

    def number(self, key: str, default: float | None = None) -> float:
        if not self.text(key) and default is not None:
            return default
        if (value := self.optional_number(key)) is None:
            self.refuse(f"its keyword {key} is '{self.text(key)[:40]}', where a number belongs")
        return value

    def optional_number(self, key: str) -> float | None:
        """None for a keyword that is absent, or holds something like NA or Inf."""
        try:
            value = float(self.text(key))
        except ValueError:
            return None
        return value if 0 <= value < 1e30 else None

    def whole(self, key: str, default: int | None = None) -> int:
        if not (value := float(self.number(key, default))).is_integer():
            self.refuse(f"its keyword {key} is {value}, where a whole number belongs")
        return int(value)

    @cached_property
    def n_channels(self) -> int:
        if not 1 <= (count := self.whole("$PAR")) <= MAX_CHANNELS:
            self.refuse(f"it claims {count:,} channels; 1 to {MAX_CHANNELS:,} can be read")
        return count

    @cached_property
    def formats(self) -> list[tuple[str, int]]:
        """Each channel's NumPy kind and its width in bytes."""
        if self.text("$MODE").upper() not in ("L", ""):
            self.refuse("it holds histograms, not events", "Export it in list mode.")
        formats = []
        for n in range(1, self.n_channels + 1):
            kind = (self.text(f"$P{n}DATATYPE") or self.text("$DATATYPE")).upper()
            if kind not in ("I", "F", "D"):
                self.refuse(f"its $DATATYPE is '{kind}'", "Export it with integers or floats.")
            bits = self.whole(f"$P{n}B")
            if bits not in {"I": range(1, 65), "F": [32], "D": [64]}[kind]:
                self.refuse(f"channel {n} has {bits} bits of type {kind}, which cannot be read")
            # Beckman Coulter's CXP states 10 bits, and stores them in 16.
            formats.append(("u" if kind == "I" else "f", math.ceil(bits / 8)))
        return formats

    @cached_property
    def byte_order(self) -> list[int]:
        """The significance of each byte of a value, in the order in which they are stored."""
        places = self.text("$BYTEORD").replace(" ", "")
        if sorted(places.split(",")) != list("12345678"[: places.count(",") + 1]):
            self.refuse(f"its $BYTEORD is '{places[:40]}', where one such as 1,2,3,4 belongs")
        return [int(place) for place in places.split(",")]

    @property
    def row_width(self) -> int:
        return sum(width for _, width in self.formats)

    @cached_property
    def extent(self) -> tuple[int, int]:
        """Where DATA starts in the file, and its number of events."""
        stated = self.whole("$BEGINDATA", 0), self.whole("$ENDDATA", 0)
        spans = sorted({span for span in (self.data_span, stated) if span[0]})
        width = self.row_width
        implied = max((end - start + 1 for start, end in spans), default=0) // width
        count = self.whole("$TOT", max(implied, 0))
        needed = count * width
        if count == 0 and implied <= 0:
            return self.base, 0
        # Many writers give the end one byte late, and a few leave it out.
        starts = {start for start, end in spans if end - start + 1 - needed in (0, 1) or not end}
        starts = starts or {
            start for start, end in spans if self._is_filling(start + needed, end, width - 1)
        }
        text_start, text_end = self.text_span
        clear = [s for s in starts if s >= text_end or 58 <= s <= text_start - needed]
        inside = [start for start in clear if self.base + start + needed <= self.size]
        if not inside:
            held = [min(end + 1, self.size - self.base) - start for start, end in spans]
            self._refuse_size(count, max([0, *held]))
        if count > MAX_EVENTS or count * self.n_channels > MAX_VALUES:
            limits = f"{MAX_EVENTS:,} events and {MAX_VALUES:,} values"
            self.refuse(f"its {count:,} events are past the limits of {limits}", "Subsample it.")
        if len(inside) > 1:  # A start that leaves stray bytes after TEXT is stale.
            inside = [start for start in inside if self._is_filling(text_end + 1, start - 1)]
        if len(inside) != 1:
            self.refuse(
                f"HEADER and TEXT disagree on where DATA starts (byte {listing(sorted(starts))})"
            )
        return self.base + inside[0], count

    def _refuse_size(self, count: int, held: int) -> NoReturn:
        self.refuse(
            f"$TOT claims {count} events ({count * self.row_width} bytes), but its DATA holds "
            f"{held // self.row_width} ({held} bytes)",
            "The file is cut short or damaged: copy or export it again.",
        )

    def _is_filling(self, first: int, last: int, least: int = 0) -> bool:
        """Whether these bytes are blank, or at most `least` in number."""
        if not 0 <= last - first + 1 <= 1 << 20:
            return False
        with self.source.open() as file:
            raw = _read(file, self.base + first, last - first + 1, self.size)
        return len(raw) <= least or not raw.strip(b"\0 ")

    def _columns(self, count: int) -> list[np.ndarray]:
        with self.source.open() as file:
            raw = _read(file, self.extent[0], count * self.row_width, self.size)
        if len(raw) < count * self.row_width:
            self._refuse_size(count, len(raw))
        rows = np.frombuffer(raw, np.uint8).reshape(count, self.row_width)
        order = self.byte_order
        is_mixed = order not in (sorted(order), sorted(order, reverse=True))
        columns, at = [], 0
        for kind, width in self.formats:
            stored = rows[:, at : at + width]
            is_little = order[:2] == sorted(order[:2])
            if is_mixed and width > 2:
                if width != len(order):
                    self.refuse(f"its $BYTEORD does not say how values of {width} bytes are stored")
                stored, is_little = np.ascontiguousarray(stored[:, np.argsort(order)]), True
            if width not in (1, 2, 4, 8):
                filling = (0, 8 - width) if is_little else (8 - width, 0)
                stored = np.pad(stored, ((0, 0), filling))
            columns.append(stored.view(f"{'<' if is_little else '>'}{kind}{stored.shape[1]}")[:, 0])
            at += width
        return columns

    def stored_values(self, most: int = MAX_EVENTS) -> np.ndarray:
        """(events, channels) as stored. An integer's bits above its range are flags: dropped."""
        count = min(self.extent[1], most)
        columns = self._columns(count)
        for at, column in enumerate(columns):
            if column.dtype.kind == "u" and (top := math.ceil(self.number(f"$P{at + 1}R", 0))) > 1:
                columns[at] = column & ((1 << min((top - 1).bit_length(), 8 * column.itemsize)) - 1)
        values = np.empty((count, len(columns)), order="F")
        with np.errstate(invalid="ignore"):  # A signalling NaN is a NaN like any other.
            for rows, (at, column) in product(blocks(count, _AT_ONCE), enumerate(columns)):
                values[rows, at] = column[rows]
        return values


def _read(file: IO[bytes], start: int, length: int, size: int) -> bytes:
    file.seek(min(start, size))
    return file.read(max(min(length, size - start), 0))


def data_sets(source: Source, wanted: int | None = None) -> list[DataSet]:
    """Every data set of a file, with its keywords but not yet its events.

    If the number of one is given, damage after it only ends the list.
    """
    found: list[DataSet] = []
    size, base = source.stamp()[0], 0
    with source.open() as file:
        while len(found) < MAX_DATA_SETS:
            try:
                found.append(_data_set(source, file, base, size))
                step = found[-1].whole("$NEXTDATA", 0)
            except InputError:
                if wanted and len(found) >= wanted:
                    return found
                raise
            if not step or len(found) > (wanted or MAX_DATA_SETS) + 1:
                return found
            # The standard counts from this data set; some writers count from the file's start.
            is_relative = _read(file, base + step, 3, size) == b"FCS" or step <= base
            base = base + step if is_relative else step
    found[0].refuse(f"it has over {MAX_DATA_SETS:,} data sets", "Export them as separate files.")


def _data_set(source: Source, file: IO[bytes], base: int, size: int) -> DataSet:
    head = _read(file, base, 58, size)
    fields = [head[at : at + 8].strip() or b"0" for at in range(10, 42, 8)]
    if len(head) < 58 or head[:3] != b"FCS" or not all(field.isdigit() for field in fields[:2]):
        if base:
            cause = f"has {size} bytes and no data set at byte {base}, where $NEXTDATA points"
            raise InputError(f"{source}: {cause}. It is cut short: copy or export it again.")
        raise InputError(
            f"{source}: is not an FCS file ({'it is empty' if not size else 'no FCS header'}). "
            "Give an FCS file, or a table named .csv, .tsv or .xlsx."
        )
    start, end, *data = (int(field) if field.isdigit() else 0 for field in fields)
    dataset = DataSet(source, size, base, (start, end), (data[0], data[1]), {})
    if not 58 <= start < end <= min(size - base, start + _MAX_TEXT):
        dataset.refuse(
            f"its TEXT should lie at bytes {base + start} to {base + end} of {size}",
            "The file is cut short or damaged: copy or export it again.",
        )
    raw = _read(file, base + start, end - start + 1, size)
    dataset.keywords = parse_text(raw)
    start, end = dataset.whole("$BEGINSTEXT", 0), dataset.whole("$ENDSTEXT", 0)
    if 0 < start < end < start + _MAX_TEXT:
        supplement = _read(file, base + start, end - start + 1, size)
        if supplement[:1] == raw[:1]:  # Some instruments keep other things there.
            dataset.keywords = parse_text(supplement) | dataset.keywords
    return dataset
