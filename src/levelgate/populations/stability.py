"""Whether a population comes again with another seed, and with some subjects left out."""

from collections.abc import Sequence

import numpy as np

from levelgate.cohort.samples import VisitFiles
from levelgate.populations.tree import PopulationTree

_LEFT_OUT = 0.1


def resampled(
    members: Sequence[VisitFiles], repeats: int, seed: int
) -> list[tuple[list[VisitFiles], int]]:
    """The members and the seed of each repeat. Each leaves out another tenth of the subjects."""
    rng = np.random.default_rng([seed, repeats])
    subjects = rng.permutation(sorted({member.key[0] for member in members}))
    count, each = int(_LEFT_OUT * len(subjects) + 0.5), []
    for repeat in range(repeats):
        left_out = np.roll(subjects, -repeat * count)[:count]
        kept = [member for member in members if member.key[0] not in left_out]
        each.append((kept, int(rng.integers(2**31))))
    return each


def overlaps(labels: np.ndarray, again: np.ndarray, n_clusters: int) -> np.ndarray:
    """The events that each cluster shares with each cluster of a repeat."""
    shape = n_clusters, int(again.max()) + 1
    pairs = np.ravel_multi_index((labels, again), shape)
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)


def stabilities(tree: PopulationTree) -> dict[int, float]:
    """By number: the mean F1 of each population with its match in the repeats. A cut has none."""
    nodes = [node for node in tree.shown if not node.is_cut] if tree.overlaps else []
    found = {}
    for node, holds in zip(nodes, tree.holds([node.number for node in nodes]).T, strict=True):
        labels = [label for at in np.flatnonzero(holds) for label in tree.leaves[at].labels]
        clusters = [label for label in labels if label < tree.n_clusters]
        found[node.number] = round(
            float(np.mean([_f1(table, clusters) for table in tree.overlaps])), 2
        )
    return found


def _f1(table: np.ndarray, clusters: list[int]) -> float:
    """Of one cluster with the best one. Of several, also with all that lie mostly within them."""
    shared, sizes = table[clusters].sum(axis=0), table.sum(axis=0)
    best = (2 * shared / np.maximum(shared.sum() + sizes, 1)).max()
    within = (2 * shared > sizes) & (len(clusters) > 1)
    return max(best, 2 * shared[within].sum() / max(shared.sum() + sizes[within].sum(), 1))
