"""The analyst's changes to a tree: her names, and the populations that she divides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from levelgate.errors import listing
from levelgate.levelset.divisions import Division, best_cut
from levelgate.populations.fingerprints import fingerprint, matches
from levelgate.populations.names_file import GivenName
from levelgate.populations.naming import phenotype, same_name, unused, word
from levelgate.populations.profiles import MarkerScales, Panel, Profile, as_word, short_label
from levelgate.populations.tree import REST, Node, PopulationTree

_ENOUGH, _FEWEST = 20_000, 20  # Events on which a cut is chosen.

type Wishes = Sequence[
    tuple[str, str | None]
]  # Each name to divide, and the marker if she chose it.


@dataclass
class Edits:
    """What became of her wishes in one tube."""

    matched: list[str] = field(default_factory=list)  # The fingerprints that found a population.
    divided: dict[str, str] = field(default_factory=dict)  # By name: why not, or else nothing.


def edited(
    tree: PopulationTree,
    names: Sequence[GivenName],
    divide: Wishes,
    panel: Panel,
    pool: Callable[[], np.ndarray],
) -> tuple[PopulationTree, Edits]:
    """Populations are divided in the order given. A part can be named and divided in turn."""
    editor = _Editor(tree, panel, pool() if divide else np.empty(0))
    editor.rename(names)
    while wish := next((one for one in divide if editor.can_try(one[0])), None):
        editor.edits.divided[wish[0]] = editor.divide(*wish)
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
        pairs = matches(
            [one.fingerprint for one in names], [node.fingerprint for node in self.nodes]
        )
        lines = {self.nodes[place].number: names[line] for line, place in pairs.items()}
        new = {
            node.number: lines[node.number].name or node.suggested_name
            for node in self.nodes
            if node.number in lines
        }
        for node in self.nodes:
            line = lines.get(node.number)
            if (
                line
                and line.fingerprint not in self.edits.matched
                and not self._would_part(node, new)
            ):
                self.edits.matched.append(line.fingerprint)
                node.name = new[node.number]
                if line.name:
                    self.named.add(node.number)
        # Only her own names merge: a suggested one that happens to be the same gives way.
        hers = {same_name(node.name) for node in self.nodes if node.number in self.named}
        for node in self.nodes:
            is_suggested = node.number not in self.named and node.name == node.suggested_name
            if is_suggested and same_name(node.name) in hers:
                node.name = node.suggested_name = unused(
                    node.name, (one.name for one in self.nodes)
                )

    def _would_part(self, node: Node, new: dict[int, str]) -> bool:
        """Whether it was merged and then divided in the stored tree, and would now stand alone."""
        stored = {one.number: one for one in self.found.nodes}
        if node.number not in stored:
            return False
        merged = [
            one
            for one in stored.values()
            if same_name(one.name) == same_name(stored[node.number].name)
        ]
        parents = {one.parent for one in stored.values()}
        is_divided = any(not one.labels and one.number not in parents for one in merged)
        return is_divided and len({same_name(new.get(one.number, one.name)) for one in merged}) > 1

    def _called(self, wish: str) -> list[Node]:
        """The nodes of this name, or else those that merge with the one suggested under it."""
        key = same_name(wish)
        keys = [key for node in self.nodes if same_name(node.name) == key]
        keys += [
            same_name(node.name) for node in self.nodes if same_name(node.suggested_name) == key
        ]
        if not keys and key.endswith(REST):
            return [node for node in self._called(key.removesuffix(REST)) if node.labels]
        return [node for node in self.nodes if same_name(node.name) in keys[:1]]

    def can_try(self, wish: str) -> bool:
        return wish not in self.edits.divided and bool(self._called(wish))

    def divide(self, wish: str, marker: str | None) -> str:
        """Returns why it cannot be done, or else nothing."""
        nodes, tree = self._called(wish), self.tree()
        numbers, channels = {node.number for node in nodes}, self._channels(marker)
        if parts := [node for node in self.nodes if node.is_cut and node.parent in numbers]:
            used = parts[0].cuts[-1][:-1]
            is_as_asked = not marker or used in [self.panel.labels[at] for at in channels]
            return "" if is_as_asked else f"it is already divided by {used}"
        is_parent = any(not node.labels and node.number in tree.names for node in nodes)
        if is_parent or not (nodes := [node for node in nodes if node.labels]):
            return "it is a parent. Name one of its populations"
        if not len(channels):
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
        self._cut(nodes, rows, channel, threshold * float(scales.span[channel]), scales)
        return ""

    def _cut(
        self,
        nodes: list[Node],
        rows: np.ndarray,
        channel: int,
        threshold: float,
        scales: MarkerScales,
    ) -> None:
        """The nodes, whose pooled events are `rows`, give their labels to two parts."""
        below = [label for node in nodes for label in node.labels]
        above = [self.found.n_clusters + len(self.divisions) + at for at in range(len(below))]
        self.divisions += [Division(label, channel, threshold) for label in below]
        for node in nodes:
            node.labels = []
        is_above, whole = self.pool[rows, channel] > threshold, nodes[0]
        sides = [Profile.of(self.pool, rows[side]) for side in (is_above, ~is_above)]
        endings = _words_of_sides(sides, channel, scales)
        for labels, side, ending, sign in zip([above, below], sides, endings, "><", strict=True):
            name = unused(f"{whole.name} {ending}", (node.name for node in self.nodes))
            number = max(node.number for node in self.nodes) + 1
            cuts = [*whole.cuts, self.panel.labels[channel] + sign]
            part = Node(number, name, name, whole.number, labels, cuts, phenotype(side, scales))
            part.fingerprint = fingerprint(side, scales, " ".join(cuts))
            self.nodes.append(part)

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


def unapplied(names: Sequence[GivenName], divide: Wishes, tubes: Sequence[Edits]) -> pd.DataFrame:
    """The setting, the name and the reason, for each wish that no tube could meet."""
    matched = {one for edits in tubes for one in edits.matched}
    lost = [one.name for one in names if one.name and one.fingerprint not in matched]
    found = [("population_names", name, "no population matches it now") for name in lost]
    for wish, _ in divide:
        reasons = [edits.divided[wish] for edits in tubes if wish in edits.divided]
        if all(reasons):
            found.append(("divide", wish, [*reasons, "no population has that name"][0]))
    return pd.DataFrame(found, columns=["setting", "name", "reason"])
