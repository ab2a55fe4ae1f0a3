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
        validate_data(estimator, X, reset=reset, skip_check_array=True, ensure_2d=False)
    except ValueError as error:
        raise InputError(str(error)) from None
    return as_matrix(X, columns=None if reset else estimator.n_features_in_)
