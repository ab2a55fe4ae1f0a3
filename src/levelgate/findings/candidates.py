"""The gates that a search tries. They are drawn on the pooled events, without the outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from levelgate.arrays import thinned
from levelgate.findings.units import Samples
from levelgate.gates.grid import MOST_MARKERS, Grid, as_gates, counts_below, cut, inside, parts_of
from levelgate.gates.neighbourhoods import neighbourhood_gates
from levelgate.gates.quantiles import COARSE, FINE, quadrants, single_cuts
from levelgate.methods.fitting import pool
from levelgate.scales import Transform

_POOLED = 300_000
_EVENTS_OF_A_GROUP = 25  # The pool has so many for each neighbourhood.
_MOST_COUNTS = 40_000_000  # Samples times the gates of one family.
_LIKENESS = 0.7  # The F-measure from which a gate may go by a population's name.
_WORTH_A_CUT = 0.01  # Of that measure.
_FEWEST_EVENTS = 20  # Of a population, in the average sample.


def pooled(samples: Samples, seed: int) -> np.ndarray:
    return pool(samples, _POOLED, seed)


@dataclass
class Drawn:
    """The gates that depend on no population, and so on no name."""

    grid: Grid
    single_cuts: np.ndarray
    quadrants: np.ndarray
    neighbourhoods: np.ndarray

    @classmethod
    def of(cls, samples: Samples, transforms: Sequence[Transform], seed: int) -> Self:
        events, rng = pooled(samples, seed), np.random.default_rng(seed)
        grid = Grid.of(events, transforms)
        codes = grid.codes(events)
        groups, most = len(events) // _EVENTS_OF_A_GROUP, _MOST_COUNTS // len(samples.files)
        return cls(
            grid,
            as_gates(single_cuts(codes, FINE)[:, None]),
            thinned(quadrants(codes, rng), most, rng),
            thinned(neighbourhood_gates(events, codes, groups, rng), most, rng),
        )


@dataclass
class Candidates:
    """Each array has an entry for each gate. The first gate holds all events."""

    gates: np.ndarray
    family: np.ndarray  # Gates of one family are made in the same way, and stand together.
    parent: np.ndarray  # The gate of whose events a share is taken.
    populations: dict[int, str]  # The name of each parent but the first.

    @classmethod
    def of(
        cls, drawn: Drawn, codes: np.ndarray, populations: Mapping[str, np.ndarray], n_samples: int
    ) -> Self:
        """`populations` tells, for each name, whether each event belongs to it."""
        outlines = _outlines(codes, populations, _FEWEST_EVENTS * n_samples)
        parents = as_gates(np.array([np.zeros(MOST_MARKERS - 1), *outlines.values()]))
        within, owners = [parents[:0]], []
        for row, outline in enumerate(outlines.values(), 1):
            cuts = single_cuts(codes[inside(codes, outline)], COARSE)
            within.append(as_gates(np.column_stack([np.tile(outline, (len(cuts), 1)), cuts])))
            owners += [row] * len(cuts)

        families = [
            np.concatenate([parents, drawn.single_cuts]),
            np.concatenate(within),
            drawn.quadrants,
            drawn.neighbourhoods,
        ]
        family = np.repeat(np.arange(len(families)), list(map(len, families)))
        parent = np.zeros(len(family), int)
        parent[family == 1] = owners
        return cls(np.concatenate(families), family, parent, dict(enumerate(outlines, 1)))

    def families(self) -> list[slice]:
        starts = np.unique(self.family, return_index=True)[1].tolist()
        return [slice(*ends) for ends in zip(starts, [*starts[1:], len(self.family)], strict=True)]

    @cached_property
    def own_markers(self) -> np.ndarray:
        """The marker of each cut that a gate adds to its parent's, and otherwise -1."""
        is_own = self.gates > 0
        within = np.flatnonzero(self.parent)
        of_parent = self.gates[self.parent[within]]
        is_own[within] &= (self.gates[within, :, None] != of_parent[:, None]).all(axis=2)
        return np.where(is_own, parts_of(self.gates)[0], -1)

    @cached_property
    def n_markers(self) -> np.ndarray:
        return np.count_nonzero(np.diff(np.sort(self.own_markers), prepend=-1), axis=1)

    def own_cuts(self, row: int) -> np.ndarray:
        return self.gates[row][self.own_markers[row] >= 0]


def _outlines(
    codes: np.ndarray, populations: Mapping[str, np.ndarray], fewest: int
) -> dict[str, np.ndarray]:
    """The cuts of each population that a few cuts can draw."""
    outlines: dict[str, np.ndarray] = {}
    for name, belongs in populations.items():
        if belongs.sum() >= fewest:
            cuts, likeness = _outline(codes, belongs)
            if cuts.any() and likeness >= _LIKENESS:
                outlines[name] = cuts
    return outlines


def _outline(codes: np.ndarray, belongs: np.ndarray) -> tuple[np.ndarray, float]:
    """Each cut in turn is the one that most raises the F-measure, which is also returned."""
    step = int(np.clip(belongs.sum() // 1000, 1, 16))
    codes, belongs = codes[::step], belongs[::step]
    size, cuts = belongs.sum(), np.zeros(MOST_MARKERS - 1, np.int32)
    likeness = 2 * size / (size + len(codes))
    for at in range(len(cuts)):
        below, own_below = counts_below(codes), counts_below(codes[belongs])
        kept = np.stack([len(codes) - below, below], axis=2)
        own_kept = np.stack([belongs.sum() - own_below, own_below], axis=2)
        measures = 2 * own_kept / np.maximum(kept + size, 1)
        if measures.max() < likeness + _WORTH_A_CUT:
            break
        likeness = measures.max()
        cuts[at] = cut(*np.unravel_index(measures.argmax(), measures.shape))
        is_kept = inside(codes, cuts[at : at + 1])
        codes, belongs = codes[is_kept], belongs[is_kept]
    return cuts, likeness
