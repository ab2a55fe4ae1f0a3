"""The analyst's changes to a tree: her names, and the populations that she divides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from levelgate.errors import listing
from levelgate.levelset.divisions import Division, best_cut
from levelgate.populations.fingerprints import fingerprint, matches
from levelgate.populations.names_file import GivenName
from levelgate.populations.naming import phenotype, same_name, unused, word
from levelgate.populations.profiles import MarkerScales, Panel, Profile, as_word, short_label
from levelgate.populations.tree import Node, PopulationTree

_ENOUGH, _FEWEST = 20_000, 20  # Events on which a cut is chosen.


@dataclass
class Edits:
    """What became of her wishes in one tube."""

    matched: list[str] = field(default_factory=list)  # The fingerprints that found a population.
    divided: dict[str, str] = field(default_factory=dict)  # By name: why not, or else nothing.


def edited(
    tree: PopulationTree,
    names: Sequence[GivenName],
    divide: Mapping[str, str | None],
    panel: Panel,
    pool: Callable[[], np.ndarray],
) -> tuple[PopulationTree, Edits]:
    """`divide` gives a marker, or None, for each name. A part can be named and divided in turn."""
    editor = _Editor(tree, panel, pool() if divide else np.empty(0))
    editor.rename(names)
    while wish := next((one for one in divide if editor.can_try(one)), None):
        editor.edits.divided[wish] = editor.divide(wish, divide[wish])
        editor.rename(names)
    return editor.tree(), editor.edits


class _Editor:
    def __init__(self, tree: PopulationTree, panel: Panel, pool: np.ndarray) -> None:
        self.found, self.panel, self.pool, self.edits = tree, panel, pool, Edits()
        self.nodes = [replace(node) for node in tree.nodes]
        self.divisions = list(tree.divisions)
        self.named: set[int] = set()  # The numbers that a line of her file has been matched to.

    def tree(self) -> PopulationTree:
        return replace(self.found, nodes=self.nodes, divisions=self.divisions)

    def rename(self, names: Sequence[GivenName]) -> None:
        waiting = [one for one in names if one.fingerprint not in self.edits.matched]
        nodes = [node for node in self.nodes if node.number not in self.named]
        pairs = matches([one.fingerprint for one in waiting], [node.fingerprint for node in nodes])
        for line, place in pairs.items():
            self.edits.matched.append(waiting[line].fingerprint)
            nodes[place].name = waiting[line].name or nodes[place].suggested_name
            if waiting[line].name:
                self.named.add(nodes[place].number)
        # Only her own names merge: a suggested one that happens to be the same gives way.
        hers = {same_name(node.name) for node in self.nodes if node.number in self.named}
        for node in self.nodes:
            is_suggested = node.number not in self.named and node.name == node.suggested_name
            if is_suggested and same_name(node.name) in hers:
                node.name = node.suggested_name = unused(
                    node.name, (one.name for one in self.nodes)
                )

    def _called(self, wish: str) -> list[Node]:
        """The nodes of this name, or else those that merge with the one suggested under it."""
        names = [node.name for node in self.nodes if same_name(node.name) == same_name(wish)]
        names += [
            node.name for node in self.nodes if same_name(node.suggested_name) == same_name(wish)
        ]
        return [
            node for node in self.nodes if names and same_name(node.name) == same_name(names[0])
        ]

    def can_try(self, wish: str) -> bool:
        return wish not in self.edits.divided and bool(self._called(wish))

    def divide(self, wish: str, marker: str | None) -> str:
        """Returns why it cannot be done, or else nothing."""
        nodes, tree = self._called(wish), self.tree()
        if any(node.is_cut and node.parent in {one.number for one in nodes} for node in self.nodes):
            return ""  # The stored model has divided it.
        is_parent = any(not node.labels and node.number in tree.names for node in nodes)
        if is_parent or not (nodes := [node for node in nodes if node.labels]):
            return "it is a parent. Name one of its populations"
        if not len(channels := self._channels(marker)):
            return f"its tube has no marker {marker}. Choose from: {listing(self.panel.labels)}"
        labels = tree.labels(self.pool)
        every = [Profile.of(self.pool, np.flatnonzero(labels == one)) for one in np.unique(labels)]
        scales = MarkerScales.of(self.panel, self.pool, every)
        own = [label for node in nodes for label in node.labels]
        if len(rows := np.flatnonzero(np.isin(labels, own))) < _FEWEST:
            return f"it has under {_FEWEST} events"
        some = self.pool[rows[:: len(rows) // _ENOUGH + 1]]
        gain, place, threshold = best_cut((some / scales.span)[:, channels])
        if gain <= 0:
            return "its events do not vary"
        channel = int(channels[place])
        threshold *= float(scales.span[channel])

        first = tree.n_clusters + len(self.divisions)
        self.divisions += [Division(label, channel, threshold) for label in own]
        is_above = self.pool[rows, channel] > threshold
        sides = [Profile.of(self.pool, rows[side]) for side in (is_above, ~is_above)]
        words = _words_of_sides(sides, channel, scales)
        for node in nodes:
            node.labels = []
        for labelled, side, ending in zip(
            [[*range(first, first + len(own))], own], sides, words, strict=True
        ):
            name = unused(f"{nodes[0].name} {ending}", (node.name for node in self.nodes))
            number = max(node.number for node in self.nodes) + 1
            marks = phenotype(side, scales), fingerprint(side, scales, is_parent=False)
            self.nodes.append(Node(number, name, name, nodes[0].number, labelled, True, *marks))
        return ""

    def _channels(self, marker: str | None) -> np.ndarray:
        """The marker's, or else the stained channels that define populations, if there are any."""
        if marker:
            spellings = {one.casefold() for one in (marker, as_word(short_label(marker)))}
            return np.flatnonzero([one.casefold() in spellings for one in self.panel.labels])
        is_stained = ~self.panel.is_scatter[: self.panel.n_defining]
        return np.flatnonzero(is_stained | ~is_stained.any())


def _words_of_sides(sides: list[Profile], channel: int, scales: MarkerScales) -> list[str]:
    upper, lower = (scales.grades(side)[channel] for side in sides)
    if upper == lower:
        return [scales.panel.labels[channel] + ending for ending in ("hi", "lo")]
    return [word(scales, channel, grade) for grade in (upper, lower)]


def unapplied(
    names: Sequence[GivenName], divide: Mapping[str, str | None], tubes: Sequence[Edits]
) -> pd.DataFrame:
    """The setting, the name and the reason, for each wish that no tube could meet."""
    matched = {one for edits in tubes for one in edits.matched}
    lost = [one.name for one in names if one.name and one.fingerprint not in matched]
    found = [("population_names", name, "no population matches it now") for name in lost]
    for wish in divide:
        reasons = [edits.divided[wish] for edits in tubes if wish in edits.divided]
        if all(reasons):
            found.append(("divide", wish, [*reasons, "no population has that name"][0]))
    return pd.DataFrame(found, columns=["setting", "name", "reason"])
