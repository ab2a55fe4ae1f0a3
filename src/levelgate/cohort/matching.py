"""Giving all classes the same numbers of events, so that nothing can read the number.

A small sample is noisier than a large one, lacks more of the rare populations, and has other
outliers. No correction of single features hides all of that from a classifier.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations

import numpy as np

from levelgate.arrays import thinned
from levelgate.cohort.classes import Classes
from levelgate.cohort.tube import Tube
from levelgate.io.store import EventStore
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.preprocess.randomness import sample_rng
from levelgate.repeats import original_rows

_SAME_OUTLIERS = 0.8  # A file that keeps this share of its events keeps their LOF scores too.


def matched_counts(counts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each count, or the lowest that another class has at the same rank."""
    matched = counts.copy()
    for ours, theirs in permutations(np.unique(labels), 2):
        rows = labels == ours
        ranks = (np.argsort(np.argsort(counts[rows], kind="stable")) + 0.5) / rows.sum()
        alike = np.quantile(counts[labels == theirs], ranks, method="inverted_cdf")
        matched[rows] = np.minimum(matched[rows], alike)
    return matched


def matched_within_batches(
    counts: np.ndarray, labels: np.ndarray, batches: np.ndarray
) -> np.ndarray:
    matched = matched_counts(counts, labels)  # This reaches the batches that hold one class only.
    for batch in np.unique(batches):
        rows = batches == batch
        matched[rows] = matched_counts(matched[rows], labels[rows])
    return matched


def _shared_out(counts: Sequence[int], most: int) -> list[int]:
    """One subject's files, each cut by the same share so that they hold at most `most` in all."""
    running = np.cumsum(counts)
    if running[-1] <= most:
        return list(counts)
    return np.diff(running * most // running[-1], prepend=0).tolist()


def _drawn_to_score(rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The draw does not depend on the file's name, so a renamed file gets the same score."""
    return thinned(rows, count, sample_rng(seed, "", 2))


def as_in_training(files: Sequence[np.ndarray], usual_count: int, seed: int) -> list[np.ndarray]:
    """A new subject's events, file by file, with no more than a training subject usually had."""
    distinct = [events[original_rows(events)] for events in files]
    counts = _shared_out([len(events) for events in distinct], usual_count)
    return [_drawn_to_score(*pair, seed) for pair in zip(distinct, counts, strict=True)]


class MatchedStore(EventStore):
    """A store whose labelled members are thinned at random to their matched counts.

    Unlabelled members are thinned to `usual_count`, the median of those. Events that were drawn
    with replacement count once.
    """

    def __init__(self, tube: Tube, classes: Classes, lof_k: int, seed: int) -> None:
        self.notes, self._whole, self._lof_k, self._seed = tube.notes, tube.store, lof_k, seed
        self._new_scores: dict[str, np.ndarray] = {}
        self._rows = lru_cache(maxsize=8)(self._draw_rows)  # A file's scores follow its events.
        distinct = {
            member.key: [self._distinct_events(file) for file in member.files]
            for member in tube.members
        }
        labelled = classes.labelled({key for key, counts in distinct.items() if sum(counts)})
        totals = np.array([sum(distinct[key]) for key in labelled.keys], int)
        matched = matched_within_batches(totals, labelled.labels, labelled.batches)
        self.usual_count = int(np.median(matched)) if labelled.visits else 0

        targets = dict(zip(labelled.keys, matched.tolist(), strict=True))
        self._counts: dict[str, int] = {}
        self._unlabelled: set[str] = set()
        for member in tube.members:
            counts = _shared_out(distinct[member.key], targets.get(member.key, self.usual_count))
            self._counts.update(zip(member.files, counts, strict=True))
            if member.key not in targets:
                self._unlabelled.update(member.files)

    def _distinct_events(self, file: str) -> int:
        return self.notes[file]["events_used"] - self.notes[file]["repeated_events"]

    def _draw_rows(self, file: str) -> np.ndarray:
        about = self.notes[file]
        rows = np.arange(about["events_used"])
        if about["repeated_events"]:
            rows = original_rows(self._whole.events(file))
        if file in self._unlabelled:
            return _drawn_to_score(rows, self._counts[file], self._seed)
        return thinned(rows, self._counts[file], sample_rng(self._seed, file, 2))

    def events(self, file: str) -> np.ndarray:
        events = self._whole.events(file)
        return events if self._counts[file] == len(events) else events.take(self._rows(file), 0)

    def scores(self, file: str) -> np.ndarray:
        # An unlabelled file is treated exactly as `predict` would treat it.
        enough = 1 if file in self._unlabelled else _SAME_OUTLIERS
        if self._counts[file] >= enough * self.notes[file]["events_used"]:
            return self._whole.scores(file)[self._rows(file)]
        if file not in self._new_scores:
            self._new_scores[file] = outlier_scores(self.events(file), [self._lof_k])[0]
        return self._new_scores[file]


def with_matched_counts(tube: Tube, classes: Classes, lof_k: int, seed: int) -> Tube:
    return replace(tube, store=MatchedStore(tube, classes, lof_k, seed))
