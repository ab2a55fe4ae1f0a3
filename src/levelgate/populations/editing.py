"""The analyst's changes to a tree: her names, and the populations that she divides."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from levelgate.errors import suggestion
from levelgate.populations.dividing import called, divide
from levelgate.populations.names_file import GivenName
from levelgate.populations.naming import same_name
from levelgate.populations.profiles import Panel
from levelgate.populations.renaming import Renamer
from levelgate.populations.tree import PopulationTree

# Each name to divide, with the marker if she chose it.
type Wishes = Sequence[tuple[str, str | None]]


@dataclass
class Edits:
    """What became of her wishes in one tube: for each that it knew, why not, or else nothing."""

    named: dict[str, str] = field(default_factory=dict)  # By fingerprint.
    divided: dict[str, str] = field(default_factory=dict)  # By name.
    names: list[str] = field(default_factory=list)  # All that the tube has in the end.


def edited(
    found: PopulationTree,
    names: Sequence[GivenName],
    wishes: Wishes,
    panel: Panel,
    pool: np.ndarray,
) -> tuple[PopulationTree, Edits]:
    """A name that she gave to several populations goes on all of them or on none."""
    withheld: set[str] = set()
    while True:
        tree, edits = _applied(found, Renamer(found, names, withheld), wishes, panel, pool)
        lost = {one.key for one in names if one.name and one.fingerprint not in edits.named}
        partial = {one.fingerprint for one in names if one.key in lost} & edits.named.keys()
        if partial <= withheld:
            return tree, edits
        withheld |= partial


def _applied(
    found: PopulationTree, renamer: Renamer, wishes: Wishes, panel: Panel, pool: np.ndarray
) -> tuple[PopulationTree, Edits]:
    """Populations are divided in the order given. A part can be named and divided in turn."""
    nodes, divisions = [replace(node) for node in found.nodes], list(found.divisions)
    edits = Edits(renamer.outcomes)
    while True:
        renamer.rename(nodes)
        tree = replace(found, nodes=nodes, divisions=divisions)  # Anew, as it caches its shape.
        waiting = [one for one in wishes if one[0] not in edits.divided and called(one[0], nodes)]
        if not waiting:
            renamer.check_moves(tree)
            return tree, replace(edits, names=[node.name for node in tree.shown])
        edits.divided[waiting[0][0]] = divide(tree, *waiting[0], panel, pool)


def unapplied(names: Sequence[GivenName], wishes: Wishes, tubes: Sequence[Edits]) -> pd.DataFrame:
    """A row for each wish that no tube could meet."""
    outcomes = {key: reason for edits in tubes for key, reason in edits.named.items()}
    rows: list[tuple[str, str, int | None, str]] = []
    for one in names:
        reason = outcomes.get(one.fingerprint, "no population matches it now.")
        if reason and (one.name or one.new_parent):
            rows.append(("population_names", one.name or one.suggested_name, one.line, reason))
    known = list({same_name(name): name for edits in tubes for name in edits.names}.values())
    for wish, _ in wishes:
        reasons = [edits.divided[wish] for edits in tubes if wish in edits.divided]
        if not reasons:
            rows.append(
                ("divide", wish, None, f"no population has that name. {suggestion(wish, known)}")
            )
        elif all(reasons):
            rows.append(("divide", wish, None, reasons[0]))
    return pd.DataFrame(rows, columns=["setting", "name", "line", "reason"])
