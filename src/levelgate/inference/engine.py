"""The one test behind every table: a contrast, and a matrix of per-sample values.

Each subject gives one value. These are regressed on the outcome and the covariates, with weights
and moderated variances. The same is then done with the outcome shuffled within the design, and a
p-value is raised wherever the shuffles show that the t distribution promises too much.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from levelgate.inference.contrasts import Contrast
from levelgate.inference.fit import Fit
from levelgate.inference.moderation import Prior
from levelgate.inference.regression import NO_PART

TOO_FEW = "none: too few subjects"
CONFOUNDED = "none: the outcome cannot be told from the covariates"
_FEWEST_DEGREES = 2
_CAUTION = 3
# Shuffled features are pooled, so many features need fewer shuffles.
_SHUFFLES, _POOLED = (400, 2000), 4_000_000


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
    n = int(np.clip(_POOLED // values.shape[1], *_SHUFFLES))
    shuffled = contrast.shuffled(n, np.random.default_rng(seed))
    fit = Fit.of(
        contrast, values, noise, np.zeros(len(values)) if feigned is None else feigned, shuffled
    )
    is_distinct = fit.own_part > NO_PART
    table.loc[is_distinct, "slope"] = fit.slope[is_distinct]
    table.loc[fit.is_enough & ~is_distinct, "test"] = CONFOUNDED
    if not (is_tested := fit.is_enough & is_distinct & (fit.degrees >= _FEWEST_DEGREES)).any():
        return table

    fit = fit.of_features(is_tested)
    prior = Prior.fit(fit.squares, fit.degrees, fit.noise)
    error = np.sqrt(prior.moderated(fit.squares * fit.unevenness, fit.degrees) / fit.information)
    table.loc[is_tested, "test"] = "paired moderated t" if contrast.is_paired else "moderated t"
    table.loc[is_tested, "reach"] = error * stdtrit(fit.degrees + prior.degrees, 0.975)
    table.loc[is_tested, "p_value"] = _p_values(fit)
    return table


def _p_values(fit: Fit) -> np.ndarray:
    """The larger of the t distribution's, and the share of all shuffled features that do as well.

    A shuffle that is the true labelling again, or its mirror image, is left out. That is why three
    against three, with their ten labellings, can have a p-value below a tenth. But with so few,
    some hidden trait of the subjects often falls just as the labels do, which no t distribution
    foresees. So the p-value grows with the share of shuffles that are the true labelling.
    """
    squares = np.maximum(fit.clipped_squares - fit.explained, 0)
    prior = Prior.fit(squares[0], fit.degrees, fit.noise)
    degrees = fit.degrees + prior.degrees
    variance = prior.moderated(squares[0] * fit.clipped_unevenness, fit.degrees)
    p_values = 2 * stdtr(degrees, -np.sqrt(fit.explained[0] / variance))

    # Nearly a normal deviate squared, whatever the degrees of freedom.
    t_squared = fit.explained / prior.moderated(squares, fit.degrees)
    deviates = (degrees - 0.5) * np.log1p(t_squared / degrees)
    is_other = ~np.isclose(fit.explained[1:], fit.explained[0], rtol=1e-7, atol=0)
    shuffled = np.sort(deviates[1:][is_other])
    as_far = len(shuffled) - np.searchsorted(shuffled, deviates[0])
    caution = 1 + _CAUTION * (~is_other).mean(axis=0)
    return np.minimum(caution * np.maximum(p_values, as_far / deviates[1:].size), 1)
