"""A gate of the grid as a person reads it and draws it: limits, and the plots that show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.arrays import thinned
from levelgate.findings.found import Limits, Step
from levelgate.findings.units import Counted
from levelgate.gates.grid import Grid, inside, parts_of
from levelgate.inference.contrasts import Contrast
from levelgate.scales import Transform

_SHOWN = 2500  # Events in a plot.


@dataclass
class Markers:
    names: Sequence[str]
    words: Sequence[str]  # Short names.
    transforms: Sequence[Transform]

    @classmethod
    def as_given(cls, names: Sequence[str]) -> Self:
        return cls(names, names, [Transform()] * len(names))


def side_names(contrast: Contrast, kind: str, outcome: str) -> list[str]:
    if contrast.comparison:
        return [contrast.comparison.negative, contrast.comparison.positive]
    if kind == "time":
        return ["late or no event", "early event"]
    return [f"low {outcome}", f"high {outcome}"]


@dataclass
class Describer:
    markers: Markers
    grid: Grid
    counted: Counted

    def limits(self, cuts: np.ndarray) -> list[Limits]:
        """For each marker that is cut, starting with the one that keeps the fewest events."""
        channels = self._channels(cuts)
        return [self._limits(channel, cuts) for channel in channels]

    def _channels(self, cuts: np.ndarray) -> list[int]:
        cuts, some = cuts[cuts > 0], self.counted.codes[:: len(self.counted.codes) // 20_000 + 1]
        channels = parts_of(cuts)[0]
        kept = {int(one): inside(some, cuts[channels == one]).sum() for one in np.unique(channels)}
        return sorted(kept, key=kept.__getitem__)

    def _limits(self, channel: int, cuts: np.ndarray) -> Limits:
        channels, levels, is_below = parts_of(cuts[cuts > 0])
        values, is_own = self.grid.linear[channel, levels - 1], channels == channel
        low = max(values[is_own & ~is_below].tolist(), default=None)
        high = min(values[is_own & is_below].tolist(), default=None)
        markers = self.markers
        about = markers.names[channel], markers.words[channel], markers.transforms[channel]
        return Limits(channel, *about, low, high)

    def steps(self, gate: np.ndarray, own_cuts: np.ndarray, rng: np.random.Generator) -> list[Step]:
        """Two markers at a time. The population's come first."""
        own = self._channels(own_cuts)
        order = [channel for channel in self._channels(gate) if channel not in own] + own
        if len(order) == 1:
            order.append(self._most_telling(gate, order[0]))
        if len(order) == 3:
            order.insert(2, order[0])
        pairs = [order[at : at + 2] for at in range(0, len(order), 2)]
        sides, steps = self._sides(rng), []
        for pair in pairs:
            share = min(_SHOWN / max(*map(len, sides), 1), 1)
            drawn = [thinned(rows, round(share * len(rows)), rng) for rows in sides]
            events = [self.counted.events[rows][:, pair] for rows in drawn]
            steps.append(Step([self._limits(channel, gate) for channel in pair], events))
            cuts = gate[np.isin(parts_of(gate)[0], pair)]
            sides = [rows[inside(self.counted.codes[rows], cuts)] for rows in sides]
        return steps

    def _sides(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Equally many events from below and from above the middle of the outcome."""
        is_high = self.counted.is_high[self.counted.unit]
        sides = [np.flatnonzero(~is_high), np.flatnonzero(is_high)]
        return [thinned(rows, min(map(len, sides)), rng) for rows in sides]

    def _most_telling(self, gate: np.ndarray, used: int) -> int:
        """The other marker on which the gate's events stand out most."""
        codes = self.counted.codes[:: len(self.counted.codes) // 20_000 + 1]
        own = codes[inside(codes, gate)]
        gaps = np.abs(own.sum(axis=0) / max(len(own), 1) - codes.mean(axis=0))
        gaps[used] = -1
        return int(gaps.argmax())
