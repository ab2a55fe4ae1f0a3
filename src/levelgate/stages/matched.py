"""A tube with the conditions' event counts matched, and each subject's features on it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from levelgate.cohort.features import Features, Fitted
from levelgate.cohort.matching import MatchedStore
from levelgate.cohort.members import Unit
from levelgate.cohort.selection import Selection
from levelgate.io.archive import load, save
from levelgate.io.store import Store
from levelgate.stages.arguments import Tube


@dataclass
class MatchedTube(Tube):
    units: list[Unit]
    lof_k: int
    seed: int

    @cached_property
    def store(self) -> Store:
        whole = Store(self.notes, self.events, self.scores)
        return MatchedStore(whole, self.members, self.units, self.lof_k, self.seed)


def compute_features(tube: MatchedTube, selection: Selection, fitted: Path, features: Path) -> None:
    save(features, Features.of(tube.selected(selection), load(fitted, Fitted)))
