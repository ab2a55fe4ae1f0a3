"""The kernel estimate at the centres of a partition's cells (eq. 23 of the thesis)."""

import numpy as np

from levelgate.arrays import standardiser
from levelgate.density.bandwidth import normal_reference
from levelgate.density.growth import Grown
from levelgate.density.kernel import log_density


def cell_density(X: np.ndarray, grown: Grown, rule: str, factor: float = 1.0) -> np.ndarray:
    """One value for each final cell. `rule` is one of the `lstc.bandwidth` settings."""
    n, d = X.shape
    lower, upper, counts = grown.cells()
    spread = standardiser(X)[1]
    widths = np.maximum((upper - lower) / spread, 1e-6)
    half_sides = np.exp(np.log(widths).mean(axis=1)) / 2  # Of the cube with the cell's volume.
    bandwidth = {
        "thesis": 4 / (d + 2) * n ** (-1 / (d + 4)),
        "normal": normal_reference(n, d),
        "per-cell": half_sides,
        "partition": np.quantile(half_sides, 0.5, weights=counts, method="inverted_cdf"),
    }[rule]
    return np.exp(log_density(X, (lower + upper) / 2, spread, factor * bandwidth))
