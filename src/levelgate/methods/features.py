"""Each subject's features under a fitted method."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from levelgate.cohort.samples import Key, VisitFiles
from levelgate.io.archive import load
from levelgate.methods.fitting import FittedMethod
from levelgate.methods.selection import SelectedEvents
from levelgate.threads import threaded


@dataclass
class Features:
    """One row for each member, and how the method wants its rows treated by the SVM."""

    keys: list[Key]
    values: np.ndarray
    events: np.ndarray  # How many events each row rests on, in one tube.
    scaling: str

    @classmethod
    def of(cls, selected: SelectedEvents, fitted: FittedMethod) -> Features:
        return cls.of_each(selected, [fitted])[0]

    @classmethod
    def of_each(cls, selected: SelectedEvents, fits: Sequence[FittedMethod]) -> list[Features]:
        """Under several fits, for which the events are chosen once."""

        def row(member: VisitFiles) -> tuple[int, *tuple[np.ndarray, ...]]:
            events = selected.of_member(member)
            return len(events), *(fitted.features(events) for fitted in fits)

        counts, *each = map(np.array, zip(*threaded(row, selected.members), strict=True))
        keys = [member.key for member in selected.members]
        pairs = zip(each, fits, strict=True)
        return [cls(keys, values, counts, fitted.method.scaling) for values, fitted in pairs]

    @classmethod
    def joined(cls, tubes: Sequence[Features]) -> Features:
        """The tubes side by side, for the members that have them all."""
        places = [{key: row for row, key in enumerate(tube.keys)} for tube in tubes]
        keys = [key for key in tubes[0].keys if all(key in place for place in places)]
        picked = [
            (tube, [place[key] for key in keys]) for tube, place in zip(tubes, places, strict=True)
        ]
        values = np.hstack([tube.values[rows] for tube, rows in picked])
        events = np.mean([tube.events[rows] for tube, rows in picked], axis=0)
        return cls(keys, values, events, tubes[0].scaling)


def load_features(paths: Iterable[Path]) -> list[Features]:
    return [load(path, Features) for path in paths]
