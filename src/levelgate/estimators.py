"""What the scikit-learn estimators share."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from levelgate.arrays import as_matrix
from levelgate.errors import InputError


def checked_events(estimator: BaseEstimator, X: ArrayLike, *, reset: bool) -> np.ndarray:
    """`X` as a matrix. A DataFrame must have the columns that were fitted, in their order."""
    try:
        X = validate_data(estimator, X, reset=reset, ensure_min_samples=1 if reset else 0)
    except ValueError as error:
        raise InputError(str(error)) from None
    return as_matrix(X, columns=estimator.n_features_in_)
