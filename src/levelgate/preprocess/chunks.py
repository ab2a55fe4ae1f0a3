"""The steps that a job takes on each file of a chunk."""

from collections.abc import Iterator, Mapping

import numpy as np

from levelgate.io.source import Source
from levelgate.io.store import Notes
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.copies import Sketch
from levelgate.preprocess.summary import summarise
from levelgate.preprocess.traces import trace
from levelgate.progress import with_progress


def clean_files(
    calibration: Calibration, files: Mapping[str, Source], checksums: Mapping[str, str]
) -> Iterator[tuple[np.ndarray, Notes]]:
    """Each file's clean events and the notes on them. `checksums` holds those already known."""
    for file, source in with_progress(files.items(), "Reading files"):
        sample = calibration.read(source)
        events, _, notes, _ = calibration.clean(sample, file)
        if notes["acquisition_faults"]:
            notes["trace"] = trace(calibration, sample)
        sketch = Sketch.of(events)
        notes["file"], notes["bytes_in_file"] = file, source.stamp()[0]
        notes["repeated_events"] = sketch.repeated
        notes["sketch"] = vars(sketch)
        notes["sha256"] = checksums.get(file) or source.checksum()
        notes["summary"] = summarise(events).tolist()
        yield events, notes
