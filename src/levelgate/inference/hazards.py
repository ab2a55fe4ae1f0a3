"""Hazard ratios, as studies of a censored time quote them."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import ndtri

from levelgate.cohort.strata import by_unit, covariate_matrix
from levelgate.inference.contrasts import Contrast

_COLUMNS = ["hazard_ratio", "hazard_low", "hazard_high"]
_WIDEST = 10  # A standard error beyond this means that the likelihood has no peak.


def hazard_ratios(
    contrast: Contrast, shares: np.ndarray, times: np.ndarray, seen: np.ndarray
) -> pd.DataFrame:
    """For each doubling of a share, with its 95% interval, from Cox's model with the covariates.

    Each argument has a row for each of the contrast's samples, and no share is zero. A subject with
    a missing share is left out.
    """
    from statsmodels.duration.hazard_regression import PHReg

    times, seen = contrast.mean_by_subject(times), contrast.mean_by_subject(seen)
    covariates = by_unit(contrast.covariates, contrast.subject)
    numbers = covariate_matrix(covariates.select_dtypes(float))
    strata = covariates.select_dtypes(object).assign(everyone="").agg("\t".join, axis=1)
    ratios = np.full((shares.shape[1], 3), np.nan)
    for row, own in zip(ratios, np.log2(shares).T, strict=True):
        values = np.column_stack([contrast.mean_by_subject(own), numbers])
        if not (has := np.isfinite(values[:, 0])).any():
            continue
        values[:, 0] -= values[has, 0].mean()
        try:
            with warnings.catch_warnings(action="ignore"):  # Of a fit that is then left out.
                own_strata = pd.factorize(strata[has])[0]
                model = PHReg(times[has], values[has], seen[has], strata=own_strata, ties="efron")
                fit = model.fit(method="bfgs")  # Newton's steps overshoot on a skewed share.
                slope, error = fit.params[0], fit.bse[0]
        except ValueError:  # The share does not vary, or the covariates give it away.
            continue
        if error < _WIDEST:
            row[:] = np.exp(slope + error * ndtri([0.5, 0.025, 0.975]))
    return pd.DataFrame(ratios, columns=_COLUMNS)
