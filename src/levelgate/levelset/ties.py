"""Undoing what a detector does to a density: rounding, and piling events at its limits."""

import numpy as np

from levelgate.arrays import sorted_columns

_FEWEST_VALUES = 5  # A channel with fewer is a set of categories, which stay apart.
_PILE = 5  # Events at a limit.
_COMMON = 0.0003  # A share of the events.


def untied(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A copy in which tied values are spread out, so that a tie makes no mode of its own."""
    return np.column_stack([_untied(np.array(column, np.float64), rng) for column in X.T])


def untied_where_coarse(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same, but a channel is left alone if no value of it is common enough to matter."""
    ordered, common = sorted_columns(X), max(int(_COMMON * len(X)), _PILE)
    is_coarse = (ordered[:, common:] == ordered[:, :-common]).any(axis=1)
    if not is_coarse.any():
        return X
    spread = X.copy()
    spread[:, is_coarse] = untied(X[:, is_coarse], rng)
    return spread


def _untied(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    distinct, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) in (1, len(values)):
        return values
    gaps = np.diff(distinct)
    step = np.minimum(np.append(gaps, gaps[-1]), np.insert(gaps, 0, gaps[0]))
    is_graded = len(distinct) >= _FEWEST_VALUES
    spread = values + (step * (counts > 1))[place] * rng.uniform(-0.5, 0.5, len(values)) * (
        1 if is_graded else 0.1
    )
    for end, inwards in (0, 1), (len(distinct) - 1, -1):
        if is_graded and counts[end] > _PILE:
            # Fold the pile inwards, as far as it takes to bring it down to the density beside it.
            pile, share = place == end, min(counts[end] / (len(values) - counts[end]) / 2, 0.15)
            near, far = np.quantile(np.abs(values[~pile] - distinct[end]), [share / 4, share])
            spread[pile] += inwards * 8 / 3 * (far - near) * np.abs(rng.standard_normal(pile.sum()))
    return spread
