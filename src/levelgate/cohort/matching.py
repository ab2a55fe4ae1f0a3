"""Giving both conditions the same numbers of events, so that nothing can read the number.

A small sample is noisier than a large one, lacks more of the rare populations, and has other
outliers. No correction of single features hides all of that from a classifier.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from levelgate.arrays import thinned
from levelgate.cohort.members import Key, Member
from levelgate.io.store import Store
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.preprocess.randomness import sample_rng
from levelgate.repeats import original_rows

_SAME_OUTLIERS = 0.8  # A file that keeps this share of its events keeps their LOF scores too.


def matched_counts(counts: np.ndarray, is_positive: np.ndarray) -> np.ndarray:
    """Each count, or the other class's count of the same rank if that is lower."""
    matched = counts.copy()
    if is_positive.any() and not is_positive.all():
        for side in is_positive, ~is_positive:
            ranks = np.argsort(np.argsort(counts[side], kind="stable"))
            theirs = np.quantile(counts[~side], (ranks + 0.5) / len(ranks), method="inverted_cdf")
            matched[side] = np.minimum(counts[side], theirs)
    return matched


class MatchedStore(Store):
    """A store whose labelled members are thinned at random to their matched counts.

    Events that were drawn with replacement count once.
    """

    def __init__(
        self,
        whole: Store,
        members: Sequence[Member],
        is_positive: Mapping[Key, bool],
        lof_k: int,
        seed: int,
    ) -> None:
        self.notes, self._whole, self._lof_k, self._seed = whole.notes, whole, lof_k, seed
        self._counts = {
            file: about["events_used"] - about["repeated_events"]
            for file, about in whole.notes.items()
        }
        self._new_scores: dict[str, np.ndarray] = {}
        totals = {
            member.key: sum(self._counts[file] for file in member.files) for member in members
        }
        labelled = [one for one in members if one.key in is_positive and totals[one.key]]
        matched = matched_counts(
            np.array([totals[one.key] for one in labelled], int),
            np.array([is_positive[one.key] for one in labelled], bool),
        )
        for member, count in zip(labelled, matched, strict=True):
            before = np.cumsum([self._counts[file] for file in member.files])
            after = np.diff(before * count // totals[member.key], prepend=0)
            self._counts.update(zip(member.files, after.tolist(), strict=True))

    def _rows(self, file: str) -> np.ndarray:
        about = self.notes[file]
        rows = np.arange(about["events_used"])
        if about["repeated_events"]:
            rows = original_rows(self._whole.events(file))
        return thinned(rows, self._counts[file], sample_rng(self._seed, file, 2))

    def events(self, file: str) -> np.ndarray:
        events = self._whole.events(file)
        return events if self._counts[file] == len(events) else events[self._rows(file)]

    def scores(self, file: str) -> np.ndarray:
        if self._counts[file] >= _SAME_OUTLIERS * self.notes[file]["events_used"]:
            return self._whole.scores(file)[self._rows(file)]
        if file not in self._new_scores:
            self._new_scores[file] = outlier_scores(self.events(file), [self._lof_k])[0]
        return self._new_scores[file]
