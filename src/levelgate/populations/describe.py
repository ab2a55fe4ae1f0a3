"""A tube's populations as an analyst wants them: counted on all events, and described."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from levelgate.arrays import thinned
from levelgate.cohort.tube import Tube
from levelgate.methods.fitting import pool
from levelgate.methods.selection import SelectedEvents
from levelgate.populations.by_batch import MARK, populations_by_batch
from levelgate.populations.counting import counts_table
from levelgate.populations.fingerprints import share_in
from levelgate.populations.levels import Levels
from levelgate.populations.stability import stabilities
from levelgate.populations.tallies import Tally, tally_leaves
from levelgate.populations.tree import Node, PopulationTree

_POOLED, _BACKGROUND, _OF_EACH = 400_000, 3000, 250


@dataclass
class Description:
    by_sample: pd.DataFrame
    parents: pd.DataFrame  # Likewise by sample.
    nodes: pd.DataFrame  # The populations and their parents, in the order of the tree.
    types: pd.DataFrame
    markers: pd.DataFrame  # Those to be tested in each population.
    names: pd.DataFrame  # Of the populations as they were before any merged.
    events: pd.DataFrame  # Some of all events (`background`), and some of each population.


def describe(
    tube: Tube,
    tree: PopulationTree,
    by_cluster: Mapping[str, Tally],
    seed: int,
    batches: Mapping[str, str] | None = None,
    controls: Collection[str] = (),
) -> Description:
    """`batches` gives that of each file, where the run has several. `controls` are in no mean."""
    selected, store, channels = SelectedEvents.of(tube), tube.store, tube.calibration.labels
    samples = replace(tube, members=selected.members).samples()
    tallies = tally_leaves(samples.file, store, tree, by_cluster)
    levels, middles = Levels(tallies), tallies.medians
    counts, columns = levels.counts, [f"median {label}" for label in channels]

    every = counts_table(samples, tree, tree.shown, counts)
    is_control = every.file.isin(list(controls))
    nodes = _nodes_table(tree, every if is_control.all() else every[~is_control])
    if batches is not None:
        nodes = nodes.merge(populations_by_batch(every, batches), "left")
    repeated = {file: store.notes[file]["repeated_events"] for file in samples.file}
    every["distinct_events"] = every.of_events - every.file.map(repeated)
    every = every.merge(nodes.filter(["population", "mostly_one_subject", MARK]), "left")
    numbers = [leaf.number for leaf in tree.leaves]
    in_order = pd.MultiIndex.from_product([samples.file, numbers], names=["file", "population"])
    by_sample = in_order.to_frame(index=False).merge(every, "left")[every.columns]
    by_sample = by_sample.join(pd.DataFrame(middles.reshape(-1, len(columns)), columns=columns))
    means = levels.means.reshape(-1, len(columns))
    by_sample = by_sample.join(pd.DataFrame(means, columns=[f"mean {one}" for one in channels]))

    sizes = counts.sum(axis=0)
    typical = (np.nan_to_num(middles) * counts[..., None]).sum(axis=0)
    typical /= np.where(sizes > 0, sizes, np.nan)[:, None]
    types = nodes.set_index("population").loc[numbers].reset_index().drop(columns=["kind", "depth"])
    types = types.join(pd.DataFrame(typical, columns=columns))
    markers = levels.markers(np.flatnonzero(sizes), channels, tube.calibration.n_defining)
    markers["population"] = np.take(numbers, markers.population - 1)
    markers = types[["population", "name"]].merge(markers)

    parents = every[~every.population.isin(numbers)]
    shown = _shown_events(pool(selected, _POOLED, seed), tree, channels, seed)
    tables = [by_sample, parents, nodes, types, markers, _names_table(tree), shown]
    return Description(*(pd.DataFrame({"tube": tube.name}, one.index).join(one) for one in tables))


def _nodes_table(tree: PopulationTree, counted: pd.DataFrame) -> pd.DataFrame:
    scores, stability = tree.fitted.method.scores(), stabilities(tree)
    depths, rows = {0: 0}, []
    for node in tree.shown:
        depths[node.number] = depths[node.parent] + 1
        is_cluster = len(node.labels) == 1 and not node.is_cut
        significance = scores[node.labels[0]] if is_cluster else np.nan
        rows.append((node.number, node.name, significance, tree.names[node.parent]))
    table = pd.DataFrame(rows, columns=["population", "name", "significance", "parent"])
    numbers, own = table.population, counted.groupby("population")
    table.insert(2, "mean_share", numbers.map(own.share.mean()))
    # By shares, so that a large file does not make every population its subject's own.
    by_subject = counted.groupby(["subject", "population"]).share.mean().unstack()
    largest = numbers.map(by_subject.max() / by_subject.sum())
    table.insert(4, "largest_subject_part", largest)
    table.insert(5, "mostly_one_subject", (largest > 0.5) & (len(by_subject) > 2))
    return table.assign(
        mean_share_of_parent=numbers.map(own.share_of_parent.mean()),
        kind=["population" if node.labels else "parent" for node in tree.shown],
        depth=numbers.map(depths),
        cut_of_continuum=[node.is_cut for node in tree.shown],
        cut_at=[str(node.cuts[-1]) if node.is_cut else "" for node in tree.shown],
        stability=numbers.map(stability),
        phenotype=[node.phenotype for node in tree.shown],
    )


def _names_table(tree: PopulationTree) -> pd.DataFrame:
    """Each parent before its children."""
    names = {0: tree.names[0]} | {node.number: node.name for node in tree.nodes}

    def below(number: int) -> list[Node]:
        children = (node for node in tree.nodes if node.parent == number)
        return [node for child in children for node in (child, *below(child.number))]

    table = pd.DataFrame(below(0)).rename(columns={"number": "population"})
    table["share"] = table.fingerprint.map(share_in)
    return table.assign(parent=table.parent.map(names)).drop(columns=["labels", "cuts"])


def _shown_events(
    pooled: np.ndarray, tree: PopulationTree, channels: list[str], seed: int
) -> pd.DataFrame:
    rng, numbers = np.random.default_rng(seed), tree.numbers(pooled)
    drawn = [thinned(np.arange(len(pooled)), _BACKGROUND, rng)]
    drawn += [
        thinned(np.flatnonzero(numbers == leaf.number), _OF_EACH, rng) for leaf in tree.leaves
    ]
    rows = np.concatenate(drawn)
    shown = pd.DataFrame(
        {"population": numbers[rows], "background": np.arange(len(rows)) < len(drawn[0])}
    )
    return shown.join(pd.DataFrame(pooled[rows], columns=[f"value {label}" for label in channels]))
