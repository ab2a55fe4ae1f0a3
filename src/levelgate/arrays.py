"""Checks on the arrays that reach a kernel, and threads to run kernels on."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from levelgate.errors import InputError

LARGEST = 1e30  # Past this, a value is no measurement, and float32 could not hold its square.
MAX_EVENTS = 100_000_000
MAX_CHANNELS = 1_000
MAX_VALUE = 1e150  # Squared distances between such values are still finite.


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
    spread = X.std(axis=0, dtype=np.float64)
    return mean, np.where(spread > 1e-12 * np.abs(mean), spread, 1.0)


def thinned(rows: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """At most `most` of the rows, drawn at random and left in their order."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(rng.choice(len(rows), most, replace=False, shuffle=False))]


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int
) -> list[Result]:
    """`work` on each item, in order, on `n_jobs` threads (-1: one for each core)."""
    if n_jobs == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(os.cpu_count() if n_jobs == -1 else as_count(n_jobs, "n_jobs")) as pool:
        return list(pool.map(work, items))


def sorted_columns(X: np.ndarray) -> np.ndarray:
    """A row for each column of X, in rising order."""
    columns = np.array(X.T, order="C")
    columns.sort()
    return columns
