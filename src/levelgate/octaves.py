"""Tables of the arcsinh and the logicle, which are many times quicker than their formulas."""

from collections.abc import Callable

import numpy as np

from levelgate._octaves import DEGREE, PIECES, evaluated


class Tabulated:
    """A function that is symmetric about its value at 0, and bends little within `unit` of it.

    Within `reach` of 0 the table agrees with the function to about 1e-12.
    """

    def __init__(
        self, exact: Callable[[np.ndarray], np.ndarray], unit: float, reach: float
    ) -> None:
        self._exact, self._unit, self._reach = exact, unit, reach
        self._at_zero = exact(np.zeros(1))[0]
        octaves = 2.0 ** np.arange(int(np.log2(1 + reach / unit)) + 2)
        widths = np.repeat(octaves / PIECES, PIECES)[:, None]
        starts = np.outer(octaves, 1 + np.arange(PIECES) / PIECES).reshape(-1, 1)
        knots = (1 - np.cos(np.linspace(0, np.pi, DEGREE + 1))) / 2
        places = unit * (starts + widths * knots - 1)
        values = exact(places.ravel()).reshape(places.shape) - self._at_zero
        rises = values[:, 1:] - values[:, :1]
        powers = np.arange(1, DEGREE + 1)
        slopes = np.linalg.solve(knots[1:, None] ** powers, rises.T).T / widths**powers
        self._table = np.ascontiguousarray(np.hstack([values[:, :1], slopes]))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        values = np.asarray(values, np.float64)
        if not -self._reach < values.min(initial=0) <= values.max(initial=0) < self._reach:
            return self._exact(values)
        found = evaluated(values.ravel(), self._unit, self._at_zero, self._table)
        return found.reshape(values.shape)
