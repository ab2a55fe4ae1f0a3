"""The samples from which the batches are aligned.

A control is one material that is measured in several batches, so all its differences are technical.
Without controls, all samples count as one material.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from levelgate.batches import SAMPLES


@dataclass
class Measured:
    batch: str
    material: str
    events: np.ndarray


@dataclass
class Layout:
    """The number of each row's batch, and of its material."""

    batch: np.ndarray
    material: np.ndarray
    standard: int | None = None  # The batch that others are brought to. Otherwise all meet midway.

    @property
    def freedom(self) -> int:
        """The rows beyond those that one value for each batch and each material can fit."""
        return len(self.batch) - len(set(self.batch)) - len(set(self.material)) + 1

    def of_batches(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return means_by(self.batch, values, weights)

    def batch_sums(self, values: np.ndarray) -> np.ndarray:
        return _sums(self.batch, values)

    def of_materials(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each value is its material's plus its batch's, where the standard's is 0."""
        of_materials = means_by(self.material, values, weights)
        trust = self.of_batches(weights, np.ones(weights.shape))
        if self.standard is not None:
            trust[self.standard] *= 1000
        for _ in range(20):
            of_batches = self.of_batches(values - of_materials[self.material], weights)
            of_batches -= (trust * of_batches).sum(axis=0) / trust.sum(axis=0)
            of_materials = means_by(self.material, values - of_batches[self.batch], weights)
        return of_materials


class Guides(Layout):
    def __init__(self, samples: Sequence[Measured], materials: list[str]) -> None:
        names, batch = np.unique([one.batch for one in samples], return_inverse=True)
        super().__init__(batch, np.array([materials.index(one.material) for one in samples]))
        self.batch_names: list[str] = names.tolist()
        self.events = [one.events for one in samples]
        self.are_controls = materials != [SAMPLES]
        if not self.are_controls:  # Midway, the largest batch's valleys would be half filled.
            self.standard = int(self.batch_sums(np.array(list(map(len, self.events)))).argmax())


def beyond_noise(squares: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The part of an estimate to keep, from its square and its variance (James and Stein)."""
    return np.maximum(1 - noise / (squares + 1e-30), 0)


def _sums(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.tensordot(groups == np.arange(groups.max() + 1)[:, None], values, 1)


def means_by(groups: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _sums(groups, weights * values) / _sums(groups, weights)


def medians_by(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    each = [values[groups == group] for group in range(groups.max() + 1)]
    medians = [np.median(own, axis=0) for own in each]
    return np.stack(medians)
