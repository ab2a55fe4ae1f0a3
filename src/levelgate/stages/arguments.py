"""The compound arguments that several stages take."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from levelgate.cohort.members import Member
from levelgate.cohort.selection import Selected, Selection
from levelgate.io.source import Source
from levelgate.io.store import Store


@dataclass
class File:
    file: str  # As the sheet spells it.
    tube: str
    source: Source


@dataclass
class Tube:
    """A tube's members, and where their clean events are."""

    name: str
    members: list[Member]
    recipe: Path
    notes: list[Path]
    events: list[Path]
    scores: list[Path]

    @cached_property
    def store(self) -> Store:
        return Store(self.notes, self.events, self.scores)

    @cached_property
    def channels(self) -> dict[str, bool]:
        """Each channel's label, and whether it is scatter."""
        return json.loads(self.recipe.read_text("utf-8"))["labels"]

    def selected(self, selection: Selection | None = None) -> Selected:
        return Selected.by(selection or Selection(), self.store, self.members)
