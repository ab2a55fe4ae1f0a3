"""The other ways in which a study's conditions could have fallen, if they made no difference."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

LEVEL = 0.05  # The p-value at which a finding is claimed.


class Shuffles:
    """Labels move between whole subjects, and never from one stratum, such as a batch, to another.

    A subject with several labels exchanges them among its own rows instead. If those lie in
    different strata, it exchanges them all with another subject who has rows in the same strata.

    A slot is a set of rows with one label. An item is a list of slots whose labels move together,
    and a block holds the items that can take each other's labels.
    """

    def __init__(
        self, labels: np.ndarray, subjects: Sequence[Hashable], strata: Sequence[Hashable]
    ) -> None:
        codes = {stratum: code for code, stratum in enumerate(dict.fromkeys(strata))}
        places = [codes[stratum] for stratum in strata]
        rows_of = defaultdict(list)
        for row, subject in enumerate(subjects):
            rows_of[subject].append(row)
        self._slot = np.arange(len(labels))  # Each is called after one of its rows.
        blocks: dict[Hashable, list[list[int]]] = defaultdict(list)
        for subject, rows in rows_of.items():
            rows.sort(key=places.__getitem__)
            own = [places[row] for row in rows]
            if len(set(labels[rows])) == 1:
                self._slot[rows] = rows[0]
                blocks["one label", frozenset(own)].append(rows[:1])
            elif len(set(own)) == 1:
                blocks["own", subject] = [[row] for row in rows]
            else:
                blocks["across", *own].append(rows)
        self._labels = labels
        self._blocks = [np.array(items) for items in blocks.values()]

    @property
    def count(self) -> int:
        count = 1
        for block in self._blocks:
            alike = Counter(map(tuple, self._labels[block].tolist())).values()
            count *= math.factorial(len(block)) // math.prod(map(math.factorial, alike))
        return count

    @property
    def least_p(self) -> float:
        """Where two labels can change places as a whole, that does as well as the true ones."""
        places = Counter(
            tuple(tuple((self._labels[block] == label).sum(axis=0)) for block in self._blocks)
            for label in np.unique(self._labels)
        )
        as_good = math.prod(map(math.factorial, places.values()))
        return min(as_good / min(self.count, 10**300), 1)

    def drawn(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """(n, rows) random labellings."""
        labels = np.tile(self._labels, (n, 1))
        for block in self._blocks:
            order = rng.permuted(np.tile(np.arange(len(block)), (n, 1)), axis=1)
            labels[:, block] = self._labels[block][order]
        return labels[:, self._slot]
