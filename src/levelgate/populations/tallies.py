"""What the tables need of a sample's events in each population."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from levelgate.arrays import sorted_columns
from levelgate.io.archive import load, save
from levelgate.io.store import EventStore
from levelgate.levelset.groups import rows_by_label
from levelgate.populations.tree import PopulationTree


@dataclass
class Tally:
    """Each array has a row for each population."""

    counts: np.ndarray
    medians: np.ndarray  # NaN where there are no events.
    means: np.ndarray
    squares: np.ndarray  # The sums of squares about the means.

    @classmethod
    def of(cls, events: np.ndarray, labels: np.ndarray, n: int) -> Self:
        medians, means, squares = np.zeros((3, n, events.shape[1]))
        counts = np.bincount(labels, minlength=n)
        medians[counts == 0] = np.nan
        for label, rows in enumerate(rows_by_label(labels)):
            if count := len(rows):
                own = sorted_columns(events.take(rows, axis=0))
                medians[label] = (own[:, (count - 1) // 2] + own[:, count // 2]) / 2
                means[label] = own.mean(axis=1, dtype=float)
                residuals = own - means[label, :, None]
                squares[label] = np.vecdot(residuals, residuals)
        return cls(counts, medians, means, squares)

    @classmethod
    def stacked(cls, tallies: Iterable[Tally]) -> Self:
        """With a first axis for the samples."""
        return cls(*map(np.array, zip(*(vars(one).values() for one in tallies), strict=True)))

    def at(self, index: int | list[int]) -> Tally:
        return Tally(*(part[index] for part in vars(self).values()))


def tally_clusters(store: EventStore, tree: PopulationTree, path: Path) -> None:
    """Save the tallies of a chunk's files, by cluster: no name can change those."""

    def tally(file: str) -> Tally:
        events = store.events(file)
        return Tally.of(events, tree.fitted.labels(events), tree.n_clusters)

    save(path, (list(store.notes), Tally.stacked(map(tally, store.notes))))


def load_tallies(paths: Iterable[Path]) -> dict[str, Tally]:
    chunks = (load(path, tuple[list[str], Tally]) for path in paths)
    return {file: own.at(row) for files, own in chunks for row, file in enumerate(files)}


def tally_leaves(
    files: Iterable[str], store: EventStore, tree: PopulationTree, by_cluster: Mapping[str, Tally]
) -> Tally:
    """Stacked. Only merged or divided populations need the events again, for their medians."""
    clusters = [label for leaf in tree.leaves for label in leaf.labels]
    if len(clusters) == len(tree.leaves) and not tree.divisions:
        return Tally.stacked(by_cluster[file].at(clusters) for file in files)

    def tally(file: str) -> Tally:
        events = store.events(file)
        return Tally.of(events, tree.places(events), len(tree.leaves))

    return Tally.stacked(map(tally, files))
