"""Finding the populations of a sample of events."""

from dataclasses import dataclass

import numpy as np

from levelgate.levelset.cells import cells
from levelgate.levelset.ellipsoids import Ellipsoids
from levelgate.levelset.groups import Group, groups_of, rows_by_label, without_gaps
from levelgate.levelset.merging import Merger
from levelgate.levelset.relief import find_branches
from levelgate.levelset.valleys import FEW_CHANNELS

SIGNIFICANCE = 3.5
_PARTS = 16  # The most ellipsoids that stand for a population of any shape.

Merge = tuple[int, int, float]  # Two populations, and the score of the valley between them.


@dataclass(frozen=True)
class Constants:
    """The constants of the method. `benchmarks/populations.py` shows how they were chosen."""

    significance: float = SIGNIFICANCE
    depth: float = 0.9  # A valley is tested against this share of the density beside it.
    cells: tuple[int, ...] = (32, 16, 16)  # That each population is cut into, round by round.
    smoothing: float = 0.06  # See `Axes.fit`.


DEFAULTS = Constants()


@dataclass
class Found:
    parts: np.ndarray  # Each event's. A part is what one ellipsoid can stand for.
    population_of_part: np.ndarray
    merges: list[Merge]  # From the weakest valley up, until one population is left.


def search(events: np.ndarray, constants: Constants, rng: np.random.Generator) -> Found:
    is_narrow = events.shape[1] <= FEW_CHANNELS
    if is_narrow:
        labels, relief = find_branches(events)
        merger = Merger(groups_of(events, labels), constants.depth, relief)
        merger.join_below(constants.significance)
    else:
        labels, merger = _in_rounds(events, constants, rng)
    number = without_gaps(merger.owners)
    weakest = [merger.join_weakest() for _ in range(number.max())]
    merges = [(number[one], number[other], score) for one, other, score in weakest]
    parts, owners = _parts(events, number[labels], _PARTS if is_narrow else 1, rng)
    return Found(parts, owners, merges)


def _in_rounds(
    events: np.ndarray, constants: Constants, rng: np.random.Generator
) -> tuple[np.ndarray, Merger]:
    """Look inside each population, along the directions that vary there, as a person gates.

    Returns the last round's groups, and how they were joined.
    """
    groups = [Group.of(events)]
    for count in constants.cells:
        pieces = [piece for group in groups for piece in _pieces(group, count, constants, rng)]
        # A cell's border is arbitrary. The pieces' own shapes draw a better one.
        labels = without_gaps(Ellipsoids.of(pieces).nearest(events)[0])
        merger = Merger(groups_of(events, labels), constants.depth)
        merger.join_below(constants.significance)
        groups = merger.groups
    return labels, merger


def _pieces(
    group: Group, count: int, constants: Constants, rng: np.random.Generator
) -> list[Group]:
    """What valleys part a group into."""
    merger = Merger(groups_of(group.events, cells(group, count, rng)), constants.depth)
    merger.join_below(constants.significance)
    return merger.groups


def _parts(
    events: np.ndarray, populations: np.ndarray, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each event's part, and each part's population."""
    if most == 1:
        return populations, np.arange(populations.max() + 1)
    parts = np.empty_like(populations)
    owners: list[int] = []
    for population, rows in enumerate(rows_by_label(populations)):
        own = cells(Group.of(events[rows]), most, rng)
        parts[rows] = len(owners) + own
        owners += [population] * (own.max() + 1)
    return parts, np.array(owners)
