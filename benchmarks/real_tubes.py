"""The real studies' clean events and populations, in memory, for benchmarks of the statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import yaml

from levelgate.arrays import thinned
from levelgate.cohort.classes import Classes
from levelgate.cohort.design import StudyDesign
from levelgate.cohort.samples import VisitFiles
from levelgate.cohort.tube import Tube
from levelgate.findings.describing import Markers
from levelgate.findings.of_tube import markers_of
from levelgate.inference.multiplicity import adjusted
from levelgate.inference.tables import differences, parent_differences, states
from levelgate.io.store import EventStore
from levelgate.methods.fitting import FittedMethod, fit
from levelgate.methods.selection import SelectedEvents
from levelgate.pipeline.plan import Plan
from levelgate.pipeline.settings import Settings
from levelgate.populations.counting import counts_table
from levelgate.populations.levels import FEWEST_EVENTS, Levels
from levelgate.populations.lineages import arranged
from levelgate.populations.profiles import Panel
from levelgate.populations.tallies import Tally
from levelgate.populations.tree import PopulationTree
from levelgate.preprocess.calibrate import calibrate
from levelgate.preprocess.outlier_scores import outlier_scores


class EventsInMemory(EventStore):
    def __init__(self, events: dict[str, np.ndarray]) -> None:
        self._of = events
        self.scores = cache(self._outlier_scores)
        self.notes = {
            file: {"shape": own.shape, "events_used": len(own), "repeated_events": 0}
            for file, own in events.items()
        }

    def events(self, file: str) -> np.ndarray:
        return self._of[file]

    def _outlier_scores(self, file: str) -> np.ndarray:
        return outlier_scores(self._of[file], [Settings().lof_k])[0]


def in_memory(members: Sequence[VisitFiles], events: dict[str, np.ndarray]) -> Tube:
    return Tube("1", members, EventsInMemory(events), Path())


@dataclass
class RealStudy:
    classes: Classes
    members: list[VisitFiles]
    events: dict[str, np.ndarray]
    panel: Panel
    markers: Markers

    @classmethod
    def read(cls, config: Path, most_events: int) -> Self:
        plan = Plan(yaml.safe_load(config.read_text()), check_files=False)
        samples, (tube,) = plan.samples, plan.samples.by_tube
        settings = plan.settings.preparation().model_copy(update={"events_per_sample": most_events})
        sources = [row.source for row in samples.calibration_rows(tube)]
        calibration = calibrate(settings, tube, sources)
        events = {
            row.file: calibration.clean(calibration.read(row.source), row.file).events
            for row in samples.rows
        }
        channels = Panel.of(tube, calibration), markers_of(calibration)
        return cls(plan.classes, samples.members(tube), events, *channels)

    def clustered(self, method: str) -> FittedMethod:
        pooled = SelectedEvents.of(in_memory(self.members, self.events))
        return fit(pooled, method, {}, 200_000, 0)

    def tree(self, fitted: FittedMethod) -> PopulationTree:
        events = np.concatenate(list(self.events.values()))
        return arranged(fitted, events, fitted.labels(events), self.panel)

    def by_visit(self, kept: float, rng: np.random.Generator) -> list[np.ndarray]:
        """A random share of each visit's events."""
        pooled = (np.concatenate([self.events[file] for file in one.files]) for one in self.members)
        return [thinned(events, int(np.ceil(kept * len(events))), rng) for events in pooled]


@dataclass
class Counted:
    """What the tests see of some samples. Their files are called 0, 1, and so on."""

    counts: np.ndarray  # (samples, populations)
    means: np.ndarray  # (samples, populations, markers)
    markers: pd.DataFrame

    @classmethod
    def of(cls, samples: Sequence[np.ndarray], labels: Sequence[np.ndarray], n: int) -> Self:
        d = samples[0].shape[1]
        pairs = zip(samples, labels, strict=True)
        levels = Levels(Tally.stacked(Tally.of(*pair, n) for pair in pairs))
        present = np.flatnonzero(levels.counts.any(axis=0))
        markers = levels.markers(present, [f"M{at}" for at in range(d)], d)
        return cls(levels.counts, levels.means, markers.assign(tube="1", name=""))

    def of_rows(self, rows: np.ndarray) -> Self:
        return replace(self, counts=self.counts[rows], means=self.means[rows])

    def table(self) -> pd.DataFrame:
        n, k, d = self.means.shape
        means = np.where(self.counts[..., None] >= FEWEST_EVENTS, self.means, np.nan)
        totals = np.repeat(self.counts.sum(axis=1), k)
        return pd.DataFrame(
            means.reshape(-1, d), columns=[f"mean M{at}" for at in range(d)]
        ).assign(
            file=np.repeat(np.arange(n), k).astype(str),
            population=np.tile(np.arange(1, k + 1), n),
            count=self.counts.ravel(),
            of_events=totals,
            distinct_events=totals,
            tube="1",
            name="",
            mostly_one_subject=False,
        )

    def differences(self, design: StudyDesign, seed: int = 0) -> pd.DataFrame:
        return adjusted([differences(self.table(), design, seed)])

    def parent_differences(self, tree: PopulationTree, design: StudyDesign, seed: int = 0) -> float:
        """The least adjusted p-value. NaN if the tree has no parents."""
        samples = pd.DataFrame({"file": np.arange(len(self.counts)).astype(str), "tube": "1"})
        table = counts_table(samples, tree, tree.shown, self.counts)
        table = table.assign(distinct_events=table.of_events, mostly_one_subject=False)
        is_leaf = table.population.isin([leaf.number for leaf in tree.leaves])
        if is_leaf.all():
            return np.nan
        tests = parent_differences(table[is_leaf], table[~is_leaf], design, seed)
        return adjusted([tests]).p_adjusted.min()

    def states(self, design: StudyDesign, seed: int = 0) -> pd.DataFrame:
        return adjusted([states(self.table(), self.markers, design, seed)])
