"""Clean events on disk: for each chunk of files, raw float32 rows and a JSON list of notes on them.

Where those rows would outgrow their file, as with 16-bit integers, and have few values, the
channels' distinct values come first, and the rows hold 16-bit places among each channel's own.
LOF scores lie in a file of their own, one float32 for each event in the same order.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from levelgate.arrays import blocks, transposed

Notes = dict[str, Any]
_AT_ONCE = 4096  # Rows.


def write_chunk(events: Path, notes: Path, samples: Iterable[tuple[np.ndarray, Notes]]) -> None:
    listed = []
    with events.open("wb") as file:
        for values, about in samples:
            start, about = file.tell(), about | {"shape": values.shape, "levels": []}
            if values.nbytes > about["bytes_in_file"] and (coded := _coded(values)):
                levels, places = coded
                file.writelines(part.data for part in (*levels, places))
                about["levels"] = list(map(len, levels))
            else:
                file.write(np.ascontiguousarray(values, "<f4").data)
            file.write(bytes(-file.tell() % 4))
            listed.append(about | {"start": start})
    notes.write_text(json.dumps(listed))


def _coded(values: np.ndarray) -> tuple[list[np.ndarray], np.ndarray] | None:
    """None unless this saves a third of the room."""
    levels, places = [], np.empty(values.shape, "<u2")
    for at, column in enumerate(transposed(values, "<f4")):
        own, places[:, at] = np.unique(column.view("<u4"), return_inverse=True)
        if len(own) > min(len(values) / 6, 2**16):
            return None
        levels.append(own)
    return levels, places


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
        """Read-only. Plain rows are mapped from the disk, so only those that are used are read."""
        about, path = self.notes[file], self._events[self._places[file][0]]
        start, shape, levels = about["start"], tuple(about["shape"]), about["levels"]
        if not shape[0]:
            return np.empty(shape, np.float32)
        if not levels:
            return np.asarray(np.memmap(path, "<f4", "r", start, shape))
        values = np.fromfile(path, "<f4", sum(levels), offset=start)
        places = np.asarray(np.memmap(path, "<u2", "r", start + values.nbytes, shape))
        events, firsts = np.empty(shape, np.float32), np.cumsum([0, *levels[:-1]])
        for rows in blocks(shape[0], _AT_ONCE):
            events[rows] = values.take(places[rows] + firsts)
        return events

    def scores(self, file: str) -> np.ndarray:
        chunk, first = self._places[file]
        return np.fromfile(
            self._scores[chunk], "<f4", self.notes[file]["shape"][0], offset=4 * first
        )
