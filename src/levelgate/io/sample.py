"""A sample as read from a file of any kind."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from levelgate.io.channels import Channel
from levelgate.io.source import Source
from levelgate.io.value_scale import LINEAR, value_scales

FIRST_EVENTS = 5_000  # Enough to tell what a column is, and quick to read from every file.


@dataclass(frozen=True)
class Acquisition:
    """When and how a file was measured. These values never reach an output."""

    date: str = ""
    instrument: str = ""
    voltages: dict[str, tuple[str, float]] = field(default_factory=dict)  # Name: keyword, value.
    ranges: dict[str, tuple[str, float]] = field(default_factory=dict)


@dataclass
class Header:
    """What is known of a sample before all of its events are read."""

    source: Source
    channels: list[Channel]
    is_empty: bool
    # (events, channels) on the linear scale: all events, or at most so many of the first.
    read_values: Callable[..., np.ndarray] = field(repr=False)
    # Lazy, so that a damaged matrix stops only those who need it.
    read_spillover: Callable[[], pd.DataFrame | None] = field(default=lambda: None, repr=False)
    acquisition: Acquisition = field(default=Acquisition(), repr=False)
    declares_transform: bool = False
    has_lone_dfc: bool = False  # Beckman Coulter's keywords of compensation, with no raw data set.
    time_in_seconds: bool = False
    _scales: dict[tuple[int, ...], list[str]] = field(default_factory=dict, init=False, repr=False)

    @property
    def names(self) -> list[str]:
        return [channel.name for channel in self.channels]

    @cached_property
    def first_events(self) -> np.ndarray:
        return self.read_values(FIRST_EVENTS)

    def scales(self, *columns: int) -> list[str]:
        """Those of some stained channels, each judged beside the others."""
        if columns not in self._scales:
            channels, events = [self.channels[at] for at in columns], self.first_events[:, columns]
            self._scales[columns] = value_scales(channels, events, self.declares_transform)
        return self._scales[columns]


@dataclass
class Sample:
    header: Header
    values: np.ndarray = field(repr=False)

    @classmethod
    def read(cls, header: Header) -> Sample:
        values = header.read_values()
        header.first_events = values[:FIRST_EVENTS]
        return cls(header, values)

    @cached_property
    def events(self) -> pd.DataFrame:
        """One column for each channel, by $PnN: linear scale, uncompensated."""
        return pd.DataFrame(self.values, columns=self.header.names, copy=False)

    @property
    def spillover(self) -> pd.DataFrame | None:
        """Row i holds the share of dye i seen in each detector. None if nothing is to be done."""
        header = self.header
        dyes = [one for one in header.channels if not one.is_scatter]
        raw = {one.name: one for one in dyes if not one.is_compensated}
        only_compensated = {one.base_name for one in dyes} - set(raw)
        matrix = header.read_spillover()
        if matrix is None or only_compensated & {*matrix.columns}:
            return None
        names = [name for name in matrix.columns if name in raw]
        scales = header.scales(*map(header.names.index, names))
        return matrix if names and set(scales) == {LINEAR} else None

    @property
    def markers(self) -> dict[str, str]:
        """Each channel's $PnS, or an empty string."""
        return {channel.name: channel.marker for channel in self.header.channels}
