"""A tube's populations as a tree: which events belong to each, its name, and its parent."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from levelgate.levelset.divisions import Division, divided
from levelgate.methods.fitting import FittedMethod
from levelgate.populations.naming import same_name, unused

ALL_EVENTS = "all events"  # The root, whose number is 0.
REST = ", other"


@dataclass(frozen=True)
class Cut:
    marker: str
    is_above: bool
    threshold: float  # On the transformed scale.

    def __str__(self) -> str:
        return f"{self.marker} {'>' if self.is_above else '<='} {self.threshold:g}"


@dataclass
class Node:
    number: int
    name: str
    suggested_name: str
    parent: int
    labels: list[int]  # Of its events: clusters, or parts that divisions made. A parent has none.
    cuts: list[Cut] = field(default_factory=list)  # That the analyst asked for.
    phenotype: str = ""
    fingerprint: str = ""
    new_parent: str = ""  # The name of the one that she has moved it to.

    @property
    def is_cut(self) -> bool:
        """Whether it is a part of a continuum, which no valley bounds."""
        return bool(self.cuts)


@dataclass
class PopulationTree:
    """`nodes` are as they were found or divided. Those of equal name are one population."""

    fitted: FittedMethod
    nodes: list[Node]
    divisions: list[Division] = field(default_factory=list)
    # For each repeat of the fit: the events that each cluster shares with each of the repeat's.
    overlaps: list[np.ndarray] = field(default_factory=list)

    @cached_property
    def shown(self) -> list[Node]:
        """The populations and their parents, each parent before its children."""
        nodes = {node.number: replace(node) for node in self.nodes}
        namesakes = defaultdict(list)
        for number in sorted(nodes):
            namesakes[same_name(nodes[number].name)].append(number)
        # Parents first, so that merged populations find the merged parent above them.
        for numbers in sorted(
            namesakes.values(), key=lambda some: all(nodes[one].labels for one in some)
        ):
            if len(numbers) > 1:
                _merge(nodes, numbers)
        _move(nodes, max(node.number for node in self.nodes))
        return _below(0, nodes)

    @cached_property
    def leaves(self) -> list[Node]:
        """The populations that share out the events, by number."""
        return sorted((node for node in self.shown if node.labels), key=lambda node: node.number)

    @cached_property
    def names(self) -> dict[int, str]:
        return {0: ALL_EVENTS} | {node.number: node.name for node in self.shown}

    def holds(self, numbers: list[int]) -> np.ndarray:
        """(leaves, numbers): whether each leaf is, or lies within, each of these populations."""
        nodes = {node.number: node for node in self.shown}
        paths = [_path(leaf.number, nodes) for leaf in self.leaves]
        return np.array([[number in path for number in numbers] for path in paths], bool)

    def labels(self, events: np.ndarray) -> np.ndarray:
        return divided(events, self.fitted.labels(events), self.n_clusters, self.divisions)

    def places(self, events: np.ndarray) -> np.ndarray:
        """Each event's place among the leaves."""
        place_of_label = np.zeros(self.n_clusters + len(self.divisions), int)
        for place, leaf in enumerate(self.leaves):
            place_of_label[leaf.labels] = place
        return place_of_label[self.labels(events)]

    def numbers(self, events: np.ndarray) -> np.ndarray:
        """Each event's population, by the number that it has in the tables."""
        return np.array([leaf.number for leaf in self.leaves])[self.places(events)]

    @property
    def n_clusters(self) -> int:
        return self.fitted.method.n_clusters

    def check(self, d: int) -> None:
        """Raise ValueError or KeyError if a tree that was read from a file is damaged."""
        labels = sorted(label for leaf in self.leaves for label in leaf.labels)
        if labels != list(range(self.n_clusters + len(self.divisions))):
            raise ValueError("its populations do not share out the events")
        if not all(0 <= division.channel < d for division in self.divisions):
            raise ValueError("a division has no channel")


def _path(number: int, nodes: dict[int, Node]) -> list[int]:
    """From a node up to the root."""
    path = [number]
    while path[-1] and len(path) <= len(nodes):
        path.append(nodes[path[-1]].parent)
    return path


def _nearest_common(numbers: list[int], nodes: dict[int, Node]) -> int:
    paths = [_path(number, nodes) for number in numbers]
    return next(one for one in paths[0] if all(one in path for path in paths))


def _move(nodes: dict[int, Node], last_number: int) -> None:
    """Put nodes under the parents that she has named. A new name makes a parent."""
    moving = defaultdict(list)
    for node in nodes.values():
        if node.new_parent:
            moving[same_name(node.new_parent)].append(node)
    known = {ALL_EVENTS: 0} | {same_name(node.name): node.number for node in nodes.values()}
    for key, children in moving.items():
        if (parent := known.get(key)) is None:
            parent = last_number = last_number + 1
            above = _nearest_common([child.parent for child in children], nodes)
            nodes[parent] = Node(parent, children[0].new_parent, "", above, [])
        is_leaf = parent and nodes[parent].labels
        for child in children:
            if not is_leaf and child.number not in _path(parent, nodes):
                child.parent = parent


def _merge(nodes: dict[int, Node], numbers: list[int]) -> None:
    """Make these one node, under the nearest parent that holds them all."""
    common = _nearest_common(numbers, nodes)
    parents = [number for number in numbers if not nodes[number].labels]
    leaves = [nodes[number] for number in numbers if nodes[number].labels]
    kept = nodes[common if common in numbers else (parents or numbers)[0]]
    kept.parent = kept.parent if kept.number == common else common
    for node in nodes.values():
        node.parent = kept.number if node.parent in parents else node.parent
    new_parent = max(nodes[number].new_parent for number in numbers)
    if leaves:
        first = leaves[0]
        first.labels = [label for leaf in leaves for label in leaf.labels]
        first.cuts = max((leaf.cuts for leaf in leaves), key=len)
        first.phenotype = _shared_words([leaf.phenotype for leaf in leaves])
        if parents:  # A population that is named as a parent is the rest of that parent.
            first.parent, first.new_parent = kept.number, ""
            first.name = unused(kept.name + REST, (node.name for node in nodes.values()))
    kept.new_parent = new_parent
    for number in {*numbers} - {kept.number, *(leaf.number for leaf in leaves[:1])}:
        del nodes[number]


def _shared_words(phenotypes: list[str]) -> str:
    first, *others = (phenotype.split() for phenotype in phenotypes)
    return " ".join(word for word in first if all(word in other for other in others))


def _below(number: int, nodes: dict[int, Node]) -> list[Node]:
    """A parent that is left with one child gives way to it, and one with none is dropped."""
    found = []
    for child in [node for node in nodes.values() if node.parent == number]:
        below = _below(child.number, nodes)
        children = [node for node in below if node.parent == child.number]
        if len(children) > 1:
            child.phenotype = _shared_words([node.phenotype for node in children])
        if child.labels or len(children) > 1:
            found += [child, *below]
        elif children:
            children[0].parent = number
            if children[0].name == child.name + REST:
                children[0].name = child.name
            found += below
    return found
