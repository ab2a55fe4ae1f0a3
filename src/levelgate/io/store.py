"""Clean events on disk: for each chunk of files, raw float32 rows and a JSON list of notes on them.

LOF scores lie in a file of their own, one float32 for each event in the same order.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Notes = dict[str, Any]


def write_chunk(events: Path, notes: Path, samples: Iterable[tuple[np.ndarray, Notes]]) -> None:
    listed = []
    with events.open("wb") as file:
        for values, about in samples:
            file.write(np.ascontiguousarray(values, "<f4").data)
            listed.append(about | {"shape": values.shape})
    notes.write_text(json.dumps(listed))


def write_scores(path: Path, scores: Iterable[np.ndarray]) -> None:
    with path.open("wb") as file:
        file.writelines(values.astype("<f4").data for values in scores)


class EventStore:
    """The samples of some chunks, by their file's name in the sheet."""

    def __init__(
        self, notes: Sequence[Path], events: Sequence[Path] = (), scores: Sequence[Path] = ()
    ) -> None:
        self._events, self._scores = events, scores
        self.notes: dict[str, Notes] = {}
        self._places: dict[str, tuple[int, int]] = {}
        for chunk, path in enumerate(notes):
            first = 0
            for about in json.loads(path.read_text()):
                self.notes[about["file"]] = about
                self._places[about["file"]] = chunk, first
                first += about["shape"][0]

    def events(self, file: str) -> np.ndarray:
        """Read-only, and mapped from the disk, so that only the rows that are used are read."""
        (chunk, first), (n, d) = self._places[file], self.notes[file]["shape"]
        if not n:
            return np.empty((0, d), np.float32)
        return np.asarray(np.memmap(self._events[chunk], "<f4", "r", 4 * first * d, (n, d)))

    def scores(self, file: str) -> np.ndarray:
        chunk, first = self._places[file]
        return np.fromfile(
            self._scores[chunk], "<f4", self.notes[file]["shape"][0], offset=4 * first
        )
