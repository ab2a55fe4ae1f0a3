"""Gates round small groups of like events, which reach subsets that no valley bounds.

A group is the nearest neighbours of one event. Its gate uses the markers that shut out the
most other events, as a person who wanted to isolate it would choose them.
"""

import numpy as np

from levelgate.arrays import standardiser, thinned
from levelgate.gates.grid import MOST_MARKERS, WIDTH, as_gates, count, cut
from levelgate.neighbours.search import NeighbourIndex

_NEIGHBOURS = 80
_MOST_VALUES = 2_400_000  # Events times markers. The search for neighbours is slow in wide panels.
_COARSER = 4  # Each round draws so many times fewer events, and so its groups stand for more.
_FEWEST_EVENTS, _FEWEST_GROUPS = 4 * _NEIGHBOURS, 25
_JUDGES = 32_768  # Events on which markers are chosen.
# A gate's width on a marker, over that of the middle 60% of its group.
_TIGHT, _USUAL, _WIDE = 2.1, 2.6, 3.2
# A side is dropped if the gate then holds at most so many times its events.
_IDLE, _LOOSE = 1.3, 4.0


def neighbourhood_gates(
    events: np.ndarray, codes: np.ndarray, groups: int, rng: np.random.Generator
) -> np.ndarray:
    """The different gates of about so many groups."""
    rows = thinned(np.arange(len(events)), _MOST_VALUES // events.shape[1], rng)
    centre, spread = standardiser(events)
    quantiles, groups = [], groups - groups // _COARSER
    while len(rows) >= _FEWEST_EVENTS:
        members = _groups((events[rows] - centre) / spread, max(groups, _FEWEST_GROUPS), rng)
        ordered = np.sort(codes[rows].T[:, members], kind="stable")
        quantiles.append(ordered[..., [int(part * _NEIGHBOURS) for part in (0.2, 0.8)]].T)
        rows, groups = thinned(rows, len(rows) // _COARSER, rng), groups // _COARSER
    if not quantiles:
        return np.empty((0, WIDTH), np.int32)
    return _gates(np.concatenate(quantiles, axis=1).astype(float), thinned(codes, _JUDGES, rng))


def _groups(points: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """(groups, neighbours) rows. Each group moves once to its median, and so towards a peak."""
    points = points + 1e-4 * rng.random(points.shape, np.float32)  # Copies would all be neighbours.
    index = NeighbourIndex(np.ascontiguousarray(points))

    def around(centres: np.ndarray) -> np.ndarray:
        near = index.near(np.ascontiguousarray(centres), _NEIGHBOURS)
        return index.order[near.positions[near.starts[:-1, None] + np.arange(_NEIGHBOURS)]]

    # Even steps through the index leave out no corner of the space, as a random draw would.
    first = around(points[index.order[:: max(len(points) // n, 1)]])
    medians = [np.sort(own[first])[:, _NEIGHBOURS // 2] for own in points.T.astype(np.float32)]
    return around(np.transpose(medians).astype(float))


def _gates(quantiles: np.ndarray, judges: np.ndarray) -> np.ndarray:
    """`quantiles` holds the codes at 20% and 80%, each as (groups, markers)."""
    markers = _isolating_markers(_sides(quantiles, _USUAL), judges)

    def gates_at(reach: float) -> np.ndarray:
        chosen = np.take_along_axis(_sides(quantiles, reach), markers[..., None], axis=1)
        return chosen.reshape(len(chosen), -1)

    usual = gates_at(_USUAL)
    needed = _without_sides(usual, judges, _IDLE)
    gates = [gates_at(reach) * (needed > 0) for reach in (_TIGHT, _USUAL, _WIDE)]
    gates.append(_without_sides(needed, judges, _LOOSE))
    return np.unique(as_gates(np.concatenate(gates)), axis=0)


def _sides(quantiles: np.ndarray, reach: float) -> np.ndarray:
    """(groups, markers, 2): the lower and the upper cut."""
    low, high = quantiles + 0.5
    middle, half = (low + high) / 2, (high - low) / 2 + 0.25
    lowest, highest = np.round(middle - reach * half), np.round(middle + reach * half)
    markers = np.arange(middle.shape[1])
    return np.stack([cut(markers, lowest, False), cut(markers, highest, True)], axis=2)


def _isolating_markers(sides: np.ndarray, judges: np.ndarray) -> np.ndarray:
    """(groups, markers of a gate): each in turn is the one that leaves the fewest events."""
    n, d, _ = sides.shape
    groups, gates = np.arange(n), np.empty((n, 0), np.int32)
    is_used, markers = np.zeros((n, d), bool), []
    for _ in range(min(MOST_MARKERS, d)):
        trials = np.concatenate([np.repeat(gates[:, None], d, axis=1), sides], axis=2)
        left = np.full((n, d), len(judges) + 1)
        left[~is_used] = count(judges, trials[~is_used])
        markers.append(best := left.argmin(axis=1))
        gates, is_used[groups, best] = trials[groups, best], True
    return np.transpose(markers)


def _without_sides(gates: np.ndarray, judges: np.ndarray, growth: float) -> np.ndarray:
    """The sides that were chosen last are tried first."""
    gates, most = gates.copy(), growth * count(judges, gates) + 1
    for side in reversed(range(gates.shape[1])):
        rows = np.flatnonzero(gates[:, side])
        trials = gates[rows]
        trials[:, side] = 0
        is_spared = count(judges, trials) <= most[rows]
        gates[rows[is_spared], side] = 0
    return gates
