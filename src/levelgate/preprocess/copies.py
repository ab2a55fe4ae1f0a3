"""Finding files that hold the same events, whatever their names, headers and order."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from levelgate.errors import Problems
from levelgate.repeats import original_rows, row_hashes

_KEPT = 128
_FEWEST_SHARED = 5


@dataclass
class Sketch:
    """The smallest hashes of a file's events: a random sample that any copy draws alike."""

    smallest: list[int]
    total: int  # Of all the hashes.
    is_fine_grained: bool  # Two of its events are hardly ever equal by chance.
    repeated: int  # Events that were drawn again.

    @classmethod
    def of(cls, events: np.ndarray) -> Sketch:
        hashes = np.sort(row_hashes(events))
        distinct = np.append(hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]])
        has_copies = len(distinct) < len(events)
        repeated = len(events) - len(original_rows(events)) if has_copies else 0
        is_fine_grained = len(distinct) >= 0.95 * len(events) or repeated > 0
        return cls(distinct[:_KEPT].tolist(), int(hashes.sum()), is_fine_grained, repeated)


def refuse_copies(sketches: Mapping[str, Sketch], problems: Problems) -> None:
    """Add a problem for each file that holds most of the events of another."""
    holders = defaultdict(list)
    for file, sketch in sketches.items():
        if len(sketch.smallest) >= _FEWEST_SHARED:
            keys = sketch.smallest if sketch.is_fine_grained else [sketch.total] * _FEWEST_SHARED
            for number, key in enumerate(keys):
                holders[key, 0 if sketch.is_fine_grained else number].append(file)
    shared = Counter(pair for files in holders.values() for pair in combinations(files[:20], 2))
    named = set()
    for (one, other), count in sorted(shared.items()):
        if other not in named and _is_copy(sketches[one], sketches[other], count):
            named.add(other)
            problems.add(
                f"{one} and {other} hold the same events, so they are not two samples. "
                "Remove one row from the sheet, or put the right file in its place."
            )


def _is_copy(one: Sketch, other: Sketch, shared: int) -> bool:
    reach = min(one.smallest[-1], other.smallest[-1])
    comparable = min(bisect_right(own.smallest, reach) for own in (one, other))
    return one.total == other.total or shared >= max(_FEWEST_SHARED, comparable / 2)
