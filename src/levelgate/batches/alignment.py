"""What brings each batch to the others: a curve for each marker, then a shift for each region."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.arrays import thinned
from levelgate.batches.curves import CurveFit, Curves, Quantiles
from levelgate.batches.floats import Floats
from levelgate.batches.guides import Guides, Measured
from levelgate.batches.regions import Regions
from levelgate.batches.shifts import Means, fit_shifts, shifted
from levelgate.batches.smoothing import line_through
from levelgate.piles import Piles

GUIDING_EVENTS = 10_000  # Of a sample are enough.
_WEIGHINGS = 3
_AT_ONCE = 16_384  # Events.


@dataclass
class Correction:
    curves: Curves
    shifts: Floats  # (regions, markers)


@dataclass
class Alignment:
    piles: list[Piles]
    regions: Regions
    materials: list[str]
    # What a further batch is brought to.
    quantiles: Quantiles
    shares: Floats  # (materials, regions)
    means: Means
    corrections: dict[str, Correction]

    @classmethod
    def of(cls, samples: Sequence[Measured], n_defining: int, rng: np.random.Generator) -> Self:
        """The first `n_defining` markers define the regions. All are aligned."""
        pooled = np.concatenate([thinned(one.events, 2000, rng) for one in samples])
        piles = list(map(Piles.of, pooled.T))
        materials = sorted({one.material for one in samples})
        fit = CurveFit(guides := Guides(samples, materials), piles)
        curves = fit.curves(None, line_through)[0]
        regions = Regions.of([own[:, :n_defining] for own in fit.moved(curves)], rng)
        for _ in range(_WEIGHINGS):
            shares = fit.weigh(regions, curves, None)
            curves, quantiles = fit.curves(None)
        means = fit_shifts(guides, fit.moved(curves), regions, piles, None)[1]
        alignment = cls(piles, regions, materials, quantiles, shares, means, {})
        alignment.add(samples)  # So a batch gets the same correction now as from a stored model.
        return alignment

    def add(self, samples: Sequence[Measured]) -> None:
        """Bring the batches of these samples to the earlier ones, which stay as they are."""
        fit = CurveFit(guides := Guides(samples, self.materials), self.piles)
        curves = fit.curves(self.quantiles, line_through)[0]
        for _ in range(_WEIGHINGS):
            fit.weigh(self.regions, curves, self.shares)
            curves = fit.curves(self.quantiles)[0]
        shifts = fit_shifts(guides, fit.moved(curves), self.regions, self.piles, self.means)[0]
        corrections = map(Correction, curves, shifts, strict=True)
        self.corrections |= zip(guides.batch_names, corrections, strict=True)

    def __call__(self, events: np.ndarray, batch: str) -> np.ndarray:
        correction = self.corrections[batch]
        moved = correction.curves(events, self.piles)
        for first in range(0, len(moved), _AT_ONCE):
            some = moved[first : first + _AT_ONCE]
            some[:] = shifted(some, self.regions.memberships(some), correction.shifts, self.piles)
        return moved
