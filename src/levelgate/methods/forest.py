"""The cells of several adaptive partitions, each grown on its own rotation of the channels."""

from dataclasses import dataclass
from itertools import cycle
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from levelgate.arrays import thinned
from levelgate.density.growth import CutTree, grow
from levelgate.methods.base import Method, shares
from levelgate.settings.analysis import OnAllEvents


class ForestOptions(OnAllEvents):
    partitions: int = Field(default=16, ge=1, le=1000)
    """How many partitions, each on its own rotation of the channels."""
    cells: list[Annotated[int, Field(ge=2, le=10_000)]] = Field(
        default=[25, 50, 50, 400], min_length=1
    )
    """Roughly how many cells each has, in turn. Coarse ones see shifts; fine ones, rare events."""


@dataclass
class Partitions(Method):
    Options = ForestOptions
    title = "Partition forest (forest)"
    colour = "#D55E00"
    scaling = "excess"
    gammas = tuple(2.0**power for power in range(-7, 3))
    enough_events = 500_000

    rotations: np.ndarray
    trees: list[CutTree]

    @classmethod
    def describe(cls, options: ForestOptions) -> str:
        return (
            f"the square roots of the shares of the cells of {options.partitions} adaptive "
            "partitions, each grown on a random rotation of the channels"
        )

    @classmethod
    def fit(cls, X: np.ndarray, options: ForestOptions, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        d = X.shape[1]
        rotations = np.linalg.qr(rng.standard_normal((options.partitions, d, d)))[0]
        trees = []
        for rotation, cells in zip(rotations, cycle(options.cells)):
            events = thinned(X, max(20_000, 100 * cells), rng) @ rotation
            # Cuts are uneven, so the average cell holds about a third of minobs.
            trees.append(grow(events, min(3 * len(events) // cells, len(events) - 1) or 1).tree)
        return cls(rotations.astype(np.float32), trees)

    def transform(self, X: np.ndarray) -> np.ndarray:
        parts = zip(self.rotations, self.trees, strict=True)
        return np.sqrt(
            np.concatenate([shares(t.apply((turn.T @ X.T).T), t.n_cells) for turn, t in parts])
        )


METHOD = Partitions
