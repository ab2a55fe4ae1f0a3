"""A sample as read from a file of any kind."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from levelgate.io.channels import Channel
from levelgate.io.source import Source


@dataclass
class Header:
    """What is known of a sample before its events are read."""

    source: Source
    channels: list[Channel]
    is_empty: bool
    # (events, channels) on the linear scale. The other callable is lazy so that a damaged matrix
    # stops only those who need it.
    read_values: Callable[[], np.ndarray] = field(repr=False)
    read_spillover: Callable[[], pd.DataFrame | None] = field(default=lambda: None, repr=False)
    compensated: bool = False  # By the instrument or by the program that exported the file.

    @property
    def names(self) -> list[str]:
        return [channel.name for channel in self.channels]


@dataclass
class Sample:
    header: Header
    values: np.ndarray = field(repr=False)

    @cached_property
    def events(self) -> pd.DataFrame:
        """One column for each channel, by $PnN: linear scale, uncompensated."""
        return pd.DataFrame(self.values, columns=self.header.names, copy=False)

    @property
    def spillover(self) -> pd.DataFrame | None:
        """Row i holds the share of dye i seen in each detector. None if nothing is to be done."""
        return None if self.header.compensated else self.header.read_spillover()

    @property
    def markers(self) -> dict[str, str]:
        """Each channel's $PnS, or an empty string."""
        return {channel.name: channel.marker for channel in self.header.channels}
