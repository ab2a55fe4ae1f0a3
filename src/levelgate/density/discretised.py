"""The kernel estimate at the centres of a partition's cells (eq. 23 of the thesis)."""

import numpy as np

from levelgate.arrays import standardiser
from levelgate.density.bandwidth import normal_reference
from levelgate.density.growth import Grown
from levelgate.density.kernel import log_density


class CellEstimate:
    """`rule` is one of the `lstc.bandwidth` settings."""

    def __init__(self, X: np.ndarray, grown: Grown, rule: str, factor: float = 1.0) -> None:
        n, d = X.shape
        lower, upper, counts = grown.cells()
        self.events = X
        self.centres = (lower + upper) / 2
        self.spread = standardiser(X)[1]
        widths = np.maximum((upper - lower) / self.spread, 1e-6)
        half_sides = np.exp(np.log(widths).mean(axis=1)) / 2  # Of the cube with the cell's volume.
        bandwidth = {
            "thesis": 4 / (d + 2) * n ** (-1 / (d + 4)),
            "normal": normal_reference(n, d),
            "per-cell": half_sides,
            "partition": np.quantile(half_sides, 0.5, weights=counts, method="inverted_cdf"),
        }[rule]
        self.bandwidths = np.broadcast_to(factor * bandwidth, len(counts))

    def at_centres(self) -> np.ndarray:
        return np.exp(self.log_at(self.centres, np.arange(len(self.centres))))

    def log_at(self, points: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Each point is estimated with the bandwidth of its entry in `cells`."""
        return log_density(self.events, points, self.spread, self.bandwidths[cells])
