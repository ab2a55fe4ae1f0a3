"""Which of a sample's events a method uses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from levelgate.arrays import thinned
from levelgate.cohort.members import Member
from levelgate.io.store import Store
from levelgate.preprocess.randomness import sample_rng


@dataclass(frozen=True)
class Selection:
    events: str = "all"
    amount: float = 1.0  # LOF's cutoff, or the random share.
    seed: int = 0

    def of(self, file: str, events: np.ndarray, scores: Callable[[], np.ndarray]) -> np.ndarray:
        if self.events == "lof":
            return events[scores() <= np.float32(self.amount)]
        if self.events == "random":
            count = int(np.ceil(self.amount * len(events)))
            return thinned(events, count, sample_rng(self.seed, file, 1))
        return events


class Selected:
    """Each member's chosen events, read from the store on every pass and never all held.

    A member whose files have no usable event at all is left out.
    """

    def __init__(
        self, store: Store, members: Sequence[Member], choose: Callable[[str], np.ndarray]
    ) -> None:
        self.choose = choose
        self.members = [
            one for one in members if any(store.notes[file]["shape"][0] for file in one.files)
        ]

    @classmethod
    def by(cls, selection: Selection, store: Store, members: Sequence[Member]) -> "Selected":
        def choose(file: str) -> np.ndarray:
            return selection.of(file, store.events(file), lambda: store.scores(file))

        return cls(store, members, choose)

    def __iter__(self) -> Iterator[np.ndarray]:
        for member in self.members:
            yield np.concatenate([self.choose(file) for file in member.files])
