"""Scoring a batch's events by the local outlier factor."""

from pathlib import Path

from levelgate.io.store import Store, write_scores
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.stages.progress import with_progress


def score(notes: Path, events: Path, k: int, scores: Path) -> None:
    store = Store([notes], [events])
    files = with_progress(store.notes, f"Outlier scores, tube {notes.parent.name}, files")
    write_scores(scores, (outlier_scores(store.events(file), [k])[0] for file in files))
