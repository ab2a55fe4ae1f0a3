"""The search of a tube of the workflow."""

from collections.abc import Container

import numpy as np

from levelgate.cohort.tube import Tube
from levelgate.findings.candidates import Drawn
from levelgate.findings.describing import Markers
from levelgate.findings.search import TubeSearch
from levelgate.findings.units import Samples
from levelgate.populations.profiles import Panel
from levelgate.populations.tree import PopulationTree
from levelgate.preprocess.calibration import Calibration
from levelgate.repeats import original_rows


def markers_of(calibration: Calibration) -> Markers:
    words = Panel.of("", calibration).labels
    return Markers(calibration.labels, words, calibration.transforms[: calibration.n_chosen])


def samples_of(tube: Tube) -> Samples:
    notes = {file: own for file, own in tube.notes.items() if own["events_used"]}
    sizes = np.array([own["events_used"] - own["repeated_events"] for own in notes.values()])

    def distinct_events(file: str) -> np.ndarray:
        events = tube.store.events(file)
        return events[original_rows(events)] if notes[file]["repeated_events"] else events

    return Samples(list(notes), sizes, tube.store.events, distinct_events)


def tube_search(
    tube: Tube,
    markers: Markers,
    tree: PopulationTree,
    seed: int,
    of_a_batch: Container[str] = (),
    drawn: Drawn | None = None,
) -> TubeSearch:
    """No gate is sought within a population that a batch made. `of_a_batch` names those."""

    def populations(events: np.ndarray) -> dict[str, np.ndarray]:
        places, holds = tree.places(events), tree.holds([node.number for node in tree.shown])
        pairs = zip(tree.shown, holds.T, strict=True)
        return {node.name: own[places] for node, own in pairs if node.name not in of_a_batch}

    return TubeSearch(tube.name, samples_of(tube), markers, populations, seed, drawn)
