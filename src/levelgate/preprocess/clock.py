"""When each event was measured, and whether a file's rows are still in that order."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from levelgate.arrays import LARGEST
from levelgate.io.sample import Sample

_TIME = re.compile(
    r"(?:hdr-t|(?:computed.|acquisition.)?time(?:stamp|\d|[-_. ]?(?:[lm]sw|\(.*\)|s|sec))?)", re.I
)
# Programs that join files add such a column.
_OF_A_JOIN = re.compile(r"(?:sample|file)[-_. ]?(?:id|no\.?|num|number|index)", re.I)
_JITTER = 0.002  # Of the whole time. Some instruments write an event a little out of turn.
_FEWEST_TICKS = 20  # A clock with fewer shows the order of the events, but not their rate.
# A gap is longer than so many usual intervals, than so many ticks, and than this part of the time.
_GAP_INTERVALS, _GAP_TICKS, _GAP_PART = 50, 3, 0.02


def time_columns(sample: Sample) -> list[int]:
    """Those that vary. Some instruments split the time over two."""
    channels, values = sample.header.channels, sample.values
    named = [
        at
        for at, one in enumerate(channels)
        if one.kind == "time" or _TIME.fullmatch(one.own_name) or _TIME.fullmatch(one.marker)
    ]
    known = {at: values[np.abs(values[:, at]) < LARGEST, at] for at in named}
    return [at for at, own in known.items() if (own != own[:1]).any()]


def is_joined(sample: Sample) -> bool:
    """Whether a column says that its events come from several files."""
    columns = [at for at, name in enumerate(sample.header.names) if _OF_A_JOIN.fullmatch(name)]
    return bool((sample.values[:, columns] != sample.values[:1, columns]).any())


def _forwards(written: np.ndarray) -> np.ndarray | None:
    """The times, without the odd one that is missing or wild. None if they run backwards."""
    times = written.astype(float)
    if not (is_known := np.abs(times) < LARGEST).all():
        times = np.interp(np.arange(len(times)), np.flatnonzero(is_known), times[is_known])
    if not _is_rising(times):
        from scipy.ndimage import median_filter

        times = median_filter(times, 3, mode="mirror")
    return np.maximum.accumulate(times) if _is_rising(times) else None


def _is_rising(times: np.ndarray) -> bool:
    latest = np.maximum.accumulate(times)
    return bool((latest - times < _JITTER * (latest[-1] - latest[0])).all())


@dataclass
class Clock:
    column: int
    times: np.ndarray  # Of each row. They never fall.

    @classmethod
    def of(cls, sample: Sample) -> Self | None:
        """The finest of the time columns that run forwards, if any does."""
        each = {at: _forwards(sample.values[:, at]) for at in time_columns(sample)}
        clocks = [cls(at, times) for at, times in each.items() if times is not None]
        return max(clocks, key=lambda clock: len(clock._ticks), default=None)

    @cached_property
    def _ticks(self) -> np.ndarray:
        """The rows at which the time has moved on."""
        return np.flatnonzero(self.times[1:] > self.times[:-1]) + 1

    @cached_property
    def _steps(self) -> np.ndarray:
        return self.times[self._ticks] - self.times[self._ticks - 1]

    @property
    def has_rate(self) -> bool:
        return len(self._ticks) >= _FEWEST_TICKS

    @cached_property
    def _usual_interval(self) -> float:
        rows = self._ticks[np.linspace(0, len(self._ticks) - 1, _FEWEST_TICKS).astype(int)]
        return float(np.median(np.diff(self.times[rows]) / np.diff(rows)))

    def before(self, row: int) -> float:
        """A time that parts this row from the earlier ones, unless they share its tick."""
        padded = np.r_[-np.inf, self.times, np.inf]
        return float(padded[row : row + 2].mean())

    def gaps(self) -> np.ndarray:
        """The rows before which nothing was measured for a while."""
        if not self.has_rate:
            return np.empty(0, int)
        usual = self._usual_interval
        least = max(_GAP_INTERVALS, _GAP_PART * len(self.times)) * usual
        return self._ticks[self._steps > max(least, _GAP_TICKS * self._steps.min())]

    def slowness(self, edges: np.ndarray) -> np.ndarray:
        """Between each two of these rows, the log of the time taken over the usual time.

        A gap counts for little. The first and last tick may be cut short, and count as usual.
        """
        if not self.has_rate:
            return np.zeros(len(edges) - 1)
        usual, ticks = self._usual_interval, self._ticks
        longest = max(20 * usual, self._steps.min())
        elapsed = np.cumsum(np.minimum(self._steps, longest))
        before = elapsed[0] - usual * ticks[0]
        after = elapsed[-1] + usual * (len(self.times) - ticks[-1])
        at_edges = np.interp(edges, np.r_[0, ticks, len(self.times)], np.r_[before, elapsed, after])
        return np.log(np.diff(at_edges) / np.diff(edges) / usual)
