"""From a tube's fitted clusters, or a stored tree, to the tree that the analyst starts from."""

from dataclasses import replace
from typing import Any

import numpy as np

from levelgate.cohort.samples import VisitFiles
from levelgate.cohort.tube import Tube
from levelgate.levelset.hierarchy import SCREENED_EVENTS
from levelgate.methods.fitting import FittedMethod, fit, pool
from levelgate.methods.selection import SelectedEvents, Selection
from levelgate.populations.fingerprints import CLUSTER, fingerprint
from levelgate.populations.lineages import arranged
from levelgate.populations.naming import phenotype
from levelgate.populations.profiles import MarkerScales, Panel, Profile
from levelgate.populations.stability import overlaps
from levelgate.populations.tree import PopulationTree


def pooled_events(tube: Tube, seed: int) -> np.ndarray:
    """Enough of them to hold the rarest population that can be found."""
    return pool(SelectedEvents.of(tube), SCREENED_EVENTS, seed)


def find_tree(
    tube: Tube,
    fitted: FittedMethod,
    options: Any,
    selection: Selection,
    most_events: int,
    repeats: int,
) -> PopulationTree:
    """`options`, `selection` and `most_events` are those of the fit, for doing it again."""
    events, panel = pooled_events(tube, selection.seed), Panel.of(tube.name, tube.calibration)
    labels = fitted.labels(events)
    tree = arranged(fitted, events, labels, panel)

    def fit_again(members: list[VisitFiles], seed: int) -> FittedMethod:
        selected = SelectedEvents.of(replace(tube, members=members), selection)
        return fit(selected, fitted.name, options, most_events, seed, panel.n_defining)

    members = SelectedEvents.of(tube).members
    tree.overlaps = overlaps(
        members, fit_again, events, labels, tree.n_clusters, repeats, selection.seed
    )
    return tree


def adopt_tree(tube: Tube, stored: PopulationTree, seed: int) -> PopulationTree:
    """A model of format 1 has only names. The rest is then taken from this tube's events."""
    tube.refuse_copies()
    if any(node.fingerprint for node in stored.nodes):
        return stored
    events = pooled_events(tube, seed)
    numbers = stored.numbers(events)
    profiles = {
        one: Profile.of(events, np.flatnonzero(numbers == one)) for one in np.unique(numbers)
    }
    scales = MarkerScales.of(Panel.of(tube.name, tube.calibration), events, list(profiles.values()))
    for node in stored.nodes:
        if profile := profiles.get(node.number):
            node.phenotype = phenotype(profile, scales)
            node.fingerprint = fingerprint(profile, scales, CLUSTER)
    return stored
