"""A tree of populations: fitting it, cutting it, and placing events in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from levelgate.arrays import standardiser, thinned
from levelgate.errors import InputError
from levelgate.levelset.branches import Branches, find_branches
from levelgate.levelset.ties import untied
from levelgate.levelset.valleys import merge_order
from levelgate.neighbours.search import NeighbourIndex
from levelgate.neighbours.tree import BoxTree
from levelgate.repeats import original_rows

SIGNIFICANCE = 2.5
MAX_EVENTS = 60_000
_PILOT_EVENTS = 15_000
_PROTOTYPES = 1000


@dataclass(frozen=True)
class TreeConstants:
    """The constants of the method. `benchmarks/populations.py` shows how they were chosen."""

    neighbours: int = 20  # Behind each density.
    links: int = 12  # Neighbours that an event touches.
    rise: float = 0.4  # The log of the least ratio of a branch's peak to its saddle.
    depth: float = 0.9  # A valley is tested against this share of the lower peak.


@dataclass
class Hierarchy:
    """Branches, the order in which they merge, and prototypes that stand for their events."""

    centre: np.ndarray
    spread: np.ndarray
    prototypes: np.ndarray
    branch_of_prototype: np.ndarray
    sizes: np.ndarray  # Events of each branch, among those that were fitted.
    merges: np.ndarray  # The second of each pair joins the first.
    scores: np.ndarray  # Of the valley that each merger fills.

    def cut(self, significance: float, n_clusters: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Each branch's population, numbered from the largest, and each population's score."""
        n = len(self.sizes)
        if n_clusters is not None and n_clusters > n:
            raise InputError(
                f"{n_clusters} populations were asked for, but the tree has only {n} branches. "
                "Ask for fewer, or fit with that number so that it looks for shallower ones."
            )
        weak = int(np.cumprod(self.scores < significance).sum())
        done = weak if n_clusters is None else n - n_clusters
        group = np.arange(n)
        for kept, gone in self.merges[:done]:
            group[group == gone] = kept
        # A population's score is that of the first merger still to come that involves it.
        score = np.full(n, np.nan)
        for pair, value in zip(self.merges[done:][::-1], self.scores[done:][::-1], strict=True):
            score[pair] = value
        largest = np.argsort(-np.bincount(group, self.sizes, n), kind="stable")
        return np.argsort(largest)[group], score[largest[: n - done]]

    @cached_property
    def _index(self) -> NeighbourIndex:
        return NeighbourIndex(self.prototypes)

    def branches(self, X: np.ndarray) -> np.ndarray:
        """Each event's branch: that of the nearest prototype."""
        return self.branch_of_prototype[self._index.closest_rows((X - self.centre) / self.spread)]


def fit_hierarchy(
    X: np.ndarray,
    seed: int | None,
    most_events: int = MAX_EVENTS,
    least_branches: int = 1,
    constants: TreeConstants = TreeConstants(),
) -> Hierarchy:
    """Fit twice: a pilot's populations show each channel's noise, which is then its unit."""
    rng = np.random.default_rng(seed)
    events = thinned(X, most_events, rng)
    events = untied(events[original_rows(events)], rng)  # Copies would each make a peak.
    centre, spread = standardiser(events)
    pilot, branches = _fit(thinned(events, _PILOT_EVENTS, rng), centre, spread, 1, constants)
    labels = pilot.cut(SIGNIFICANCE, None)[0][branches.labels]
    residuals = branches.events - _means(branches.events, labels)[labels]
    within = np.clip(residuals.std(axis=0), 0.05, 1)
    return _fit(events, centre, spread * within, least_branches, constants)[0]


def _fit(
    events: np.ndarray, centre: np.ndarray, spread: np.ndarray, least: int, constants: TreeConstants
) -> tuple[Hierarchy, Branches]:
    varies = np.ptp(events, axis=0) > 0
    varies[0] |= not varies.any()
    spread = np.where(varies, spread, np.inf)  # A constant channel then counts for nothing.
    # Few events call for small neighbourhoods, or no population would fill one.
    k = int(np.clip(len(events) // 5, 10, constants.neighbours))
    scaled = ((events - centre) / spread)[:, varies]
    branches = find_branches(scaled, k, min(k, constants.links), constants.rise, least)
    merges, scores = merge_order(branches, k, constants.depth)
    whole = np.zeros((len(events), len(varies)))
    whole[:, varies] = branches.events
    branches.events = whole
    sizes = np.bincount(branches.labels)
    return Hierarchy(centre, spread, *_prototypes(branches, sizes), sizes, merges, scores), branches


def _prototypes(branches: Branches, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means of compact runs of each branch's events."""
    means = []
    for branch, size in enumerate(sizes):
        own = branches.events[branches.labels == branch]
        run = 2 ** int(np.log2(max(min(len(branches.events) / _PROTOTYPES * 2, size / 8), 1)))
        means.append(_means(own[BoxTree(own).order], np.arange(size) // run))
    return np.concatenate(means), np.repeat(np.arange(len(sizes)), [len(part) for part in means])


def _means(events: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums = [np.bincount(labels, column) for column in events.T]
    return np.transpose(sums) / np.bincount(labels)[:, None]
