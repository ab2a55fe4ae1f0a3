"""The first step: for each batch and marker, a curve that matches the materials' quantiles."""

from dataclasses import dataclass

import numpy as np

from levelgate.arrays import Floats
from levelgate.batches.guides import Guides, Layout, beyond_noise
from levelgate.batches.regions import Regions
from levelgate.piles import Piles

_LEVELS = (np.arange(200) + 0.5) / 200  # The quantiles that stand for a material.
_INNER = slice(4, -4)  # Of those.
_KNOTS = np.r_[0.02, np.linspace(0.05, 0.95, 19), 0.98]
_KNOTS_OF_CONTROLS = np.r_[0.005, _KNOTS, 0.995]
_HALF_A_SAMPLE = 200  # So many events count half as much as very many.
_MOST_WEIGHT = 2  # Of a sample's region, over its batch's median; and of a batch's region.


@dataclass
class Curves:
    """For each marker a rising line through these points. Beyond them it keeps its last shift."""

    before: Floats  # (points, markers)
    after: Floats

    def __call__(self, events: np.ndarray, piles: list[Piles]) -> np.ndarray:
        moved = np.empty(events.shape, np.float32, order="F")
        for at, own in enumerate(piles):
            moved[:, at] = own.moved(events[:, at], self.before[:, at], self.after[:, at])
        return moved


@dataclass
class Quantiles:
    """What the batches agree on."""

    of_materials: Floats  # (materials, levels, markers)
    noise: Floats  # Of each marker: the variance of one control's shift round that of its batch.


class CurveFit:
    """A run is all that one batch has of one material."""

    def __init__(self, guides: Guides, piles: list[Piles]) -> None:
        self._guides, self._piles = guides, piles
        pairs = np.column_stack([guides.batch, guides.material])
        runs, run = np.unique(pairs, axis=0, return_inverse=True)
        self._runs = Layout(*runs.T)
        self._rows = [np.flatnonzero(run == at) for at in range(len(runs))]
        self._sorted = []
        for rows in self._rows:
            values = np.concatenate([guides.events[row] for row in rows]).T.copy()
            order = values.argsort(axis=1)
            self._sorted.append((order, np.take_along_axis(values, order, axis=1)))
        sizes = np.array(list(map(len, guides.events)))
        self._trust = sizes / (sizes + _HALF_A_SAMPLE)
        self._weights = [np.full(n, own / n) for n, own in zip(sizes, self._trust, strict=True)]

    def curves(self, earlier: Quantiles | None) -> tuple[list[Curves], Quantiles]:
        """Of each batch, and what they aim at."""
        own, runs = np.array(list(map(self._quantiles, range(len(self._rows))))), self._runs
        aim = earlier or self._agreed(own)
        knots, curves = _KNOTS_OF_CONTROLS if self._guides.are_controls else _KNOTS, []
        for batch in np.unique(runs.batch):
            mixtures = (
                own[runs.batch == batch],
                aim.of_materials[runs.material[runs.batch == batch]],
            )
            before, after = (np.quantile(np.concatenate(one), knots, axis=0) for one in mixtures)
            shifts = np.mean(mixtures[1] - mixtures[0], axis=0)[_INNER]
            kept = beyond_noise(np.square(shifts).mean(axis=0), aim.noise / len(mixtures[0]))
            is_free = np.transpose(list(map(Piles.is_free, self._piles, after.T, strict=True)))
            curves.append(
                Curves(before, np.where(is_free, before + kept * (after - before), after))
            )
        return curves, aim

    def moved(self, curves: list[Curves]) -> list[np.ndarray]:
        pairs = zip(self._guides.events, self._guides.batch, strict=True)
        return [curves[batch](events, self._piles) for events, batch in pairs]

    def _quantiles(self, run: int) -> np.ndarray:
        weights = np.concatenate([self._weights[row] for row in self._rows[run]])
        columns = []
        for order, values in zip(*self._sorted[run], strict=True):
            below = np.cumsum(weights[order])
            columns.append(values[np.searchsorted(below, _LEVELS * below[-1])])
        return np.array(columns, float).T

    def _agreed(self, own: np.ndarray) -> Quantiles:
        runs, equal = self._runs, np.ones(own.shape)
        agreed = runs.of_materials(own, equal)
        shifts = agreed[runs.material] - own
        residuals = (shifts - runs.of_batches(shifts, equal)[runs.batch])[:, _INNER]
        noise = np.square(residuals).sum(axis=0).mean(axis=0) / max(runs.freedom, 1)
        for material, quantiles in enumerate(agreed):
            self._draw_to_piles(quantiles, own[runs.material == material])
        return Quantiles(agreed, noise)

    def _draw_to_piles(self, agreed: np.ndarray, own: np.ndarray) -> None:
        """No curve can spread out a pile, so what lies in one in half of the batches goes there."""
        lower, higher = (np.quantile(own, 0.5, axis=0, method=way) for way in ("lower", "higher"))
        for at, piles in enumerate(self._piles):
            if piles.low is not None:
                agreed[:, at] = np.minimum(agreed[:, at], 2 * lower[:, at] - piles.low)
            if piles.high is not None:
                agreed[:, at] = np.maximum(agreed[:, at], 2 * higher[:, at] - piles.high)

    def weigh(
        self, regions: Regions, curves: list[Curves], earlier: np.ndarray | None
    ) -> np.ndarray:
        """Weigh the events so that each batch has the same share of each region, which is returned.

        The curves then match the look of each kind of cell, and leave their numbers alone. A region
        counts for little if a batch lacks it, or if few samples have it.
        """
        memberships, batch = list(map(regions.memberships, self.moved(curves))), self._guides.batch
        shares = np.array([own.mean(axis=1, dtype=float) for own in memberships])
        medians = np.array([np.median(shares[batch == at], axis=0) for at in np.unique(batch)])
        capped = np.minimum(shares, _MOST_WEIGHT * medians[batch])
        of_batches = self._guides.of_batches(capped, self._trust[:, None])
        common = 1 / np.mean(1 / of_batches, axis=0) if earlier is None else earlier
        factors = capped / shares * np.minimum(common / of_batches, _MOST_WEIGHT)[batch]
        each = zip(self._trust, factors, memberships, strict=True)
        self._weights = [trust * (factor @ own) / own.shape[1] for trust, factor, own in each]
        return common
