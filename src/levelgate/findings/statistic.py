"""How strongly each gate's share goes with the outcome, beside the best that chance finds.

The statistic is a correlation whose denominator also holds the noise of counting and a part of
the family's typical variance. So a gate cannot win by a tiny change that happens to be regular.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from levelgate.findings.candidates import Candidates
from levelgate.findings.permutation import Outcomes

_PADDING = 3 / 8  # Events, added inside and outside a gate (Anscombe, 1948).
_PRIOR = 2  # A share is drawn to the pooled one as by so many events: a parent may have none.
_CLIP = 2.0  # In robust standard deviations.
# A gate's variance gains so many times its counting noise, and this part of its family's median.
_NOISES, _TYPICAL = 2, 0.25
_NOTHING = 0.01  # A lower z is no candidate. Rounding can give it to a share that never varies.
_AT_ONCE = 2048  # Gates.


def subject_values(
    counts: np.ndarray, parent: np.ndarray, rows: slice | np.ndarray, outcomes: Outcomes
) -> tuple[np.ndarray, np.ndarray]:
    """(subjects, gates) arcsine roots of shares, less the covariates; and their counting noise."""
    parents, places = np.unique(parent[rows], return_inverse=True)
    of_parents = counts[:, parents].astype(np.float32) + _PRIOR
    own, wholes = counts[:, rows].astype(np.float32), of_parents[:, places]
    pooled = own.sum(axis=0) / np.maximum(counts[:, parents].sum(axis=0), 1)[places]
    pooled = pooled.astype(np.float32)
    shares = np.minimum((own + _PRIOR * pooled) / wholes, 1)
    padding = _PADDING / np.median(of_parents, axis=0)[places]
    values = np.arcsin(np.sqrt((shares + padding) / (1 + 2 * padding)))

    weights = outcomes.of_units.power(2).mean(axis=0)
    noise = (weights @ (0.25 / of_parents))[places]
    return outcomes.rest(outcomes.of_units @ values), noise


@dataclass
class Statistic:
    """Evidence is a correlation's Fisher z, in standard units of its family's best by chance."""

    values: np.ndarray  # (subjects, gates)
    floor: np.ndarray  # What is added to each gate's variance.
    usual: np.ndarray  # The mean of the largest z that a permutation gives in the gate's family.
    spread: np.ndarray  # And its standard deviation.
    by_chance: np.ndarray  # The greatest evidence under each permutation. The first is none.

    @classmethod
    def of(
        cls, counts: np.ndarray, candidates: Candidates, outcomes: Outcomes, permuted: np.ndarray
    ) -> Self:
        n_gates = counts.shape[1]
        values = np.empty((len(outcomes.observed), n_gates), np.float32)
        floor, usual, spread = np.empty((3, n_gates), np.float32)
        different, places = np.unique(permuted, axis=0, return_inverse=True)
        by_family = []
        for family in candidates.families():
            for some in _chunks(family):
                own, floor[some] = subject_values(counts, candidates.parent, some, outcomes)
                values[:, some] = outcomes.rest(_clipped(own, floor[some]))
            variances = np.square(values[:, family]).mean(axis=0)
            floor[family] = _NOISES * floor[family] + _TYPICAL * np.median(variances)
            largest = _largest(different, values, floor, family)[places]
            usual[family] = largest.mean()
            spread[family] = max(largest.std(), 1e-3)
            by_family.append((largest - usual[family.start]) / spread[family.start])
        return cls(values, floor, usual, spread, np.max(by_family, axis=0))

    def evidence(self, choosing: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(rows, gates) evidence, and whether the share rises. A row sees only those choosing."""
        n = choosing.sum(axis=1, keepdims=True).astype(np.float32)
        squares = choosing.astype(np.float32) @ np.square(self.values) + n * self.floor + 1e-12
        correlations = rows.astype(np.float32) @ self.values / np.sqrt(squares)
        z = _fisher(np.abs(correlations)) * np.sqrt(n / len(self.values))
        evidence = np.where(z > _NOTHING, (z - self.usual) / self.spread, -np.inf)
        return evidence, correlations > 0


def _chunks(family: slice) -> list[slice]:
    firsts = range(family.start, family.stop, _AT_ONCE)
    return [slice(first, min(first + _AT_ONCE, family.stop)) for first in firsts]


def _clipped(values: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Far values are drawn in, so that one odd subject makes and hides nothing."""
    sizes = np.sort(np.abs(values.T))
    spread = 1.4826 * sizes[:, len(values) // 2]
    limit = _CLIP * np.maximum(spread, np.sqrt(noise))
    return np.clip(values, -limit, limit)


def _largest(rows: np.ndarray, values: np.ndarray, floor: np.ndarray, family: slice) -> np.ndarray:
    """For each row, the largest z of any gate of the family."""
    largest = np.zeros(len(rows), np.float32)
    for some in _chunks(family):
        own = values[:, some]
        lengths = np.sqrt(np.square(own).sum(axis=0) + len(own) * floor[some])
        correlations = rows @ (own / lengths)
        largest = np.maximum(largest, np.abs(correlations, out=correlations).max(axis=1))
    return _fisher(largest)


def _fisher(correlations: np.ndarray) -> np.ndarray:
    return np.arctanh(np.minimum(correlations, np.float32(0.9999)))
