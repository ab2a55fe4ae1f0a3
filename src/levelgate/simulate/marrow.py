"""Subjects' bone marrow or blood: its populations, their shares and their markers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from levelgate.simulate.parameters import Lineage, Numbers, Parameters, Shape, Subset

BLASTS = "blasts"
_ABSENT = 1e-3  # The level of a marker that a population lacks.
_KIND_SHARES = [0.4, 0.3, 0.2, 0.1]
_STRAY_CHANCE = 0.2


@dataclass(frozen=True)
class Population:
    """Arrays have a row for each subject. Levels are logarithms, with a column for each antigen."""

    name: str
    shape: Shape
    share: np.ndarray
    glow: np.ndarray
    young: np.ndarray
    mature: np.ndarray


@dataclass(frozen=True)
class Marrows:
    antigens: list[str]
    populations: list[Population]
    maturity: np.ndarray  # The log odds of each subject's median event.

    @property
    def shares(self) -> np.ndarray:
        """(subjects, populations). Blasts crowd the others out."""
        shares = np.column_stack([one.share for one in self.populations])
        normal, blasts = shares[:, :-1], shares[:, -1:]
        normal *= (1 - blasts) / normal.sum(axis=1, keepdims=True)
        return shares


def spreads(given: Numbers, antigens: Sequence[str]) -> np.ndarray:
    return np.array([given.get(antigen, given["markers"]) for antigen in antigens])


def marrows(blast_shares: np.ndarray, model: Parameters, rng: np.random.Generator) -> Marrows:
    """A specimen for each share of blasts. Which numbers are drawn does not depend on `model`."""
    return _Draw(blast_shares, model, rng).marrows()


class _Draw:
    def __init__(
        self, blast_shares: np.ndarray, model: Parameters, rng: np.random.Generator
    ) -> None:
        self.blast_shares, self.model, self.rng = blast_shares, model, rng
        self.antigens = ["FS", "SS", *model.subjects.staining]
        self.blood = self.varied(1)
        self.glow = self.varied(model.subjects.glow)
        self.staining = self.varied([0, 0, *model.subjects.staining.values()])

    def varied(self, spread: float | Sequence[float] | np.ndarray) -> np.ndarray:
        """A row of normal deviates for each subject."""
        return self.rng.normal(0, spread, (len(self.blast_shares), *np.shape(spread)))

    def logs(self, levels: Numbers, otherwise: float = _ABSENT) -> np.ndarray:
        return np.log([levels.get(antigen, otherwise) for antigen in self.antigens])

    def shifted(self, in_blood: float, in_aml: float, spread: float) -> np.ndarray:
        return in_blood**self.blood * in_aml**self.blast_shares * np.exp(self.varied(spread))

    def glow_of(self, shape: Shape) -> np.ndarray:
        return shape.glow * np.exp(self.glow + self.varied(self.model.subjects.glow_by_lineage))

    def marrows(self) -> Marrows:
        lineages, ageing = self.model.lineages.items(), self.model.maturity
        normal = [one for name, lineage in lineages for one in self.subsets(name, lineage)]
        odds = ageing.odds * self.shifted(ageing.in_blood, ageing.in_aml, ageing.between_subjects)
        return Marrows(self.antigens, [*normal, self.blasts()], np.log(odds))

    def subsets(self, name: str, lineage: Lineage) -> list[Population]:
        between = self.model.subjects
        subsets = lineage.subsets or {name: Subset(share=1, levels={})}
        parts = np.exp(self.varied([between.subset_shares] * len(subsets)))
        parts *= [subset.share for subset in subsets.values()]
        parts /= parts.sum(axis=1, keepdims=True)
        share = lineage.share * self.shifted(lineage.in_blood, lineage.in_aml, lineage.share_spread)
        glow = self.glow_of(lineage)
        own = self.staining + self.varied(spreads(between.levels, self.antigens))
        if name == "granulocytes":
            dysplasia = self.logs(self.model.leukaemia.granulocytes, otherwise=1)
            own += np.outer(self.blast_shares, dysplasia)
        populations = []
        for (called, subset), part in zip(subsets.items(), parts.T, strict=True):
            young = lineage.levels | subset.levels
            ends = own + self.logs(young), own + self.logs(young | lineage.matures_to)
            populations.append(Population(called, lineage, share * part, glow, *ends))
        return populations

    def blasts(self) -> Population:
        """A leukaemia of one of four kinds, with its own levels and perhaps stray markers."""
        leukaemia, n = self.model.leukaemia, len(self.blast_shares)
        kinds = np.array([self.logs(levels) for levels in leukaemia.kinds.values()])
        levels = kinds[self.rng.choice(len(kinds), n, p=_KIND_SHARES)]
        is_stray = self.rng.random(levels.shape) < _STRAY_CHANCE
        with_strays = np.maximum(levels, self.logs(leukaemia.stray_markers))
        levels = np.where(is_stray, with_strays, levels)
        levels += self.staining + self.varied(spreads(leukaemia.between_patients, self.antigens))
        glow = self.glow_of(leukaemia)
        return Population(BLASTS, leukaemia, self.blast_shares, glow, levels, levels)
