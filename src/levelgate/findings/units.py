"""What a search counts as one sample: a subject, or one side of a subject who is paired."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from levelgate.arrays import joined, owned, thinned
from levelgate.cohort.matching import matched_within_batches
from levelgate.cohort.strata import by_unit, strata
from levelgate.gates.grid import Grid, counts_in_each
from levelgate.inference.contrasts import Contrast

_KEPT = 300_000  # Events that are kept, to compare gates and to draw them.
_BANDS, _FEWEST_IN_A_BAND = 4, 4  # A numeric outcome is cut into bands, to match their counts.


@dataclass
class Samples:
    """A tube's files that have events. They are read again and again, and never all held."""

    files: Sequence[str]
    sizes: np.ndarray  # Of their distinct events.
    events: Callable[[str], np.ndarray]
    distinct_events: Callable[[str], np.ndarray]

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.distinct_events, self.files)


def units_of(contrast: Contrast) -> np.ndarray:
    """The unit of each of the contrast's samples, from 0."""
    if not contrast.is_paired:
        return contrast.subject
    sides = np.column_stack([contrast.subject, contrast.x])
    return np.unique(sides, axis=0, return_inverse=True)[1]


def first_samples(contrast: Contrast) -> np.ndarray:
    """Of each unit, among the contrast's samples."""
    return np.unique(units_of(contrast), return_index=True)[1]


def matched_sizes(contrast: Contrast, sizes: np.ndarray) -> np.ndarray:
    """The events to draw from each unit, so that their number says nothing of the outcome."""
    if contrast.is_paired:
        subject = contrast.subject[first_samples(contrast)]
        return pd.Series(sizes).groupby(subject).transform("min").to_numpy()
    bands = contrast.tested
    if not contrast.comparison:
        n = int(np.clip(len(bands) // _FEWEST_IN_A_BAND, 2, _BANDS))
        bands = np.ceil(n * pd.Series(bands).rank(pct=True).to_numpy())
    categories = by_unit(contrast.covariates.select_dtypes(object), contrast.subject)
    return matched_within_batches(sizes, bands, strata(categories, bands[:, None]))


@dataclass
class Counted:
    counts: np.ndarray  # (units, gates). The first gate holds all events.
    events: np.ndarray  # The same share of each unit's.
    codes: np.ndarray
    unit: np.ndarray  # Of each of these events.
    is_high: np.ndarray  # Whether each unit lies in the upper part of the outcome.

    @classmethod
    def of(
        cls,
        samples: Samples,
        contrast: Contrast,
        grid: Grid,
        gates: np.ndarray,
        rng: np.random.Generator,
    ) -> Self:
        units = units_of(contrast)
        sizes = matched_sizes(
            contrast, np.bincount(units, samples.sizes[contrast.rows]).astype(int)
        )
        share_kept = min(_KEPT / sizes.sum(), 1)
        counts, kept = np.empty((len(sizes), len(gates)), np.int32), []

        def drawn() -> Iterator[np.ndarray]:
            for unit, size in enumerate(sizes):
                files = [samples.files[at] for at in contrast.rows[units == unit]]
                events = thinned(joined(list(map(samples.distinct_events, files))), size, rng)
                kept.append(owned(thinned(events, int(np.ceil(share_kept * size)), rng)))
                yield events

        for unit, own in enumerate(counts_in_each(drawn(), grid, gates)):
            counts[unit] = own
        x = contrast.x[first_samples(contrast)] if contrast.is_paired else contrast.tested
        events, of_event = np.concatenate(kept), np.repeat(np.arange(len(x)), list(map(len, kept)))
        return cls(counts, events, grid.codes(events), of_event, x >= np.median(np.unique(x)))
