"""Arranging clusters as a gating strategy would: T cells, then CD4 T cells."""

import re

import numpy as np

from levelgate.methods.fitting import FittedMethod
from levelgate.populations.fingerprints import CLUSTER, PARENT, fingerprint
from levelgate.populations.naming import Words, phenotype, telling_words, unused
from levelgate.populations.profiles import POSITIVE, MarkerScales, Panel, Profile
from levelgate.populations.tree import ALL_EVENTS, Node, PopulationTree

# Where one of these parts the clusters, it comes before any other marker.
_LINEAGES, _OF_T_CELLS = ("CD3", "CD19", "CD20", "CD14"), ("CD4", "CD8")
_DEEPEST = 3  # Parents above a population.
_APART = 1.0  # The least gap between the two sides of a gate: see `Profile.gaps`.
_LINEAGE_APART = 0.6
_LEAST_OUTSIDE = 0.05  # A gate that leaves out a smaller share is no step of a strategy.

Family = tuple[int | None, list[int]]  # The channel that gates some clusters, and those.


def arranged(
    fitted: FittedMethod, pool: np.ndarray, labels: np.ndarray, panel: Panel
) -> PopulationTree:
    """`labels` are the clusters of the pooled events."""
    lineages = _Lineages(pool, labels, fitted.method.n_clusters, panel)
    if len(present := list(lineages.profiles)) > 1:
        lineages.add_children(present, 0, {}, 0)
    else:
        lineages.add(present, 0, ALL_EVENTS)
    for label in sorted(set(range(fitted.method.n_clusters)) - set(present)):
        name = f"cluster {label + 1}"
        lineages.nodes.append(Node(label + 1, name, name, 0, [label]))
    return PopulationTree(fitted, lineages.nodes)


class _Lineages:
    def __init__(self, pool: np.ndarray, labels: np.ndarray, n_clusters: int, panel: Panel) -> None:
        self.pool, self.last_number = pool, n_clusters
        self.rows = {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist()}
        self.profiles = {label: Profile.of(pool, rows) for label, rows in self.rows.items()}
        self.scales = MarkerScales.of(panel, pool, list(self.profiles.values()))
        self.nodes: list[Node] = []

    def profile(self, clusters: list[int]) -> Profile:
        if len(clusters) == 1:
            return self.profiles[clusters[0]]
        return Profile.of(self.pool, np.concatenate([self.rows[label] for label in clusters]))

    def add(self, clusters: list[int], parent: int, name: str) -> int:
        """Returns its number. A cluster keeps its own, and the parents' follow those."""
        is_parent = len(clusters) > 1
        self.last_number += is_parent
        number = self.last_number if is_parent else clusters[0] + 1
        name, profile = unused(name, (node.name for node in self.nodes)), self.profile(clusters)
        node = Node(number, name, name, parent, [] if is_parent else clusters)
        node.phenotype = "" if is_parent else phenotype(profile, self.scales)
        node.fingerprint = fingerprint(profile, self.scales, PARENT if is_parent else CLUSTER)
        self.nodes.append(node)
        return number

    def add_children(self, clusters: list[int], parent: int, inherited: Words, depth: int) -> None:
        families = self._families(clusters, inherited) if depth < _DEEPEST else []
        gated = {label for _, family in families for label in family}
        families += [(None, [label]) for label in clusters if label not in gated]
        families.sort(key=lambda family: -sum(len(self.rows[label]) for label in family[1]))
        profiles = [self.profile(family) for _, family in families]
        for at, (channel, family) in enumerate(families):
            siblings = profiles[:at] + profiles[at + 1 :]
            if len(family) == 1 and channel not in self._channels_of(_LINEAGES + _OF_T_CELLS):
                channel = None  # It was the last of the rest, and other markers may say more.
            members = [self.profiles[label] for label in family]
            words = telling_words(profiles[at], members, siblings, self.scales, channel, inherited)
            number = self.add(family, parent, " ".join(words.values()))
            if len(family) > 1:
                self.add_children(family, number, words, depth + 1)

    def _families(self, clusters: list[int], inherited: Words) -> list[Family]:
        """Gate the clusters that are positive for one marker, and go on with the rest."""
        is_t_cells = any(inherited.get(at, "").endswith("+") for at in self._channels_of(("CD3",)))
        families = []
        while len(clusters) > 1 and (
            gate := self._gate(clusters, _OF_T_CELLS if is_t_cells else _LINEAGES)
        ):
            families.append(gate)
            clusters = [label for label in clusters if label not in gate[1]]
        return families

    def _channels_of(self, markers: tuple[str, ...]) -> list[int]:
        """Among those that define populations. CD3 may be called CD3e, and CD8 CD8a."""
        labels = self.scales.panel.labels[: self.scales.panel.n_defining]
        return [
            at
            for marker in markers
            for at, label in enumerate(labels)
            if re.fullmatch(f"{marker}[a-e]?", label, re.I)
        ]

    def _gate(self, clusters: list[int], lineages: tuple[str, ...]) -> Family | None:
        """A lineage marker's, or else the one whose sides differ most in all channels together."""
        scales, d = self.scales, self.scales.panel.n_defining
        profiles = [self.profiles[label] for label in clusters]
        is_inside = np.array([scales.grades(one)[:d] == POSITIVE for one in profiles])
        weights = np.sqrt([one.share for one in profiles])
        places = np.array([(one.median / scales.span)[:d] for one in profiles])
        places -= np.average(places, axis=0, weights=weights)

        gaps, gains = np.zeros(d), np.zeros(d)
        outside = np.average(~is_inside, axis=0, weights=weights**2)
        for at in np.flatnonzero(is_inside.any(axis=0) & (outside >= _LEAST_OUTSIDE)).tolist():
            inside = is_inside[:, at]
            gaps[at] = _gap(profiles, inside, weights, at, 0.03 * scales.span[at])
            balance = weights[inside].sum() * weights[~inside].sum()
            gains[at] = np.square(weights[inside] @ places[inside]).sum() / balance
        best = [at for at in self._channels_of(lineages) if gaps[at] >= _LINEAGE_APART]
        best += [at for at in np.argsort(-gains, kind="stable").tolist() if gaps[at] >= _APART]
        return (best[0], np.compress(is_inside[:, best[0]], clusters).tolist()) if best else None


def _gap(
    profiles: list[Profile],
    inside: np.ndarray,
    weights: np.ndarray,
    channel: int,
    least_spread: float,
) -> float:
    """Between a cluster within a gate and one outside it: the mean, with wide gaps cut to 2."""
    medians, below, above = np.array([(one.median, one.below, one.above) for one in profiles])[
        ..., channel
    ].T
    steps = medians[inside, None] - medians[~inside]
    gaps = steps / (below[inside, None] + above[~inside] + least_spread)
    return np.average(np.minimum(gaps, 2), weights=np.outer(weights[inside], weights[~inside]))
