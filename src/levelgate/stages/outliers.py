"""Scoring a batch's events by the local outlier factor."""

from pathlib import Path

from levelgate.io.store import Store, write_scores
from levelgate.preprocess.outlier_scores import outlier_scores


def score(notes: Path, events: Path, k: int, scores: Path) -> None:
    store = Store([notes], [events])
    write_scores(scores, (outlier_scores(store.events(file), [k])[0] for file in store.notes))
