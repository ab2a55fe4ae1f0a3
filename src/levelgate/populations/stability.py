"""Whether a population comes again with another seed, and with some subjects left out."""

from collections.abc import Callable, Sequence

import numpy as np

from levelgate.cohort.samples import VisitFiles
from levelgate.methods.fitting import FittedMethod
from levelgate.populations.tree import PopulationTree

_LEFT_OUT = 0.1


def overlaps(
    members: Sequence[VisitFiles],
    fit: Callable[[list[VisitFiles], int], FittedMethod],
    pool: np.ndarray,
    labels: np.ndarray,
    n_clusters: int,
    repeats: int,
    seed: int,
) -> list[np.ndarray]:
    """For each repeat, the pooled events that each cluster shares with each of the repeat's.

    `fit` takes members and a seed. Each repeat leaves out another tenth of the subjects.
    """
    rng = np.random.default_rng([seed, repeats])
    subjects = rng.permutation(sorted({member.key[0] for member in members}))
    count, tables = int(_LEFT_OUT * len(subjects) + 0.5), []
    for repeat in range(repeats):
        left_out = np.roll(subjects, -repeat * count)[:count]
        kept = [member for member in members if member.key[0] not in left_out]
        again = fit(kept, int(rng.integers(2**31)))
        shape = n_clusters, again.method.n_clusters
        pairs = np.ravel_multi_index((labels, again.labels(pool)), shape)
        tables.append(np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape))
    return tables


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
