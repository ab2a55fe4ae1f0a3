"""The second step: each region of a batch moves by what the curves have left."""

from dataclasses import dataclass

import numpy as np

from levelgate.arrays import Floats
from levelgate.batches.guides import Guides, beyond_noise
from levelgate.batches.regions import Regions
from levelgate.piles import Piles

_ROUNDS = 4
_HALF_A_REGION = 20  # So many events count half as much as very many.
# A shift must pass so many times its variance. That of the samples themselves may be biology.
_OF_CONTROLS, _OF_SAMPLES = 0.5, 2
# And without controls, this part of the marker's spread. Samples differ in how their cells lie within
# a population, and evening that out would fill the valleys of the better batch.
_LEAST = 0.3


@dataclass
class Means:
    """What the batches agree on."""

    of_materials: Floats  # (materials, regions, markers)
    noise: Floats  # (regions, markers): the variance of one sample's shift round that of its batch.


def shifted(
    events: np.ndarray, memberships: np.ndarray, shifts: np.ndarray, piles: list[Piles]
) -> np.ndarray:
    """Each event moves by the mean of its regions' (regions, markers) shifts."""
    moves = (shifts.T.astype(np.float32) @ memberships).T
    for at, own in enumerate(piles):
        moves[:, at] = own.restrained(events[:, at], moves[:, at])
    return events + moves


def fit_shifts(
    guides: Guides,
    moved: list[np.ndarray],
    regions: Regions,
    piles: list[Piles],
    earlier: Means | None,
) -> tuple[np.ndarray, Means]:
    """(batches, regions, markers), and what they aim at. `moved` has been through the curves."""
    at_first = list(map(regions.memberships, moved))
    shifts = np.zeros((len(guides.batch_names), len(regions.centres), len(piles)))
    margin = _OF_CONTROLS if guides.are_controls else _OF_SAMPLES
    least = (
        0 if guides.are_controls else _LEAST * np.mean([own.std(axis=0) for own in moved], axis=0)
    )
    for _ in range(_ROUNDS):
        each = zip(moved, at_first, shifts[guides.batch], strict=True)
        means, weights = _means([shifted(*one, piles) for one in each], regions)
        aim = earlier or _agreed(guides, means, weights)
        whole = shifts + guides.of_batches(aim.of_materials[guides.material] - means, weights)
        noise = margin * aim.noise / guides.batch_sums(weights)
        shifts = whole * beyond_noise(whole**2, noise + least**2)
    return shifts, aim


def _means(samples: list[np.ndarray], regions: Regions) -> tuple[np.ndarray, np.ndarray]:
    """(samples, regions, markers), and the weight of each."""
    means, counts = [], []
    for events in samples:
        memberships = regions.memberships(events)
        counts.append(memberships.sum(axis=1, keepdims=True, dtype=float))
        means.append(memberships @ events / counts[-1])
    return np.array(means), np.array(counts) / (np.array(counts) + _HALF_A_REGION)


def _agreed(guides: Guides, means: np.ndarray, weights: np.ndarray) -> Means:
    agreed = guides.of_materials(means, weights)
    gaps = agreed[guides.material] - means
    residuals = gaps - guides.of_batches(gaps, weights)[guides.batch]
    of_counting = means.var(axis=1).mean(axis=0) / 400  # Counts as one more residual.
    squares = (weights * residuals**2).sum(axis=0) + of_counting
    return Means(agreed, squares / (guides.freedom + 1))
