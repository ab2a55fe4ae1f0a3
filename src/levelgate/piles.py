"""Events that lie on the very end of an axis: zero counts, or values that an instrument cut off.

If an alignment moved them, each sample's pile would land in a place of its own, and pass for a
population. So they stay, and no event is moved beyond them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

_SHARE = 0.005  # Of all events make a pile.


@dataclass
class Piles:
    """Of one channel. An end without a pile is None."""

    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        ends = values.min(), values.max()
        fewest = max(_SHARE * len(values), 5)
        return cls(*(float(end) if np.sum(values == end) >= fewest else None for end in ends))

    @property
    def lowest(self) -> np.float32:
        """The low pile, as events are stored, or else the end of the axis."""
        return np.float32(-np.inf if self.low is None else self.low)

    @property
    def highest(self) -> np.float32:
        return np.float32(np.inf if self.high is None else self.high)

    def is_free(self, values: np.ndarray) -> np.ndarray:
        """Whether each value lies between the piles."""
        stored = values.astype(np.float32, copy=False)
        return (stored > self.lowest) & (stored < self.highest)

    def moved(self, values: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """Each rising point of `before` goes to that of `after`, and other values in proportion."""
        is_free = self.is_free(before)
        low, high = ([] if end is None else [end] for end in (self.low, self.high))
        points = np.r_[low, before[is_free], high]
        shifts = np.r_[low, after[is_free].clip(self.low, self.high), high] - points
        return values + np.interp(values, points, shifts) if len(points) else values

    def restrained(self, values: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """No value moves further than it is from a pile."""
        for end in self.low, self.high:
            if end is not None:
                room = np.abs(values - end)
                moves = moves.clip(-room, room)
        return moves
