"""The other ways in which a study's conditions could have fallen, if they made no difference."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations, product

import numpy as np


class Shuffles:
    """Labels move between whole subjects, and never from one batch to another.

    A subject seen in both conditions swaps them instead. If those lie in different batches, it
    swaps only as another subject with the same batches swaps the other way.

    An item is a set of rows whose labels flip together. Each has one bit, and bits are permuted
    among the items of a block.
    """

    def __init__(
        self, is_positive: np.ndarray, subjects: Sequence[Hashable], batches: Sequence[str]
    ) -> None:
        rows_of = defaultdict(list)
        for row, subject in enumerate(subjects):
            rows_of[subject].append(row)
        items: list[tuple[Hashable, list[int]]] = []
        for subject, rows in rows_of.items():
            rows.sort(key=lambda row: batches[row])
            own_batches = tuple(sorted({batches[row] for row in rows}))
            if len(set(is_positive[rows])) == 1:
                items.append((("one condition", own_batches), rows))
            elif len(own_batches) == 1:
                items += [(("own", subject), [row]) for row in rows]
            else:
                layout = [(batches[row], is_positive[row] == is_positive[rows[0]]) for row in rows]
                items.append((("across", *layout), rows))

        self._bits = np.array([is_positive[rows[0]] for _, rows in items], bool)
        self._item = np.zeros(len(is_positive), int)
        blocks = defaultdict(list)
        for item, (block, rows) in enumerate(items):
            self._item[rows] = item
            blocks[block].append(item)
        self._is_opposite = is_positive != self._bits[self._item]
        self._blocks = [np.array(own) for own in blocks.values()]

    @property
    def count(self) -> int:
        return math.prod(math.comb(len(own), int(self._bits[own].sum())) for own in self._blocks)

    @property
    def least_p(self) -> float:
        """Where the labels can be reversed as a whole, that does as well as the true ones."""
        is_reversible = all(2 * self._bits[own].sum() == len(own) for own in self._blocks)
        return (2 if is_reversible else 1) / min(self.count, 10**300)

    def drawn(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """(n, rows) random labellings."""
        bits = np.tile(self._bits, (n, 1))
        for own in self._blocks:
            bits[:, own] = rng.permuted(bits[:, own], axis=1)
        return bits[:, self._item] ^ self._is_opposite

    def every(self) -> np.ndarray:
        """(count, rows): all labellings."""
        choices = [combinations(own.tolist(), self._bits[own].sum()) for own in self._blocks]
        bits = np.zeros((self.count, len(self._bits)), bool)
        for row, chosen in zip(bits, product(*choices), strict=True):
            row[[item for own in chosen for item in own]] = True
        return bits[:, self._item] ^ self._is_opposite
