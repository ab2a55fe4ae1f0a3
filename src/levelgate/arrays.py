"""Checks on the arrays that reach a kernel."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from levelgate.errors import InputError

LARGEST = 1e30  # Past this, a value is no measurement, and float32 could not hold its square.
MAX_EVENTS = 100_000_000
MAX_CHANNELS = 1_000
MAX_VALUE = 1e150  # Squared distances between such values are still finite.
_IN_CACHE = 32_768  # Values.
_ROWS_AT_ONCE = 4096


def as_matrix(X: ArrayLike, name: str = "X", *, columns: int | None = None) -> np.ndarray:
    """`X` as a finite, C-ordered float64 matrix. A vector is one column.

    With `columns` the matrix is a query against something fitted, and may have no rows,
    or be one row given as a vector.
    """
    try:
        matrix = np.ascontiguousarray(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers ({error}).") from None
    if matrix.ndim == 1:
        matrix = matrix.reshape(-1, columns if len(matrix) == columns else 1)
    if matrix.ndim != 2 or (columns is None and matrix.size == 0):
        raise InputError(f"{name} has shape {matrix.shape}; give rows and columns, one at least.")
    if columns is not None and matrix.shape[1] != columns:
        raise InputError(f"{name} has {matrix.shape[1]} columns; give {columns}.")
    if len(matrix) > MAX_EVENTS:
        raise InputError(f"{name} has {len(matrix):,} rows; subsample it to {MAX_EVENTS:,}.")
    if matrix.size and not (matrix.min() >= -MAX_VALUE and matrix.max() <= MAX_VALUE):
        row, column = np.argwhere(~(np.abs(matrix) <= MAX_VALUE))[0]
        raise InputError(
            f"{name} holds {matrix[row, column]} at row {row}, column {column}. "
            f"Values must be finite and within ±{MAX_VALUE:g}: drop or rescale such rows."
        )
    return matrix


def as_count(value: object, name: str, least: int = 1) -> int:
    """`value` as a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is {value!r}; give a whole number of at least {least}.")
    return int(value)


def standardiser(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation. A constant column gets a spread of 1."""
    mean = X.mean(axis=0, dtype=np.float64)
    squares = sum(np.square(X[rows] - mean).sum(axis=0) for rows in blocks(len(X), _ROWS_AT_ONCE))
    spread = np.sqrt(squares / len(X))
    return mean, np.where(spread > 1e-12 * np.abs(mean), spread, 1.0)


def thinned(rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """At most `most` of the rows, drawn at random and left in their order."""
    if len(rows) <= most:
        return rows
    drawn = np.sort(rng.choice(len(rows), most, replace=False, shuffle=False))
    return rows.take(drawn, axis=0) if rows.flags.c_contiguous else rows[drawn]


def owned(rows: np.ndarray) -> np.ndarray:
    """A copy, unless it is one already. A view of mapped events would keep their file open."""
    return np.require(rows, requirements="O")


def joined(parts: list[np.ndarray]) -> np.ndarray:
    """One below the other. A single part is not copied."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def transposed(X: np.ndarray, dtype: DTypeLike | None = None) -> np.ndarray:
    """A C-ordered copy of X.T. It is made in parts that fit the cache."""
    out = np.empty(X.shape[::-1], dtype or X.dtype)
    source, target = (X, out.T) if len(X) > len(out) else (X.T, out)
    for rows in blocks(len(source), _IN_CACHE // max(source.shape[1], 1) + 1):
        target[rows] = source[rows]
    return out


def blocks(n: int, size: int) -> list[slice]:
    return [slice(first, first + size) for first in range(0, n, size)]


def sorted_columns(X: np.ndarray) -> np.ndarray:
    """A row for each column of X, in rising order."""
    columns = transposed(X)
    columns.sort()
    return columns
