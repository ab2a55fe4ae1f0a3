"""The second step: each region of a batch moves by what the curves have left."""

from dataclasses import dataclass

import numpy as np

from levelgate.batches.floats import Floats
from levelgate.batches.guides import Guides, beyond_noise, medians_by
from levelgate.batches.regions import Regions
from levelgate.piles import Piles

_ROUNDS = 4
_FEWEST = 5  # Events of a batch's median sample make a region common there. No other one is moved.
_HALF_A_REGION = 20  # So many events count half as much as very many.
# A shift must pass so many times its variance. That of the samples themselves may be biology.
_OF_CONTROLS, _OF_SAMPLES = 0.5, 2
# Without controls it must also pass this part of the region's spread. Samples differ in how their
# cells lie within a population, and evening that out would fill the valleys of the better batch.
_LEAST = 0.4


@dataclass
class Means:
    """What the batches agree on."""

    of_materials: Floats  # (materials, regions, markers)
    noise: Floats  # (regions, markers): the variance of one sample's shift round that of its batch.
    is_shared: Floats  # (regions, 1): whether it is common in two batches or more.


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
    for _ in range(_ROUNDS):
        each = zip(moved, at_first, shifts[guides.batch], strict=True)
        counts, means, variances = _moments([shifted(*one, piles) for one in each], regions)
        weights = counts / (counts + _HALF_A_REGION)
        aim = earlier or _agreed(guides, counts, means, weights)
        spreads = np.sqrt(guides.of_batches(variances, weights))
        gaps = guides.of_batches(aim.of_materials[guides.material] - means, weights)
        whole = shifts + gaps.clip(-spreads, spreads)  # A longer step could leave the region.
        totals = guides.batch_sums(weights)
        of_counting = guides.batch_sums(weights**2 * variances / counts) / totals**2
        noise = np.maximum(margin * aim.noise / totals, of_counting)
        if not guides.are_controls:
            noise += (_LEAST * spreads) ** 2
        is_common = medians_by(guides.batch, counts) >= _FEWEST
        shifts = whole * beyond_noise(whole**2, noise) * (is_common & aim.is_shared.astype(bool))
    return shifts, aim


def _moments(samples: list[np.ndarray], regions: Regions) -> tuple[np.ndarray, ...]:
    """The counts, means and variances of (samples, regions, markers)."""
    counts, means, variances = [], [], []
    for events in samples:
        memberships = regions.memberships(events).astype(float)
        counts.append(count := memberships.sum(axis=1, keepdims=True))
        means.append(mean := memberships @ events / count)
        variances.append(np.abs(memberships @ np.square(events, dtype=float) / count - mean**2))
    return np.array(counts), np.array(means), np.array(variances)


def _agreed(guides: Guides, counts: np.ndarray, means: np.ndarray, weights: np.ndarray) -> Means:
    agreed = guides.of_materials(means, weights)
    gaps = agreed[guides.material] - means
    residuals = gaps - guides.of_batches(gaps, weights)[guides.batch]
    noise = (weights * residuals**2).sum(axis=0) / max(guides.freedom, 1)
    is_common = medians_by(guides.batch, counts) >= _FEWEST
    return Means(agreed, noise, is_common.sum(axis=0) >= min(len(is_common), 2))
