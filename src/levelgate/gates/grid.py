"""Rectangular gates whose sides lie on a grid, so that very many can be counted at once.

An event's code on a marker is the number of that marker's thresholds that it reaches. A cut keeps
the events whose code is at least some level, or those below it, and is known by one number. A gate
is a row of such numbers, in which 0 is no cut.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from levelgate.arrays import sorted_columns, transposed
from levelgate.gates._counting import count_in_gates, level_codes
from levelgate.scales import MASS_COFACTOR, Transform
from levelgate.threads import threaded

LEVELS = 64
MOST_MARKERS = 4
WIDTH = 2 * MOST_MARKERS  # Cuts in a gate.
_ENOUGH = 50_000  # Events to place the thresholds.
_WORTH_SORTING = 8000  # Events, from which it pays to find the gates that share a count.
_TAIL = 0.0005  # Of the events lie beyond each end of the even steps.


def cut(marker: ArrayLike, level: ArrayLike, is_below: ArrayLike) -> np.ndarray:
    """A level beyond the grid is no cut."""
    markers, levels = np.asarray(marker), np.asarray(level)
    number = 2 * (markers * LEVELS + levels) + np.asarray(is_below)
    return np.where((levels > 0) & (levels < LEVELS), number, 0).astype(np.int32)


def parts_of(cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The marker and level of each cut, and whether it keeps what lies below."""
    return cuts // (2 * LEVELS), cuts // 2 % LEVELS, cuts % 2 == 1


def as_gates(cuts: np.ndarray) -> np.ndarray:
    """Rows of cuts in one width and order. Two cuts stand at the ends, where they cost least."""
    padded = np.pad(cuts.astype(np.int32), ((0, 0), (WIDTH - cuts.shape[1], 0)))
    return np.roll(np.sort(padded), 1, axis=1)


def count(codes: np.ndarray, gates: np.ndarray) -> np.ndarray:
    """The events in each gate."""
    gates, cuts = np.ascontiguousarray(gates, np.int32), 2 * LEVELS * codes.shape[1]
    if not gates.shape[1] or gates.min(initial=0) < 0 or gates.max(initial=0) >= cuts:
        raise ValueError("a gate has no cut, or cuts a marker that the events lack")
    if len(codes) < _WORTH_SORTING or gates.shape[1] == 1:
        return count_in_gates(codes, gates, LEVELS)
    counts, is_pair = np.empty(len(gates), np.int32), ~gates[:, 1:-1].any(axis=1)
    counts[is_pair] = _count_pairs(codes, gates[is_pair, 0], gates[is_pair, -1])
    counts[~is_pair] = count_in_gates(codes, gates[~is_pair], LEVELS)
    return counts


def _count_pairs(codes: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Gates of two cuts. Of the four at a crossing, one is counted, and the others follow."""
    crossings = np.column_stack([first, second]) & ~1
    wanted = np.concatenate([crossings * kept for kept in ([1, 1], [1, 0], [0, 1])], dtype=np.int32)
    distinct, places = np.unique(wanted.view(np.int64).ravel(), return_inverse=True)
    counted = count_in_gates(codes, distinct.view(np.int32).reshape(-1, 2), LEVELS)
    in_both, in_first, in_second = counted[places].reshape(3, -1)
    in_both = np.where(first % 2, in_second - in_both, in_both)
    in_first = np.where(first % 2, len(codes) - in_first, in_first)
    return np.where(second % 2, in_first - in_both, in_both)


def counts_in_each(
    samples: Iterable[np.ndarray], grid: Grid, gates: np.ndarray
) -> Iterator[np.ndarray]:
    """For each sample of events, those in each gate."""
    return threaded(lambda events: count(grid.codes(events), gates), samples)


def inside(codes: np.ndarray, gate: np.ndarray) -> np.ndarray:
    """Whether each event is in one gate."""
    is_inside = np.ones(len(codes), bool)
    for marker, level, is_below in zip(*parts_of(gate[gate > 0]), strict=True):
        is_inside &= (codes[:, marker] < level) == is_below
    return is_inside


def counts_below(codes: np.ndarray) -> np.ndarray:
    """(markers, levels): how many events lie below each level."""
    at_level = np.array([np.bincount(own, minlength=LEVELS) for own in transposed(codes)])
    return at_level.cumsum(axis=1) - at_level


@dataclass
class Grid:
    """Each array is (markers, LEVELS - 1). Level 1 starts at the first threshold."""

    thresholds: np.ndarray
    linear: np.ndarray  # The same before the transforms, where they are round numbers.

    def __post_init__(self) -> None:
        if self.thresholds.shape[1:] != (LEVELS - 1,) or self.thresholds.dtype != np.float32:
            raise ValueError("these are no thresholds of a grid")

    @classmethod
    def of(cls, events: np.ndarray, transforms: Sequence[Transform] = ()) -> Self:
        columns = sorted_columns(events[:: len(events) // _ENOUGH + 1]).astype(float)
        scales = transforms or [Transform()] * len(columns)
        linear = np.array([_thresholds(*pair) for pair in zip(columns, scales, strict=True)])
        thresholds = [scale(own) for scale, own in zip(scales, linear, strict=True)]
        return cls(np.array(thresholds, np.float32), linear)

    def codes(self, events: np.ndarray) -> np.ndarray:
        if events.shape[1] != len(self.thresholds):
            raise ValueError("the events and the grid have different markers")
        return level_codes(events.astype(np.float32, copy=False), self.thresholds)


def _thresholds(ordered: np.ndarray, transform: Transform) -> np.ndarray:
    if transform.parameters.get("cofactor") != MASS_COFACTOR:
        return _just_above(transform.inverse(_spaced(ordered)))
    # Values under one ion are zeros that were spread out at random, so no cut parts them.
    counted = np.where(transform.inverse(ordered) < 1, 0, ordered)
    return np.maximum(_just_above(transform.inverse(_spaced(counted))), 1)


def _spaced(ordered: np.ndarray) -> np.ndarray:
    """Halfway between quantiles, which serve the peaks, and even steps, which serve the tails."""
    n = len(ordered)
    low, high = ordered[int(_TAIL * n)], ordered[int((1 - _TAIL) * n)]
    along = np.clip((ordered - low) / (high - low or 1), 0, 1)
    blend = (np.arange(n) / n + along) / 2
    places = np.searchsorted(blend, np.arange(1, LEVELS) / LEVELS)
    return ordered[np.maximum(places - 1, 0)]


def _just_above(values: np.ndarray) -> np.ndarray:
    """For each of these rising values, a round number before the next different one."""
    distinct, places = np.unique(values, return_inverse=True)
    gaps = np.diff(distinct)
    gaps = np.append(gaps, gaps[-1] if len(gaps) else 1)
    steps = 10 ** np.floor(np.log10(gaps / 2))
    # A value that came back through its transform may be a little short of a round number.
    rounded = (np.floor(distinct / steps + 1e-3) + 1) * steps
    return np.array([float(f"{value:.12g}") for value in rounded])[places]
