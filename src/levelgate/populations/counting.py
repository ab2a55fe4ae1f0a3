"""Each sample's events in each population of a tree."""

import numpy as np
import pandas as pd

from levelgate.populations.tree import Node, PopulationTree


def counts_table(
    samples: pd.DataFrame, tree: PopulationTree, nodes: list[Node], counts: np.ndarray
) -> pd.DataFrame:
    """A row for each sample and node. `counts` is (samples, leaves)."""
    own = counts @ tree.holds([node.number for node in nodes])
    of_parent = counts @ tree.holds([node.parent for node in nodes])
    totals = counts.sum(axis=1, keepdims=True)
    named = pd.DataFrame(
        [(node.number, node.name) for node in nodes], columns=["population", "name"]
    )
    return samples.merge(named, how="cross").assign(
        count=own.ravel(),
        share=(own / np.maximum(totals, 1)).ravel(),
        of_events=np.repeat(totals, len(nodes)),
        parent=[tree.names[node.parent] for node in nodes] * len(samples),
        share_of_parent=(own / np.where(of_parent > 0, of_parent, np.nan)).ravel(),
        of_parent=of_parent.ravel(),
    )
