"""A C-SVM tuned by cross-validation over a grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from levelgate.arrays import standardiser
from levelgate.errors import InputError, suggestion
from levelgate.svm._smo import Solver
from levelgate.svm.excess import Excess
from levelgate.svm.least_squares import least_squares
from levelgate.svm.splits import SubjectSplits

MAX_ROWS = 10_000  # The kernel matrix is held in memory.
SCALINGS = ["standard", "median", "none"]


def powers_of_two(first: int, last: int, step: int = 1) -> tuple[float, ...]:
    return tuple(2.0**exponent for exponent in range(first, last + 1, step))


# Each kernel's costs, γ and degrees. The RBF grid is the thesis's.
_GRIDS = {
    "rbf": (powers_of_two(-3, 10), powers_of_two(-10, 3), (1,)),
    "linear": (powers_of_two(-10, 3), (1.0,), (1,)),
    "polynomial": (powers_of_two(-3, 6), powers_of_two(-10, -2, 2), (1, 3, 5)),
    "sigmoid": (powers_of_two(-3, 10), powers_of_two(-10, -1), (1,)),
}


@dataclass(frozen=True)
class Tuning:
    """How features are scaled and which machines are tried. No costs or γ: the kernel's own."""

    kernel: str = "rbf"
    costs: Sequence[float] | None = None
    gammas: Sequence[float] | None = None
    folds: int = 20
    # "standard": each feature to unit variance. "median": all by one factor, which makes the
    # median distance between subjects 1. "none".
    scaling: str = "standard"

    def grid(self) -> tuple[np.ndarray, Sequence[float], Sequence[int]]:
        if self.kernel not in _GRIDS:
            known = suggestion(self.kernel, list(_GRIDS))
            raise InputError(f"There is no kernel '{self.kernel}'. {known}")
        costs, gammas, degrees = _GRIDS[self.kernel]
        costs = costs if self.costs is None else tuple(self.costs)
        gammas = gammas if self.gammas is None or self.kernel == "linear" else tuple(self.gammas)
        if not (costs and gammas and all(0 < value < 1e12 for value in (*costs, *gammas))):
            raise InputError("costs and gammas must each hold numbers between 0 and 1e12.")
        return np.unique(np.array(costs, dtype=float)), sorted(gammas), degrees


@dataclass
class TrainedSvm:
    """A trained SVM. A positive decision value calls the subject positive."""

    kernel: str
    cost: float
    gamma: float
    degree: int
    centre: np.ndarray
    spread: np.ndarray
    support: np.ndarray
    weights: np.ndarray
    offset: float
    excess: Excess | None = None  # Only in models of format 1.

    @classmethod
    def linear(cls, weights: np.ndarray, offset: float) -> Self:
        unscaled = np.zeros(len(weights)), np.ones(len(weights))
        return cls("linear", 1, 1, 1, *unscaled, weights[None], np.ones(1), offset)

    def decide(self, features: np.ndarray) -> np.ndarray:
        scaled = (features - self.centre) / self.spread
        if self.excess:
            scaled = np.hstack([scaled, self.excess.transform(features)])
        pairs = _pairs(self.kernel, scaled, self.support)
        return _kernel(self.kernel, pairs, self.gamma, self.degree) @ self.weights + self.offset


def train(
    features: np.ndarray, splits: SubjectSplits, tuning: Tuning | None, rng: np.random.Generator
) -> TrainedSvm:
    """Scale the features, tune by cross-validation, and fit the winner on all rows.

    Without `tuning` it is the least-squares machine, on the features as they are.
    """
    if len(features) > MAX_ROWS:
        raise InputError(f"{len(features):,} subjects to train on; the limit is {MAX_ROWS:,}.")
    if tuning is None:
        return TrainedSvm.linear(*least_squares(features, splits))
    centre, spread, pairs = _scaled_pairs(features, tuning)
    signs, folds = np.where(splits.is_positive, 1.0, -1.0), splits.folds(tuning.folds, rng)
    errors = grid_errors(pairs, signs, folds, tuning)
    costs, gammas, degrees = tuning.grid()
    best = plateau_middle(errors)
    degree, gamma, cost = degrees[best[0]], gammas[best[1]], float(costs[best[2]])
    weights, offset = Solver(_kernel(tuning.kernel, pairs, gamma, degree), signs).fit(cost)
    used = weights != 0
    support = (features[used] - centre) / spread
    return TrainedSvm(
        tuning.kernel, cost, gamma, degree, centre, spread, support, weights[used], offset
    )


def grid_errors(
    pairs: np.ndarray, signs: np.ndarray, folds: np.ndarray, tuning: Tuning, in_full: bool = False
) -> np.ndarray:
    """(degrees, γ, costs): how many rows are misclassified while their fold is held out.

    Unless `in_full`, only the least count is exact: a cell is left once it has more.
    """
    costs, gammas, degrees = tuning.grid()
    errors = np.empty((len(degrees), len(gammas), len(costs)), int)
    enough = -1 if in_full else len(signs)
    # The best cells mostly lie in the lower middle of the γ.
    turns = sorted(range(len(gammas)), key=lambda at: abs(at - len(gammas) / 3))
    for (row, degree), at in product(enumerate(degrees), turns):
        solver = Solver(_kernel(tuning.kernel, pairs, gammas[at], degree), signs)
        errors[row, at] = solver.errors(costs, folds, enough)
        enough = min(enough, errors[row, at].min())
    return errors


def plateau_middle(errors: np.ndarray) -> np.ndarray:
    """Of the grid cells with the fewest errors, the one nearest to all the others."""
    best = np.argwhere(errors == errors.min())
    return best[np.abs(best[:, None] - best).sum(axis=(1, 2)).argmin()]


def _scaled_pairs(
    features: np.ndarray, tuning: Tuning
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centre and spread that scale the features, and `_pairs` of the result."""
    if tuning.scaling not in SCALINGS:
        raise InputError(
            f"There is no scaling '{tuning.scaling}'. {suggestion(tuning.scaling, SCALINGS)}"
        )
    centre = np.zeros(features.shape[1]) if tuning.scaling == "none" else features.mean(axis=0)
    spread = np.ones(features.shape[1])
    scaled = features - centre
    if tuning.scaling == "standard":
        scaled /= (spread := standardiser(features)[1])
    pairs = _pairs(tuning.kernel, scaled, scaled)
    if tuning.scaling == "median":
        squared = pairs if tuning.kernel == "rbf" else _pairs("rbf", scaled, scaled)
        typical = np.median(squared[np.triu_indices(len(features), 1)]) or 1.0
        return centre, spread * np.sqrt(typical), pairs / typical
    return centre, spread, pairs


def _pairs(kernel: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """What a kernel needs of each pair of rows: the squared distance, or the inner product."""
    inner = left @ right.T
    if kernel != "rbf":
        return inner
    return np.maximum(np.vecdot(left, left)[:, None] + np.vecdot(right, right) - 2 * inner, 0)


def _kernel(kernel: str, pairs: np.ndarray, gamma: float, degree: int) -> np.ndarray:
    if kernel == "rbf":
        return np.exp(np.maximum(-gamma * pairs, -200))  # The floor avoids slow subnormals.
    if kernel == "sigmoid":
        return np.tanh(gamma * pairs)
    values = pairs if kernel == "linear" else (gamma * pairs + 1) ** degree
    if np.abs(values).max(initial=0) > 1e60:
        raise InputError(f"The {kernel} kernel overflows on these features; scale them.")
    return values
