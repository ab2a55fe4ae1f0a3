"""Cutting a named population in two at one marker's threshold."""

import re

import numpy as np

from levelgate.errors import suggestion
from levelgate.levelset.divisions import Division, best_cut
from levelgate.populations.fingerprints import fingerprint
from levelgate.populations.naming import phenotype, same_name, unused, word
from levelgate.populations.profiles import MarkerScales, Panel, Profile, as_word, short_label
from levelgate.populations.tree import REST, Cut, Node, PopulationTree

_ENOUGH, _FEWEST = 20_000, 20  # Events on which a cut is chosen.


def called(name: str, nodes: list[Node]) -> list[Node]:
    """The nodes of this name, or else those that merge with the one suggested under it."""
    key = same_name(name)
    keys = [key for node in nodes if same_name(node.name) == key]
    keys += [same_name(node.name) for node in nodes if same_name(node.suggested_name) == key]
    if not keys and key.endswith(REST):
        return [node for node in called(key.removesuffix(REST), nodes) if node.labels]
    return [node for node in nodes if same_name(node.name) in keys[:1]]


def divide(tree: PopulationTree, name: str, by: str | None, panel: Panel, pool: np.ndarray) -> str:
    """Add to the tree's nodes and divisions. Returns why that cannot be done, or else nothing.

    `by` is a marker, perhaps with its threshold: "CD45RA > 2.5".
    """
    given = re.fullmatch(r"(.+?)\s*>\s*(-?\d+\.?\d*)\s*", by or "")
    marker, threshold = (given[1], float(given[2])) if given else (by, None)
    nodes, channels = called(name, tree.nodes), _channels(marker, panel)
    if not len(channels):
        return f"its tube has no marker {marker}. {suggestion(marker or '', panel.labels)}"
    numbers = {node.number for node in nodes}
    if cuts := [node.cuts[-1] for node in tree.nodes if node.is_cut and node.parent in numbers]:
        is_as_asked = not marker or cuts[0].marker == panel.labels[channels[0]]
        is_as_asked &= threshold in (None, cuts[0].threshold)
        return "" if is_as_asked else f"it is already divided, at {cuts[0]}."
    is_parent = any(not node.labels and node.number in tree.names for node in nodes)
    if is_parent or not (nodes := [node for node in nodes if node.labels]):
        return "it is a parent. Name one of its populations."

    labels = tree.labels(pool)
    rows = np.flatnonzero(np.isin(labels, [label for node in nodes for label in node.labels]))
    if len(rows) < _FEWEST:
        return f"it has under {_FEWEST} events."
    every = [Profile.of(pool, np.flatnonzero(labels == label)) for label in np.unique(labels)]
    scales, channel = MarkerScales.of(panel, pool, every), int(channels[0])
    if threshold is None:
        some = pool[rows[:: len(rows) // _ENOUGH + 1]] / scales.span
        _, place, threshold = best_cut(some[:, channels])
        channel = int(channels[place])
        threshold = float(f"{threshold * scales.span[channel]:.4g}")  # As the tables give it.
    is_above = pool[rows, channel] > threshold
    if is_above.all() or not is_above.any():
        return f"its events all lie on one side of {panel.labels[channel]} = {threshold:g}."
    sides = [Profile.of(pool, rows[side]) for side in (is_above, ~is_above)]
    _add_parts(tree, nodes, channel, threshold, sides, scales)
    return ""


def _channels(marker: str | None, panel: Panel) -> np.ndarray:
    """The marker's, or else the stained channels that define populations, if there are any."""
    if marker:
        spellings = {one.casefold() for one in (marker, as_word(short_label(marker)))}
        return np.flatnonzero([one.casefold() in spellings for one in panel.labels])
    is_stained = ~panel.is_scatter[: panel.n_defining]
    return np.flatnonzero(is_stained | ~is_stained.any())


def _add_parts(
    tree: PopulationTree,
    nodes: list[Node],
    channel: int,
    threshold: float,
    sides: list[Profile],
    scales: MarkerScales,
) -> None:
    """The nodes give their labels to two parts. The first side is the upper."""
    below = [label for node in nodes for label in node.labels]
    above = [tree.n_clusters + len(tree.divisions) + at for at in range(len(below))]
    tree.divisions += [Division(label, channel, threshold) for label in below]
    for node in nodes:
        node.labels = []
    whole, marker = nodes[0], scales.panel.labels[channel]
    endings = [word(scales, channel, scales.grades(side)[channel]) for side in sides]
    if endings[0] == endings[1]:
        endings = [f"{marker}hi", f"{marker}lo"]
    for labels, side, ending in zip([above, below], sides, endings, strict=True):
        name = unused(f"{whole.name} {ending}", (node.name for node in tree.nodes))
        number = max(node.number for node in tree.nodes) + 1
        cuts = [*whole.cuts, Cut(marker, labels is above, threshold)]
        part = Node(number, name, name, whole.number, labels, cuts, phenotype(side, scales))
        part.fingerprint = fingerprint(
            side, scales, str([(one.marker, one.is_above) for one in cuts])
        )
        tree.nodes.append(part)
