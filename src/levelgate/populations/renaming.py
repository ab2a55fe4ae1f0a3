"""Putting the names in the analyst's file on the populations that she meant."""

from collections.abc import Sequence

from levelgate.populations.fingerprints import matches
from levelgate.populations.names_file import GivenName
from levelgate.populations.naming import same_name, unused
from levelgate.populations.tree import Node, PopulationTree


class Renamer:
    """`withheld` are the fingerprints of lines that must not be applied."""

    def __init__(
        self, found: PopulationTree, lines: Sequence[GivenName], withheld: set[str]
    ) -> None:
        self.found, self.lines, self.withheld = found, lines, withheld
        self.outcomes: dict[str, str] = {}  # Of each line that matched: why not, or else nothing.
        self.applied: dict[int, GivenName] = {}  # By the node's number.

    def rename(self, nodes: list[Node]) -> None:
        """Change the nodes. It can be called again, once there are more."""
        pairs = matches([one.fingerprint for one in self.lines], [one.fingerprint for one in nodes])
        lines = {nodes[place].number: self.lines[at] for at, place in pairs.items()}
        for node in nodes:
            if (line := lines.get(node.number)) and line.fingerprint not in self.outcomes:
                self.outcomes[line.fingerprint] = reason = self._why_not(node, lines)
                if not reason:
                    node.name, node.new_parent = line.name or node.suggested_name, line.new_parent
                    self.applied[node.number] = line
        self._make_way(nodes)

    def _why_not(self, node: Node, lines: dict[int, GivenName]) -> str:
        if lines[node.number].fingerprint in self.withheld:
            return "another population of that name has no match now."
        stored = self.found.nodes
        merged = [one for one in stored if same_name(one.name) == same_name(node.name)]
        parents = {one.parent for one in stored}
        was_divided = any(not one.labels and one.number not in parents for one in merged)
        names = [lines[one.number].name if one.number in lines else one.name for one in merged]
        if was_divided and len(set(map(same_name, names))) > 1:
            return "the stored model has merged it with another, and divided the two."
        return ""

    def _make_way(self, nodes: list[Node]) -> None:
        """Only her own names merge: a suggested one that happens to be the same gets a number."""
        hers = {number: same_name(line.name) for number, line in self.applied.items() if line.name}
        for node in nodes:
            is_suggested = node.number not in hers and node.name == node.suggested_name
            if is_suggested and same_name(node.name) in hers.values():
                node.name = node.suggested_name = unused(node.name, (one.name for one in nodes))

    def check_moves(self, tree: PopulationTree) -> None:
        parents = {same_name(node.name): same_name(tree.names[node.parent]) for node in tree.shown}
        for node in tree.nodes:
            line, parent = self.applied.get(node.number), parents.get(same_name(node.name))
            if line and line.new_parent and parent != same_name(line.new_parent):
                self.outcomes[line.fingerprint] = (
                    f"it has the name, but cannot go under '{line.new_parent}'. A parent needs two "
                    "populations or more, and cannot be one itself or lie within this one."
                )
