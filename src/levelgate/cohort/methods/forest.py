"""The cells of several adaptive partitions, each grown on its own rotation of the channels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.arrays import thinned
from levelgate.cohort.methods.base import Method, shares
from levelgate.density.growth import CutTree, grow
from levelgate.settings.methods import Forest


@dataclass
class Partitions(Method):
    scaling = "median"
    gammas = [2.0**power for power in range(-7, 3)]
    enough_events = 500_000

    rotations: np.ndarray
    trees: list[CutTree]

    @classmethod
    def fit(cls, X: np.ndarray, options: Forest, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        d = X.shape[1]
        rotations = np.linalg.qr(rng.standard_normal((options.partitions, d, d)))[0]
        trees = []
        for rotation in rotations:
            events = thinned(X, 400 * options.cells, rng) @ rotation
            trees.append(grow(events, max(3 * len(events) // options.cells, 1)).tree)
        return cls(rotations.astype(np.float32), trees)

    def transform(self, X: np.ndarray) -> np.ndarray:
        parts = zip(self.rotations, self.trees, strict=True)
        return np.sqrt(np.concatenate([shares(t.apply(X @ turn), t.n_cells) for turn, t in parts]))


METHOD = Partitions
