"""Groups of events, each with its mean and scatter."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass
class Group:
    events: np.ndarray  # As float32.
    mean: np.ndarray
    scatter: np.ndarray  # The sums of squares and products about the mean.

    @classmethod
    def of(cls, events: np.ndarray) -> Self:
        mean = np.ones(len(events), np.float32) @ events / np.float32(len(events))
        residuals = (events - mean).astype(float)
        return cls(events, mean.astype(float), residuals.T @ residuals)

    @property
    def n(self) -> int:
        return len(self.events)

    def __add__(self, other: Group) -> Group:
        step, part = other.mean - self.mean, other.n / (self.n + other.n)
        scatter = self.scatter + other.scatter + self.n * part * step[:, None] * step
        return Group(np.concatenate([self.events, other.events]), self.mean + part * step, scatter)


def in_order(labels: np.ndarray) -> np.ndarray:
    """The rows by rising label. In a narrow type the labels are sorted by radix."""
    return np.argsort(labels.astype(np.min_scalar_type(labels.max(initial=0))), kind="stable")


def rows_by_label(labels: np.ndarray) -> list[np.ndarray]:
    """The rows of each label, from 0 to the largest."""
    order, ends = in_order(labels), np.cumsum(np.bincount(labels)).tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def groups_of(events: np.ndarray, labels: np.ndarray) -> list[Group]:
    """A group for each label that occurs."""
    return [Group.of(events.take(rows, axis=0)) for rows in rows_by_label(labels) if len(rows)]


def without_gaps(labels: np.ndarray) -> np.ndarray:
    """The same groups in the same order, numbered from 0."""
    return (np.cumsum(np.bincount(labels) > 0) - 1).take(labels)
