"""What an FCS data set means: channels, scales, spillover, and Beckman Coulter's pairs."""

import math
import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from levelgate.arrays import MAX_EVENTS
from levelgate.errors import InputError, listing
from levelgate.io.channels import SPECTRAL_DYE, Channel, detector_of, with_unique_names
from levelgate.io.fcs_segments import DataSet, data_sets
from levelgate.io.markers import is_dye
from levelgate.io.sample import Acquisition, Header
from levelgate.io.source import Source

SATURATED = 1023 / 1024  # Of the range. Real ceilings lie a little below $PnR.
_SPILLOVER_KEYS = ("$SPILLOVER", "SPILLOVER", "$SPILL", "SPILL")
_MASS_CYTOMETER = re.compile(r"cytof(?!l)|helios|dvssciences|hyperion", re.I)
_SPECTRAL_CYTOMETER = re.compile(r"aurora|northern.?lights|id7000", re.I)
_PARAMETER_TYPES = re.compile(  # Of FCS 3.2. Older files have $PnTYPE with other meanings.
    r"(forward|side) scatter|(raw|unmixed) fluorescence|mass|time|index|classification"
    r"|electronic volume"
)
_DFC = re.compile(r"\$DFC(\d+)TO(\d+)")


@dataclass(frozen=True)
class _Amplifier:
    """From a stored value to the linear scale (FCS 3.1, $PnE and $PnG)."""

    stored_range: float
    decades: float
    factor: float

    def linear(self, stored: np.ndarray) -> np.ndarray:
        if self.decades:
            return 10 ** (stored * (self.decades / self.stored_range)) * self.factor
        return stored * self.factor


def separate_data_sets(source: Source) -> list[int]:
    """The numbers of a file's data sets, if they are separate samples, as a plate's wells are."""
    sets = data_sets(source)
    return [] if len(sets) == 1 or _is_beckman_pair(sets) else list(range(1, len(sets) + 1))


def fcs_header(source: Source, dataset: int | None = None) -> Header:
    sets = data_sets(source, dataset)
    paired = _is_beckman_pair(sets)
    if dataset is None and len(sets) == 1 + paired:
        dataset = len(sets)
    if dataset is None or dataset not in range(1, len(sets) + 1):
        each = [
            f"{number} ({one.text('$TOT')} events, {one.text('$PAR')} channels)"
            for number, one in enumerate(sets, 1)
        ]
        raise InputError(
            f"{source}: holds the data sets {listing(each)}. Choose one by `dataset`, which is "
            "both a setting and a column of the sheet."
        )
    chosen = sets[dataset - 1]
    channels, amplifiers = _channels(chosen)
    display = sets[0] if paired and dataset == 2 else None
    if display:
        named = sorted(_named_channels(display), key=lambda channel: channel.is_labelled)
        markers = {one.detector: one.marker for one in named if one.marker}
        channels = [replace(c, marker=c.marker or markers.get(c.detector, "")) for c in channels]
    dfc = [key for key in chosen.keywords if _DFC.fullmatch(key)]
    has_lone_dfc = bool(dfc) and not display and not _own_matrix(chosen)
    if has_lone_dfc and any(chosen.optional_number(key) for key in dfc):
        channels = [replace(channel, compensated=True) for channel in channels]
    return Header(
        source,
        channels,
        is_empty=chosen.extent[1] == 0,
        read_values=partial(_linear_values, chosen, amplifiers),
        read_spillover=partial(_spillover, chosen, channels, display),
        acquisition=_acquisition(chosen, display or chosen),
        declares_transform=_declares_transform(chosen),
        has_lone_dfc=has_lone_dfc,
        time_in_seconds=bool(_time_step(chosen)),
    )


def _declares_transform(data: DataSet) -> bool:
    return data.text("TRANSFORMATION").lower() == "custom"  # As flowCore does.


def _acquisition(data: DataSet, described: DataSet) -> Acquisition:
    """A Beckman Coulter pair states its instrument and voltages in the first data set."""

    def by_detector(data_set: DataSet, letter: str) -> dict[str, tuple[str, float]]:
        numbered = enumerate(_named_channels(data_set), 1)
        keywords = {channel.detector: f"$P{n}{letter}" for n, channel in numbered}
        values = {name: (key, data_set.optional_number(key)) for name, key in keywords.items()}
        return {name: (key, value) for name, (key, value) in values.items() if value}

    instrument = " ".join(described.text(key) for key in ("$CYT", "$CYTSN", "CYTNUM"))
    return Acquisition(
        described.text("$DATE") or described.text("$BEGINDATETIME")[:10],
        instrument.strip(),
        by_detector(described, "V"),
        by_detector(data, "R"),
    )


def _is_beckman_pair(sets: list[DataSet]) -> bool:
    """The same events twice: as displayed (10 bits), then as digitised (linear, more bits)."""
    if len(sets) != 2 or sets[0].text("$TOT") != sets[1].text("$TOT"):
        return False
    try:
        shown, (raw, amplifiers) = _named_channels(sets[0]), _channels(sets[1])
    except InputError:  # The other data set may still be readable by itself.
        return False
    return (
        not any(amplifier.decades for amplifier in amplifiers)
        and (sets[0].optional_number("$P1R") or 0) <= 1024
        and max(amplifier.stored_range for amplifier in amplifiers) > 1024
        and bool({channel.detector for channel in shown} & {channel.detector for channel in raw})
    )


def _named_channels(data: DataSet) -> list[Channel]:
    numbers = range(1, data.n_channels + 1)
    return [Channel(data.text(f"$P{n}N") or f"P{n}", data.text(f"$P{n}S")) for n in numbers]


def _channels(data: DataSet) -> tuple[list[Channel], list[_Amplifier]]:
    named = _named_channels(data)
    # A program may have renamed a mass cytometer's channels after their markers.
    instrument = data.text("$CYT")
    are_masses = _MASS_CYTOMETER.search(instrument) and not any(c.element for c in named)
    # Its raw floats run up to 1,000 only, so dim ones would pass for transformed.
    are_raw_floats = "macsquant" in instrument.lower() and not _declares_transform(data)
    channels, amplifiers = [], []
    for n, (channel, (number_type, _)) in enumerate(zip(named, data.formats, strict=True), 1):
        is_float = number_type == "f"
        amplifier = _amplifier(data, n, is_float=is_float)
        stated_type = data.text(f"$P{n}TYPE").lower().replace("_", " ")
        display = data.text(f"$P{n}D") or data.text(f"P{n}DISPLAY")
        channel = replace(
            channel,
            kind=stated_type if _PARAMETER_TYPES.fullmatch(stated_type) else "",
            feature=data.text(f"$P{n}FEATURE").lower(),
            shown_log=display.lower().startswith("log") or _has_log_scale(data, n),
        )
        if are_masses and not channel.kind:
            channel = replace(channel, kind="mass")
        if _SPECTRAL_CYTOMETER.search(instrument) and is_dye(channel.name) and not channel.kind:
            channel = replace(channel, kind=SPECTRAL_DYE)
        if not is_float or are_raw_floats:
            channel = replace(channel, amplifier="log" if amplifier.decades else "linear")
        # A mass cytometer counts ions; its $PnR is no limit.
        if amplifier.stored_range and not channel.is_metal:
            top, ceiling = amplifier.linear(amplifier.stored_range * np.array([1, SATURATED]))
            channel = replace(channel, top=float(top), ceiling=float(ceiling * (1 - 1e-12)))
        channels.append(channel)
        amplifiers.append(amplifier)
    return with_unique_names(channels), amplifiers


def _has_log_scale(data: DataSet, n: int) -> bool:
    return bool(re.match(r"0*[1-9]", data.text(f"$P{n}E")))


def _time_step(data: DataSet) -> float:
    step = data.optional_number("$TIMESTEP") or 0
    return step if step > 1e-30 else 0


def _amplifier(data: DataSet, n: int, *, is_float: bool) -> _Amplifier:
    # R writes NA or Inf as the range of floats, which need none to be read.
    key = f"$P{n}R"
    stored_range = (data.optional_number(key) or 0) if is_float else data.number(key, 0)
    if detector_of(data.text(f"$P{n}N")) == "time":
        return _Amplifier(stored_range, 0, _time_step(data) or 1)
    if is_float and _has_log_scale(data, n):  # Floats are linear whatever $PnE says.
        return _Amplifier(stored_range, 0, 1)
    given = data.text(f"$P{n}E") or "0,0"
    try:
        decades, offset = map(float, given.split(","))
    except ValueError:
        decades = offset = math.nan
    if not (0 <= decades <= 30 and 0 <= offset < 1e30) or (decades and stored_range < 2):
        data.refuse(f"channel {n} has $P{n}E '{given[:40]}' and range {stored_range:g}: no scale")
    if not decades:
        return _Amplifier(stored_range, 0, 1 / max(data.number(f"$P{n}G", 1) or 1, 1e-30))
    # A log channel has no gain.
    return _Amplifier(stored_range, *((0, 1) if is_float else (decades, offset or 1)))


def _linear_values(
    data: DataSet, amplifiers: list[_Amplifier], most: int = MAX_EVENTS
) -> np.ndarray:
    values = data.stored_values(most)
    with np.errstate(over="ignore"):
        for column, amplifier in zip(values.T, amplifiers, strict=True):
            if amplifier.decades or amplifier.factor != 1:
                column[:] = amplifier.linear(column)
    return values


def _own_matrix(data: DataSet) -> str:
    return next((text for key in _SPILLOVER_KEYS if (text := data.text(key)) not in ("", "0")), "")


def _spillover(
    data: DataSet, channels: list[Channel], display: DataSet | None
) -> pd.DataFrame | None:
    if text := _own_matrix(data):
        return _parse_spillover(data, text, [channel.name for channel in channels])
    if display is None:
        return None
    # $DFCiTOj is the percentage of detector FLi's dye seen in FLj.
    numbered = {
        int(found[1]): channel.name
        for channel in sorted(channels, key=lambda channel: channel.measurement in ("area", ""))
        if (found := re.fullmatch(r"fl(\d{1,3})", channel.detector))
    }
    numbers = sorted(numbered)
    if not numbers or not any(map(_DFC.fullmatch, display.keywords)):
        return None
    percentages = [
        ["100" if i == j else display.text(f"$DFC{i}TO{j}") or "0" for j in numbers]
        for i in numbers
    ]
    return _matrix(data, percentages, [numbered[number] for number in numbers]) / 100


def _parse_spillover(data: DataSet, text: str, known: list[str]) -> pd.DataFrame | None:
    count, *fields = (field.strip() for field in text.rstrip(",").split(","))
    n = int(count) if re.fullmatch(r"[0-9]{1,4}", count) else 0
    if len(fields) == n:  # MACSQuant lists the channels even when it has no matrix.
        return None
    if not n or len(fields) != n * (n + 1):
        cause = f"its spillover keyword has {len(fields)} fields for '{count[:20]}' channels"
        data.refuse(cause, _CURE)
    by_number = {str(number): name for number, name in enumerate(known, 1)}
    by_case = {name.casefold(): name for name in known}
    names = [
        name if name in known else by_case.get(name.casefold()) or by_number.get(name, name)
        for name in fields[:n]
    ]
    return _matrix(data, [fields[n * row : n * (row + 1)] for row in range(1, n + 1)], names)


_CURE = "Give a matrix in `compensation`, or set that to none."


def _matrix(data: DataSet, cells: list[list[str]], names: list[str]) -> pd.DataFrame:
    try:
        return pd.DataFrame(np.array(cells, dtype=float), index=names, columns=names)
    except ValueError as error:
        data.refuse(f"its spillover matrix is not all numbers ({str(error)[:80]})", _CURE)
