"""A tree of populations: fitting it, cutting it, and placing events in it."""

from dataclasses import dataclass

import numpy as np

from levelgate.arrays import thinned
from levelgate.errors import InputError
from levelgate.levelset.axes import Axes, telling_channels
from levelgate.levelset.divisions import Division, best_divisions, divided
from levelgate.levelset.ellipsoids import Ellipsoids
from levelgate.levelset.groups import groups_of, without_gaps
from levelgate.levelset.rare import rare_populations
from levelgate.levelset.search import DEFAULTS, Constants, Found, search
from levelgate.levelset.ties import untied_where_coarse
from levelgate.repeats import original_rows

MAX_EVENTS = 60_000
SCREENED_EVENTS = 1_000_000  # The most among which rare populations are sought.
_EVENTS_FOR_BRANCH = 75  # On average, where branches are made by division.


@dataclass
class Hierarchy:
    """Branches, what places an event in one, and the order in which they merge."""

    axes: Axes
    ellipsoids: Ellipsoids
    branch_of_ellipsoid: np.ndarray
    divisions: list[Division]  # They make the last branches, which no valley parts.
    sizes: np.ndarray  # Events of each branch, among those that were fitted.
    merges: np.ndarray  # Pairs of branches, whose populations become one.
    scores: np.ndarray  # Of the valley that each merger fills. Minus infinity for a division.

    def cut(self, significance: float, n_clusters: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Each branch's population, numbered from the largest, and each population's score."""
        n = len(self.sizes)
        if n_clusters is not None and n_clusters > n:
            raise InputError(
                f"{n_clusters} populations were asked for, but the tree has only {n} branches. "
                "Ask for fewer, or fit with that number."
            )
        weak = int(np.cumprod(self.scores < significance).sum())
        done = weak if n_clusters is None else n - n_clusters
        group = np.arange(n)
        for one, other in self.merges[:done]:
            group[group == group[other]] = group[one]
        # A population's score is that of the first merger still to come that involves it.
        score = np.full(n, np.nan)
        for pair, value in zip(self.merges[done:][::-1], self.scores[done:][::-1], strict=True):
            score[group[pair]] = value if value > -np.inf else np.nan
        kept = np.unique(group)
        largest = kept[np.argsort(-np.bincount(group, self.sizes)[kept], kind="stable")]
        number = np.empty(n, int)
        number[largest] = np.arange(len(largest))
        return number[group], score[largest]

    def branches(self, X: np.ndarray) -> np.ndarray:
        """Each event's branch."""
        events = self.axes.of(X)
        labels = self.branch_of_ellipsoid[self.ellipsoids.nearest(events)[0]]
        return divided(events, labels, len(self.sizes) - len(self.divisions), self.divisions)


def fit_hierarchy(
    X: np.ndarray,
    seed: int | None,
    most_events: int = MAX_EVENTS,
    least_branches: int = 1,
    constants: Constants = DEFAULTS,
) -> Hierarchy:
    """Search a sample of the events, and then many more of them for what is rare."""
    rng = np.random.default_rng(seed)
    pool = thinned(X, max(most_events, SCREENED_EVENTS), rng)
    pool = untied_where_coarse(pool[original_rows(pool)], rng)  # Copies would each make a peak.
    axes = Axes.fit(thinned(pool, most_events, rng), constants.smoothing)
    pool = axes.of(pool)
    sample = thinned(pool, most_events, rng)
    telling = telling_channels(sample, constants.significance)
    found = search(sample.take(telling, axis=1), constants, rng)
    ellipsoids = Ellipsoids.of(groups_of(sample, found.parts))
    found.parts, misfits = ellipsoids.nearest(pool)
    if _add_rare(found, pool, misfits, constants, rng):
        ellipsoids = Ellipsoids.of(groups_of(pool, found.parts))
        found.population_of_part = found.population_of_part[np.unique(found.parts)]
        found.parts = without_gaps(found.parts)

    labels, count = found.population_of_part[found.parts], len(found.merges) + 1
    step = len(pool) // (_EVENTS_FOR_BRANCH * least_branches) + 1
    groups = [np.flatnonzero(labels[::step] == label) for label in range(count)]
    divisions = best_divisions(pool[::step], groups, least_branches - count)
    sizes = np.bincount(divided(pool, labels, count, divisions), minlength=count + len(divisions))
    undone = [(one.label, new, -np.inf) for new, one in enumerate(divisions, count)][::-1]
    merges = np.reshape(undone + found.merges, (-1, 3))
    tree = merges[:, :2].astype(int), merges[:, 2].astype(float)
    return Hierarchy(axes, ellipsoids, found.population_of_part, divisions, sizes, *tree)


def _add_rare(
    found: Found,
    pool: np.ndarray,
    misfits: np.ndarray,
    constants: Constants,
    rng: np.random.Generator,
) -> bool:
    """Give each rare population a part, and its place among the mergers. Returns whether any."""
    held = np.flatnonzero(np.bincount(found.parts))
    rare = rare_populations(pool, without_gaps(found.parts), misfits, constants, rng)
    for rows, host, score in rare:
        new = len(found.merges) + 1
        found.parts[rows] = len(found.population_of_part)
        found.population_of_part = np.append(found.population_of_part, new)
        weaker = np.cumprod([merge[2] < score for merge in found.merges], dtype=int).sum()
        found.merges.insert(weaker, (found.population_of_part[held[host]], new, score))
    return bool(rare)
