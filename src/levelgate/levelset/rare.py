"""Populations too rare for a sample to show: sought among the events that fit theirs worst."""

from typing import NamedTuple

import numpy as np

from levelgate.levelset.cells import cells
from levelgate.levelset.ellipsoids import Ellipsoids
from levelgate.levelset.groups import Group, groups_of, rows_by_label
from levelgate.levelset.merging import Merger
from levelgate.levelset.search import Constants
from levelgate.levelset.valleys import valley

_STRAYS = 0.03  # The share of each part that is looked at.
_FEWEST = 20  # Events in a rare population.
_DEPTH = 0.6  # Among a million events the faintest dip is significant, so this one must be deep.
_CELLS, _STEPS = 16, 3


class Rare(NamedTuple):
    rows: np.ndarray
    host: int  # The part that held most of them.
    score: float  # Of the valley between the two.


def rare_populations(
    events: np.ndarray,
    parts: np.ndarray,
    misfits: np.ndarray,
    constants: Constants,
    rng: np.random.Generator,
) -> list[Rare]:
    """`parts` is each event's, and `misfits` how badly it fits there."""
    members = rows_by_label(parts)
    worst = [_worst(rows, misfits) for rows in members]
    candidates = [
        rows[own]
        for rows in worst
        if len(rows) >= _FEWEST
        for own in rows_by_label(cells(Group.of(events[rows]), _CELLS, rng))
    ]
    hosts = groups_of(events, parts)
    found = []
    for rows in _contested(events, np.concatenate(worst), hosts, candidates):
        at = int(np.bincount(parts[rows]).argmax())
        host = hosts[at]
        others = np.delete(np.arange(host.n), np.searchsorted(members[at], rows[parts[rows] == at]))
        rest = Group(host.events.take(others, axis=0), host.mean, host.scatter)
        score = valley(rest, Group.of(events[rows]), _DEPTH)
        if score >= constants.significance:
            found.append(Rare(rows, at, score))
    return _joined(events, found, constants) if found else []


def _worst(rows: np.ndarray, misfits: np.ndarray) -> np.ndarray:
    kept = int((1 - _STRAYS) * len(rows))
    order = misfits[rows].argpartition(kept)
    worst = rows.take(order[kept:])
    return np.sort(worst)


def _contested(
    events: np.ndarray, strays: np.ndarray, hosts: list[Group], candidates: list[np.ndarray]
) -> list[np.ndarray]:
    """The candidates that can hold their events. One that is a mere tail loses them to its host."""
    for _ in range(_STEPS):
        if not candidates:
            break
        ellipsoids = Ellipsoids.of([*hosts, *(Group.of(events[rows]) for rows in candidates)])
        won = rows_by_label(ellipsoids.nearest(events[strays])[0])[len(hosts) :]
        candidates = [strays[rows] for rows in won if len(rows) >= _FEWEST]
    return candidates


def _joined(events: np.ndarray, found: list[Rare], constants: Constants) -> list[Rare]:
    """One population may have been found in several pieces."""
    merger = Merger([Group.of(events[one.rows]) for one in found], constants.depth)
    merger.join_below(constants.significance)
    return [
        found[pieces[0]]._replace(rows=np.concatenate([found[at].rows for at in pieces]))
        for pieces in rows_by_label(merger.owners)
        if len(pieces)
    ]
