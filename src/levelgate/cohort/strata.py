"""Covariates as numbers, and the sets of like subjects among which labels may be shuffled."""

import numpy as np
import pandas as pd

_SMALLEST = 4  # Rows in a stratum that is cut from a numeric covariate.


def covariate_matrix(covariates: pd.DataFrame) -> np.ndarray:
    """Numbers in standard units, and an indicator for each category. None may be missing."""
    numbers, names = covariates.select_dtypes(float), covariates.select_dtypes(object)
    standard = (numbers - numbers.mean()) / numbers.std(ddof=0).replace(0, 1)
    indicators = [pd.get_dummies(names[column], drop_first=True) for column in names]
    return pd.concat([standard, *indicators], axis=1).to_numpy(float)


def by_unit(covariates: pd.DataFrame, units: np.ndarray) -> pd.DataFrame:
    """One row for each unit, from 0: the mean of its numbers, and its categories joined."""
    joined = pd.DataFrame(index=range(units.max() + 1))
    for name, column in covariates.items():
        if column.dtype == float:
            joined[name] = column.groupby(units).mean()
        else:
            joined[name] = (
                column.fillna("").groupby(units).agg(lambda own: " + ".join(sorted({*own})))
            )
    return joined


def strata(covariates: pd.DataFrame, outcome: np.ndarray) -> np.ndarray:
    """Rows of one stratum share every category, and their numbers predict a like outcome.

    `outcome` is (rows, columns). Lacking a number is one more category.
    """
    numbers, names = covariates.select_dtypes(float), covariates.select_dtypes(object)
    kinds = pd.concat([names, numbers.isna()], axis=1).assign(everyone=0)
    found = kinds.groupby([kinds.iloc[:, at] for at in range(kinds.shape[1])]).ngroup().to_numpy()
    if numbers.empty:
        return found
    propensity = _propensity(numbers.fillna(numbers.mean()).fillna(0), outcome, found)
    pending = list(np.unique(found))
    while pending:
        rows = np.flatnonzero(found == (stratum := pending.pop()))
        own, middle = propensity[rows], np.median(propensity[rows])
        is_upper = min(own > middle, own >= middle, key=lambda side: abs(side.mean() - 0.5))
        if min(is_upper.sum(), (~is_upper).sum()) >= _SMALLEST:
            found[rows[is_upper]] = found.max() + 1
            pending += [stratum, found.max()]
    return found


def _propensity(numbers: pd.DataFrame, outcome: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """The weighted sum of the numbers that best predicts the outcome within each kind of row."""
    standard = pd.DataFrame(covariate_matrix(numbers))
    centred = standard - standard.groupby(kinds).transform("mean")
    slopes = np.linalg.lstsq(centred, outcome - outcome.mean(axis=0))[0]
    direction = np.linalg.svd(slopes, full_matrices=False)[0][:, 0]
    return (standard.to_numpy() @ direction).round(9)
