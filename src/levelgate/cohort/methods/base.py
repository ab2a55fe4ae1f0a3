"""What a method is."""

from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np


class Method(ABC):
    """A dataclass of arrays and numbers, so that a model can store it. It sees scaled events."""

    scaling: ClassVar[str] = "standard"  # Of its features: see `svm.machine.Tuning`.
    gammas: ClassVar[tuple[float, ...] | None] = None  # None: the kernel's own grid.
    enough_events: ClassVar[int] = 10**9  # A larger pool would add only time.

    @classmethod
    @abstractmethod
    def fit(cls, X: np.ndarray, options: Any, seed: int) -> Self:
        """Learn from the tube's pooled events, without labels."""

    @abstractmethod
    def transform(self, X: np.ndarray) -> np.ndarray:
        """One member's features, from its events. There may be none."""

    def check(self) -> None:  # noqa: B027
        """Raise ValueError if arrays that were read from a file do not fit together."""


def require_indices(indices: np.ndarray, length: int, below: int) -> None:
    if indices.shape != (length,) or indices.min() < 0 or indices.max() >= below:
        raise ValueError("an index is out of range")


class Clustering(Method):
    """A method whose features are the shares of its clusters."""

    @property
    @abstractmethod
    def n_clusters(self) -> int: ...

    @abstractmethod
    def label(self, X: np.ndarray) -> np.ndarray:
        """Each event's cluster."""

    def scores(self) -> np.ndarray:
        """Each cluster's significance, if the method tests it."""
        return np.full(self.n_clusters, np.nan)

    def transform(self, X: np.ndarray) -> np.ndarray:
        return shares(self.label(X), self.n_clusters)


def shares(labels: np.ndarray, n: int) -> np.ndarray:
    return np.bincount(labels, minlength=n) / max(len(labels), 1)


def method_module(name: str) -> str:
    return f"levelgate.cohort.methods.{name}"


def method_class(name: str) -> type[Method]:
    return import_module(method_module(name)).METHOD
