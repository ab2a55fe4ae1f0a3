"""Which of a sample's events a method uses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from levelgate.arrays import joined, thinned
from levelgate.cohort.samples import VisitFiles
from levelgate.cohort.tube import Tube
from levelgate.errors import InputError
from levelgate.preprocess.randomness import sample_rng


@dataclass(frozen=True)
class Selection:
    events: str = "all"
    amount: float = 1.0  # LOF's cutoff, or the random share.
    seed: int = 0

    def of(self, file: str, events: np.ndarray, scores: Callable[[], np.ndarray]) -> np.ndarray:
        if self.events == "lof":
            return events.compress(scores() <= np.float32(self.amount), axis=0)
        if self.events == "random":
            count = int(np.ceil(self.amount * len(events)))
            return thinned(events, count, sample_rng(self.seed, file, 1))
        return events


ALL_EVENTS = Selection()


class SelectedEvents:
    """Each member's chosen events, read from the store on every pass and never all held.

    A member whose files have no usable event at all is left out.
    """

    def __init__(self, tube: Tube, choose: Callable[[str], np.ndarray]) -> None:
        self.choose, notes = choose, tube.store.notes
        self.members = [
            one for one in tube.members if any(notes[file]["shape"][0] for file in one.files)
        ]
        if not self.members:
            raise InputError(f"Tube {tube.name}: no file has a usable event. Check the gates.")

    @classmethod
    def of(cls, tube: Tube, selection: Selection = ALL_EVENTS) -> SelectedEvents:
        def choose(file: str) -> np.ndarray:
            return selection.of(file, tube.store.events(file), lambda: tube.store.scores(file))

        return cls(tube, choose)

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.of_member, self.members)

    def of_member(self, member: VisitFiles) -> np.ndarray:
        return joined([self.choose(file) for file in member.files])
