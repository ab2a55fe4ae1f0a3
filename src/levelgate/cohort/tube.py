"""One tube's subjects with their clean events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from levelgate.cohort.samples import VisitFiles
from levelgate.errors import Problems
from levelgate.io.archive import load_json
from levelgate.io.store import EventStore, Notes
from levelgate.preprocess.copies import Sketch, refuse_copies

if TYPE_CHECKING:
    import pandas as pd

    from levelgate.preprocess.calibration import Calibration


@dataclass
class Tube:
    name: str
    members: Sequence[VisitFiles]
    store: EventStore
    calibration_path: Path

    @property
    def notes(self) -> dict[str, Notes]:
        """On each of its files, in the order of its members."""
        return {file: self.store.notes[file] for one in self.members for file in one.files}

    def samples(self) -> pd.DataFrame:
        import pandas as pd

        rows = [(file, *member.key) for member in self.members for file in member.files]
        return pd.DataFrame(rows, columns=["file", "subject", "visit"])

    def refuse_copies(self) -> None:
        """The check before the run saw only the first events of each file."""
        sketches = {file: Sketch(**notes["sketch"]) for file, notes in self.notes.items()}
        refuse_copies(sketches, problems := Problems())
        problems.refuse()

    @cached_property
    def calibration(self) -> Calibration:
        from levelgate.preprocess.calibration import Calibration  # Most jobs do without it.

        return load_json(self.calibration_path, Calibration)


class TubeFiles(Protocol):
    """The inputs of a rule that reads clean events."""

    calibrations: list[Path]
    notes: list[Path]
    events: list[Path]
    lof: list[Path]


def open_tubes(members: Mapping[str, Sequence[VisitFiles]], files: TubeFiles) -> list[Tube]:
    store = EventStore(files.notes, files.events, files.lof)
    pairs = zip(members.items(), files.calibrations, strict=True)
    return [Tube(name, own, store, path) for (name, own), path in pairs]
