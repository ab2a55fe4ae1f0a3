"""The one test behind every table: a contrast, and a matrix of per-sample values.

Each subject gives one value. These are regressed on the outcome and the covariates, with weights
and moderated variances. The same is then done with the outcome shuffled within the design, and a
p-value is raised wherever the shuffles show that the t distribution promises too much.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from levelgate.cohort.strata import covariate_matrix
from levelgate.inference.contrasts import Contrast
from levelgate.inference.moderation import Prior
from levelgate.inference.regression import Projection, clipped, weights
from levelgate.inference.subject_values import SubjectValues

# Two against two can fall in only three ways, and real data then get too many findings.
_FEWEST_SUBJECTS, _FEWEST_ON_A_SIDE, _FEWEST_PAIRS, _FEWEST_DEGREES = 5, 2, 3, 2
TOO_FEW = "none: too few subjects"
CONFOUNDED = "none: the outcome cannot be told from the covariates"
_SHUFFLES = 2000
_CAUTION = 3
_AT_ONCE = 4_000_000  # Entries of the covariates of the features that are fitted together.


@dataclass
class _Fit:
    """Each array has an entry for each feature. Squares are sums of weighted squares."""

    is_enough: np.ndarray
    own_part: np.ndarray  # Of the outcome's variance, the share that no covariate explains.
    degrees: np.ndarray
    noise: np.ndarray
    slope: np.ndarray
    information: np.ndarray  # The slope's variance is the residuals' over this.
    residual_squares: np.ndarray
    clipped_squares: np.ndarray  # Before the outcome explains any of them.
    explained: np.ndarray  # (labellings, features). The true labelling is the first.

    @classmethod
    def of(
        cls,
        contrast: Contrast,
        subjects: SubjectValues,
        labellings: np.ndarray,
        feigned: np.ndarray | float = 0,
    ) -> Self:
        projection = Projection.of(weights(subjects), subjects.covariates)
        n = np.maximum(subjects.is_present.sum(axis=1), 1)
        noise = np.maximum(np.vecdot(projection.roots**2, subjects.noise) / n, 1e-30)
        residuals = projection.rest(projection.roots * subjects.values)
        outcome = projection.rest(projection.roots * labellings[0])
        information = np.vecdot(outcome, outcome)
        slope = np.vecdot(outcome, residuals) / np.maximum(information, 1e-12)
        # What the residuals would gain if the feigned noise were real.
        padding = (projection.roots**2 * (1 - projection.leverage) * subjects.noise * feigned).sum(
            1
        )
        tamed = clipped(residuals, projection, noise)
        return cls(
            _has_enough(contrast, subjects.is_present),
            information
            / np.maximum(np.square(projection.roots * labellings[0]).sum(axis=1), 1e-12),
            projection.degrees_of_freedom - 1,
            noise,
            slope,
            information,
            np.square(residuals - slope[:, None] * outcome).sum(axis=1) + padding,
            np.vecdot(tamed, tamed) + padding,
            projection.explained(tamed, labellings),
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        names = [field.name for field in fields(cls)]
        return cls(*(np.hstack([getattr(part, name) for part in parts]) for name in names))

    def of_features(self, chosen: np.ndarray) -> "_Fit":
        return _Fit(*(values[..., chosen] for values in vars(self).values()))


def _has_enough(contrast: Contrast, is_present: np.ndarray) -> np.ndarray:
    if contrast.is_paired:
        return is_present.sum(axis=1) >= _FEWEST_PAIRS
    is_present = is_present & (contrast.mean_by_subject(contrast.is_compared) > 0)
    values, labels = np.unique(contrast.tested, return_inverse=True)
    commonest = (is_present @ np.eye(len(values))[labels]).max(axis=1)
    n = is_present.sum(axis=1)
    return (n >= _FEWEST_SUBJECTS) & (n - commonest >= _FEWEST_ON_A_SIDE)


def compare(
    contrast: Contrast,
    values: np.ndarray,
    noise: np.ndarray,
    seed: int,
    feigned: np.ndarray | None = None,
) -> pd.DataFrame:
    """For each feature: the `test`, the `slope` with its 95% `reach`, and the `p_value`.

    `values` is (the contrast's samples, features), with NaN for a missing one. `noise` is each
    value's variance from counting. `feigned` is the share of each sample's noise that it is
    only treated as having. Where nothing can be tested, `test` says why, and there is at most a
    slope.
    """
    table = pd.DataFrame({"test": TOO_FEW}, index=range(values.shape[1]))
    table[["slope", "reach", "p_value"]] = np.nan
    if not contrast.varies:
        return table
    fit = _fit(contrast, values, noise, np.zeros(len(values)) if feigned is None else feigned, seed)
    is_distinct = fit.own_part > 1e-9
    table.loc[is_distinct, "slope"] = fit.slope[is_distinct]
    table.loc[fit.is_enough & ~is_distinct, "test"] = CONFOUNDED
    if not (is_tested := fit.is_enough & is_distinct & (fit.degrees >= _FEWEST_DEGREES)).any():
        return table

    fit = fit.of_features(is_tested)
    prior = Prior.fit(fit.residual_squares, fit.degrees, fit.noise)
    error = np.sqrt(prior.moderated(fit.residual_squares, fit.degrees) / fit.information)
    table.loc[is_tested, "test"] = "paired moderated t" if contrast.is_paired else "moderated t"
    table.loc[is_tested, "reach"] = error * stdtrit(fit.degrees + prior.degrees, 0.975)
    table.loc[is_tested, "p_value"] = _p_values(fit)
    return table


def own_part(contrast: Contrast) -> float:
    """The share of the outcome's variance that no covariate explains."""
    blank = np.ones((len(contrast.rows), 1))
    subjects = SubjectValues.of(contrast, blank, blank, covariate_matrix(contrast.covariates))
    outcome = contrast.tested - contrast.usual_tested
    if contrast.is_lent is not None and contrast.is_lent.any():
        is_compared = contrast.mean_by_subject(contrast.is_compared) > 0
        outcome = (contrast.tested - contrast.tested[is_compared].mean()) * is_compared
    return float(_Fit.of(contrast, subjects, outcome[None]).own_part[0])


def _fit(
    contrast: Contrast, values: np.ndarray, noise: np.ndarray, feigned: np.ndarray, seed: int
) -> _Fit:
    covariates = covariate_matrix(contrast.covariates)
    shuffled = contrast.shuffled(_SHUFFLES, np.random.default_rng(seed))
    labellings = np.vstack([contrast.tested, shuffled]) - contrast.usual_tested
    step = max(_AT_ONCE // (len(values) * (covariates.shape[1] + 1)), 1)
    parts = []
    for first in range(0, values.shape[1], step):
        some = np.s_[:, first : first + step]
        subjects = SubjectValues.of(contrast, values[some], noise[some], covariates)
        parts.append(_Fit.of(contrast, subjects, labellings, contrast.mean_by_subject(feigned)))
    return _Fit.joined(parts)


def _p_values(fit: _Fit) -> np.ndarray:
    """The larger of the t distribution's, and the share of all shuffled features that do as well.

    A shuffle that is the true labelling again, or its mirror image, is left out. That is why three
    against three, with their ten labellings, can have a p-value below a tenth. But with so few,
    some hidden trait of the subjects often falls just as the labels do, which no t distribution
    foresees. So the p-value grows with the share of shuffles that are the true labelling.
    """
    squares = np.maximum(fit.clipped_squares - fit.explained, 0)
    prior = Prior.fit(squares[0], fit.degrees, fit.noise)
    degrees = fit.degrees + prior.degrees
    t_squared = fit.explained / prior.moderated(squares, fit.degrees)
    p_values = 2 * stdtr(degrees, -np.sqrt(t_squared[0]))

    # Nearly a normal deviate squared, whatever the degrees of freedom.
    deviates = (degrees - 0.5) * np.log1p(t_squared / degrees)
    is_other = ~np.isclose(fit.explained[1:], fit.explained[0], rtol=1e-7, atol=0)
    shuffled = np.sort(deviates[1:][is_other])
    as_far = len(shuffled) - np.searchsorted(shuffled, deviates[0])
    caution = 1 + _CAUTION * (~is_other).mean(axis=0)
    return np.minimum(caution * np.maximum(p_values, as_far / deviates[1:].size), 1)
