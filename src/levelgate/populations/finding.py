"""From a tube's fitted clusters, or a stored tree, to the tree that the analyst starts from."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from levelgate.cohort.tube import Tube
from levelgate.levelset.hierarchy import SCREENED_EVENTS
from levelgate.methods.fitting import FittedMethod, fit, pool
from levelgate.methods.selection import SelectedEvents, Selection
from levelgate.populations.fingerprints import CLUSTER, fingerprint
from levelgate.populations.lineages import arranged
from levelgate.populations.naming import phenotype
from levelgate.populations.profiles import MarkerScales, Panel, Profile
from levelgate.populations.stability import overlaps, resampled
from levelgate.populations.tree import PopulationTree


def pooled_events(tube: Tube, seed: int) -> np.ndarray:
    """Enough of them to hold the rarest population that can be found."""
    return pool(SelectedEvents.of(tube), SCREENED_EVENTS, seed)


def find_tree(
    tube: Tube, fitted: FittedMethod, refits: Iterable[np.ndarray], seed: int
) -> PopulationTree:
    """`refits` are what `refit` gave."""
    events, panel = pooled_events(tube, seed), Panel.of(tube.name, tube.calibration)
    labels = fitted.labels(events)
    tree = arranged(fitted, events, labels, panel)
    tree.overlaps = [overlaps(labels, again, tree.n_clusters) for again in refits]
    return tree


def refit(
    tube: Tube,
    method: str,
    options: Any,
    selection: Selection,
    most_events: int,
    repeat: int,
    repeats: int,
) -> np.ndarray:
    """The labels of the pooled events under one of so many repeats of the fit."""
    members, seed = resampled(SelectedEvents.of(tube).members, repeats, selection.seed)[repeat]
    selected = SelectedEvents.of(replace(tube, members=members), selection)
    fitted = fit(selected, method, options, most_events, seed, tube.calibration.n_defining)
    labels = fitted.labels(pooled_events(tube, selection.seed))
    return labels.astype(np.min_scalar_type(fitted.method.n_clusters))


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
