"""How far a subject's shares go beyond those of every control, as models of format 1 score it."""

from dataclasses import dataclass

import numpy as np

_TOPS = (1, 4, 16, 64)  # How many of the largest excesses are averaged.


@dataclass
class Excess:
    ceiling: np.ndarray  # The largest share among the controls.
    padding: float
    scale: np.ndarray

    def transform(self, roots: np.ndarray) -> np.ndarray:
        """From the square roots of shares."""
        shares = np.square(roots, dtype=np.float32)
        ratios = (shares + self.padding) / (self.ceiling + self.padding)
        logs = np.log(np.sort(ratios)[:, -_TOPS[-1] :].astype(np.float64))
        return np.column_stack([logs[:, -top:].mean(axis=1) for top in _TOPS]) * self.scale
