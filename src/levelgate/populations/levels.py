"""Each marker's mean within each population, and which markers set a population apart."""

import numpy as np
import pandas as pd

from levelgate.populations.profiles import short_labels
from levelgate.populations.tallies import Tally

FEWEST_EVENTS = 5  # A sample with fewer in a population gives no level.
_APART = 2.0  # Standard deviations between two populations' means.
_NEIGHBOUR = 0.1  # A population with under this share of another's events barely bounds it.


class Levels:
    """Of the stacked tallies of a tube's samples."""

    def __init__(self, tallies: Tally) -> None:
        self.counts, self._means = tallies.counts, tallies.means
        self._squares = tallies.squares.sum(axis=0)

    @property
    def means(self) -> np.ndarray:
        """(samples, populations, channels), with NaN where the events are too few."""
        return np.where(self.counts[..., None] >= FEWEST_EVENTS, self._means, np.nan)

    def markers(self, present: np.ndarray, labels: list[str], n_defining: int) -> pd.DataFrame:
        """A row for each population that is present, and each marker to be tested in it.

        These are the state markers, which follow the first `n_defining`, or else all.
        """
        counts, sizes = self.counts[:, present], self.counts[:, present].sum(axis=0)
        freedom = np.maximum(sizes - (counts > 0).sum(axis=0), 1)
        spreads = np.sqrt(self._squares[present] / freedom[:, None])
        centres = (self._means[:, present] * counts[..., None]).sum(axis=0) / sizes[:, None]
        has_state = n_defining < len(labels)
        tested = np.arange(n_defining if has_state else 0, len(labels))
        names = {"marker": short_labels(labels), "column": [f"mean {one}" for one in labels]}
        table = pd.DataFrame({"population": present + 1}).merge(
            pd.DataFrame(names).iloc[tested], "cross"
        )
        table["defines_population"] = (
            False if has_state else _bounding(centres, spreads, sizes).ravel()
        )
        return table.assign(spread=spreads[:, tested].ravel())


def _bounding(centres: np.ndarray, spreads: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(populations, channels): whether a channel parts this population from another."""
    bounds = np.zeros(centres.shape, bool)
    for own in range(len(sizes)):
        others = (sizes >= _NEIGHBOUR * sizes[own]) | (sizes >= np.sort(sizes)[-2:][0])
        others[own] = False
        pooled = np.sqrt((spreads[others] ** 2 + spreads[own] ** 2) / 2)
        apart = np.abs(centres[others] - centres[own]) / np.maximum(pooled, 1e-30)
        bounds[own] = (apart >= np.minimum(apart.max(axis=1, keepdims=True), _APART)).any(axis=0)
    return bounds
