"""Each marker's mean within each population, and which markers set a population apart."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from levelgate.populations.profiles import short_labels

FEWEST_EVENTS = 5  # A sample with fewer in a population gives no level.
_APART = 2.0  # Standard deviations between two populations' means.
_NEIGHBOUR = 0.1  # A population with under this share of another's events barely bounds it.


class Levels:
    """Gathers the samples of a tube, one at a time."""

    def __init__(self, samples: int, populations: int, channels: int) -> None:
        self.counts = np.zeros((samples, populations), int)
        self._means = np.zeros((samples, populations, channels))
        self._squares = np.zeros((populations, channels))  # About each sample's own means.

    def add(self, sample: int, events: np.ndarray, labels: np.ndarray) -> None:
        shape = self.counts.shape[1], len(events)
        members = csr_array((np.ones(len(events)), (labels, np.arange(len(events)))), shape)
        self.counts[sample] = np.bincount(labels, minlength=shape[0])
        n = np.maximum(self.counts[sample], 1)[:, None]
        values = events.astype(float)
        self._means[sample] = members @ values / n
        self._squares += members @ np.square(values, out=values) - n * self._means[sample] ** 2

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
        spreads = np.sqrt(np.maximum(self._squares[present], 0) / freedom[:, None])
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
