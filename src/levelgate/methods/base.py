"""What a method is."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np

from levelgate.settings.section import Section


class Method(ABC):
    """A dataclass of arrays and numbers, so that a model can store it. It sees scaled events."""

    Options: ClassVar[type[Section]]  # Its settings, which stand under its name.
    title: ClassVar[str]  # In the legend of a figure.
    colour: ClassVar[str]
    scaling: ClassVar[str] = "standard"  # Of its features: `LOG_ODDS`, or one of `Tuning`.
    enough_events: ClassVar[int] = 10**9  # The most to fit on: more would add only time.
    gives_shares: ClassVar[bool] = True  # Each feature is a mean over the events.

    @classmethod
    @abstractmethod
    def describe(cls, options: Any) -> str:
        """Ends the report's sentence "A subject's features were …"."""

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
