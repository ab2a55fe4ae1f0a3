"""Clogs, bursts, gaps, and stretches in which a channel drifts or goes dark."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, compress, pairwise
from typing import Self

import numpy as np

from levelgate.io.sample import Sample
from levelgate.preprocess.clock import Clock, is_joined, time_columns
from levelgate.preprocess.stretches import Bins, Scan, Stretch

STEADY, CLEANED, UNSTEADY, OFF = "steady", "cleaned", "unsteady", "not checked"
GAP = "gap before event"
_FEWEST_EVENTS = 200
# Beyond these parts of a file, nothing shows which part is the sound one: in all, and in one
# stretch at its start or end, which looks as two joined files do.
_MOST_REMOVED, _MOST_AT_AN_END = 1 / 3, 1 / 4
_FLANK = 0.02  # Of the rows of a file without times must lie on each side of a fault.
_GROSS = 0.7  # And it must change so much. Two samples of one study seldom do, in one channel.
_ONE_ION = 1.0  # Below it, a mass cytometer's values are made up by its software.
_WIDENING = 0.005  # Of the rows.
_OTHER_RATE = np.log(2)
_DARK = 1.3  # A fall by which half of the events lie where a twentieth did.


@dataclass
class Course:
    """How the measuring of a file went. Only if it is `CLEANED` are its stretches removed."""

    verdict: str
    stretches: list[Stretch] = field(default_factory=list)
    clock: Clock | None = None

    @classmethod
    def of(cls, sample: Sample, columns: list[int]) -> Self:
        """From these columns as they were detected, before compensation."""
        n = len(sample.values)
        if n < _FEWEST_EVENTS:
            return cls(f"{OFF}: under {_FEWEST_EVENTS} events")
        clock = Clock.of(sample)
        if is_joined(sample) or (not clock and time_columns(sample)):
            return cls(f"{OFF}: its time runs backwards, or it was joined from several files")
        is_mass = [bool(sample.header.channels[at].element) for at in columns]
        bins = Bins.of(sample.values, columns, np.where(is_mass, _ONE_ION, -np.inf))
        if clock:
            bins.signs[:, -1] = clock.slowness(bins.edges)
        if not (stretches := Scan(bins).stretches()):
            return cls(STEADY, [], clock)
        is_too_much = _is_too_much(stretches, n)
        if clock:
            return cls(UNSTEADY if is_too_much else CLEANED, _to_ticks(stretches, clock), clock)
        if is_too_much or not (passing := _passing(stretches, bins)):
            return cls(
                f"{OFF}: it changes along its rows, but has no times to show that they are in order"
            )
        return cls(CLEANED, passing)

    @property
    def removed(self) -> list[Stretch]:
        return self.stretches if self.verdict == CLEANED else []

    def is_removed(self, n: int) -> np.ndarray:
        is_removed = np.zeros(n, bool)
        for one in self.removed:
            is_removed[one.start : one.stop] = True
        return is_removed

    @property
    def gaps(self) -> list[int]:
        return self.clock.gaps().tolist() if self.clock else []

    def faults(self, labels: Sequence[str]) -> list[str]:
        """Each in words. `labels` are those of the columns."""
        said = {one.start: _worded(one, labels[one.channel]) for one in self.stretches}
        said |= {row: f"{GAP} {row + 1}" for row in self.gaps if row not in said}
        return [said[row] for row in sorted(said)]


def _is_too_much(stretches: list[Stretch], n: int) -> bool:
    parts = np.array([one.stop - one.start for one in stretches]) / n
    is_at_an_end = [one.start == 0 or one.stop == n for one in stretches]
    return bool(parts.sum() > _MOST_REMOVED or (parts[is_at_an_end] > _MOST_AT_AN_END).any())


def _to_ticks(stretches: list[Stretch], clock: Clock) -> list[Stretch]:
    """Widened to whole ticks, so that a gate on time can draw them, unless the ticks are long."""
    times, widened = clock.times, []
    for one in stretches:
        start = int(np.searchsorted(times, times[one.start]))
        stop = int(np.searchsorted(times, times[one.stop - 1], "right"))
        is_near = (stop - start) - (one.stop - one.start) <= _WIDENING * len(times)
        widened.append(replace(one, start=start, stop=stop) if is_near else one)
    return widened


def _passing(stretches: list[Stretch], bins: Bins) -> list[Stretch]:
    """The gross ones within a file whose other parts are all alike, as no sorted or joined are."""
    ends = np.searchsorted(bins.edges, [[one.start, one.stop] for one in stretches])
    between = np.r_[0, ends.ravel(), len(bins.signs)].reshape(-1, 2)
    fewest = max(_FLANK * len(bins.signs), _FEWEST_EVENTS / 2 / bins.counted)
    sound = [(start, stop) for start, stop in between if stop - start >= fewest]
    halves = [
        slice(*half)
        for start, stop in sound
        for half in pairwise([start, (start + stop) // 2, stop])
    ]
    if not sound or not all(bins.are_alike(*pair) for pair in combinations(halves, 2)):
        return []
    is_within = (ends[:, 0] > sound[0][0]) & (ends[:, 1] < sound[-1][1])
    return [one for one in compress(stretches, is_within) if abs(one.fall) > _GROSS]


def _worded(stretch: Stretch, label: str) -> str:
    if abs(stretch.slowness) > min(_OTHER_RATE, 2 * abs(stretch.fall)):
        kind = "clog" if stretch.slowness > 0 else "burst"
    elif stretch.fall > _DARK:
        kind = f"{label} dark"
    else:
        kind = f"{label} drifts {'down' if stretch.fall > 0 else 'up'}"
    return f"{kind} in events {stretch.start + 1} to {stretch.stop}"
