"""The first step: for each batch and marker, a curve that matches the materials' quantiles."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from levelgate.batches.floats import Floats
from levelgate.batches.guides import Guides, Layout, beyond_noise, means_by, medians_by
from levelgate.batches.regions import Regions
from levelgate.batches.smoothing import curve_through
from levelgate.piles import Piles

Drawing = Callable[[np.ndarray, np.ndarray, Piles], tuple[np.ndarray, np.ndarray]]

_LEVELS = (np.arange(200) + 0.5) / 200  # The quantiles that stand for a material.
_INNER = slice(4, -4)  # Those that a rare population cannot reach.
_OWN = 0.25  # Of the evidence for a batch's curve is its own. The rest is that of all batches.
_HALF_A_SAMPLE = 200  # So many events count half as much as very many.
# A control's log share of a region may change by about so much when its cells move a little.
# That is for the curves to undo.
_OF_STAINING = 0.25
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
    usual: Floats  # Of each marker: the mean square of the batches' shifts.


class CurveFit:
    """A run is all that one batch has of one material."""

    def __init__(self, guides: Guides, piles: list[Piles]) -> None:
        self._guides, self._piles = guides, piles
        pairs = np.column_stack([guides.batch, guides.material])
        runs, self._run = np.unique(pairs, axis=0, return_inverse=True)
        self._runs = Layout(runs[:, 0], runs[:, 1], guides.standard)
        self._rows = [np.flatnonzero(self._run == at) for at in range(len(runs))]
        self._sorted = []
        for rows in self._rows:
            values = np.concatenate([guides.events[row] for row in rows]).T.copy()
            order = values.argsort(axis=1)
            self._sorted.append((order, np.take_along_axis(values, order, axis=1)))
        sizes = np.array(list(map(len, guides.events)))
        self._trust = sizes / (sizes + _HALF_A_SAMPLE)
        self._weights = [np.full(n, own / n) for n, own in zip(sizes, self._trust, strict=True)]

    def curves(
        self, earlier: Quantiles | None, through: Drawing = curve_through
    ) -> tuple[list[Curves], Quantiles]:
        """Of each batch, and what they aim at."""
        own, runs = np.array(list(map(self._quantiles, range(len(self._rows))))), self._runs
        aim = earlier or self._agreed(own)
        curves = []
        for is_own in runs.batch == np.unique(runs.batch)[:, None]:
            curves.append(
                self._curves(own[is_own], aim.of_materials[runs.material[is_own]], aim, through)
            )
        return curves, aim

    def _curves(
        self, own: np.ndarray, agreed: np.ndarray, aim: Quantiles, through: Drawing
    ) -> Curves:
        """Of one batch. Its materials are mixed in equal parts, and so are their aims."""
        squares = np.square(np.mean(agreed - own, axis=0)[_INNER]).mean(axis=0)
        kept = beyond_noise(_OWN * squares + (1 - _OWN) * aim.usual, aim.noise / len(own))
        levels = _LEVELS if self._guides.are_controls else _LEVELS[_INNER]
        before, after = (
            np.quantile(np.concatenate(one), levels, axis=0).T for one in (own, agreed)
        )
        pairs = []
        for at, piles in enumerate(self._piles):
            shortened = before[at] + kept[at] * (after[at] - before[at])
            aims = np.where(piles.is_free(after[at]), shortened, after[at])
            pairs.append(through(before[at], aims, piles))
        return Curves(*np.transpose(pairs, (1, 2, 0)))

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
        usual = np.square(runs.of_batches(shifts, equal)[:, _INNER]).mean(axis=(0, 1))
        return Quantiles(agreed, noise, usual)

    def _draw_to_piles(self, agreed: np.ndarray, own: np.ndarray) -> None:
        """No curve can spread out a pile, so what lies in one in half of the batches goes there."""
        lower, higher = (np.quantile(own, 0.5, axis=0, method=way) for way in ("lower", "higher"))
        for at, piles in enumerate(self._piles):
            if piles.low is not None:
                most = 2 * lower[:, at] - piles.low
                agreed[:, at] = agreed[:, at].clip(max=most)
            if piles.high is not None:
                least = 2 * higher[:, at] - piles.high
                agreed[:, at] = agreed[:, at].clip(min=least)

    def weigh(
        self, regions: Regions, curves: list[Curves], earlier: np.ndarray | None
    ) -> np.ndarray:
        """Weigh the events so that a material has the same share of a region in every batch.

        The curves then match the look of each kind of cell, and leave their numbers alone. A region
        counts for little if a batch lacks it, or if few samples have it. Returns those shares.
        """
        memberships = list(map(regions.memberships, self.moved(curves)))
        shares = np.array([own.mean(axis=1, dtype=float) for own in memberships])
        medians = medians_by(self._run, shares)
        capped = np.minimum(shares, _MOST_WEIGHT * medians[self._run])
        of_runs = means_by(self._run, capped, self._trust[:, None])
        material = self._runs.material
        if (common := earlier) is None:
            common = 1 / means_by(material, 1 / of_runs, np.ones(of_runs.shape))
        evening = np.minimum(common[material] / of_runs, _MOST_WEIGHT)
        if self._guides.are_controls:
            evening **= 1 - np.exp(-np.square(np.log(evening) / _OF_STAINING))
        factors = capped / shares * evening[self._run]
        each = zip(self._trust, factors, memberships, strict=True)
        self._weights = [trust * (factor @ own) / own.shape[1] for trust, factor, own in each]
        return common
