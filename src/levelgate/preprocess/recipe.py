"""The fixed steps that take one tube's files from raw to clean."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from levelgate.arrays import thinned
from levelgate.errors import InputError
from levelgate.io.channels import Channel
from levelgate.io.read import read_header
from levelgate.io.sample import Header, Sample
from levelgate.io.source import Source
from levelgate.preprocess.compensation import is_identity, unmixing
from levelgate.preprocess.gating import TubeGate
from levelgate.preprocess.normalisation import Reference
from levelgate.preprocess.panel import column_of, locate, require_same_markers
from levelgate.preprocess.randomness import sample_rng
from levelgate.scales import Transform
from levelgate.settings.preparation import Preparation

_LARGEST = 1e30  # Past this, a value is no measurement, and float32 could not hold its square.


@dataclass
class Spillover:
    origin: str
    names: list[str]
    rows: list[list[float]]


class Unmixing(NamedTuple):
    """`raw[:, sources] @ weights` gives the recipe's channels, which are the file's `columns`."""

    columns: list[int]
    sources: list[int]
    weights: np.ndarray
    origin: str
    matrix: pd.DataFrame | None


class Cleaned(NamedTuple):
    events: np.ndarray  # float32
    rows: np.ndarray  # Where each event is in the file.
    notes: dict[str, Any]


@dataclass
class Recipe:
    """The first `n_chosen` channels are clustered. Any others serve the gates or `saturating`."""

    settings: Preparation
    channels: list[Channel]
    n_chosen: int
    saturating: list[int]  # The channels whose saturated events are dropped.
    gates: list[TubeGate]
    spillover: Spillover | None  # In place of each file's own.
    transforms: list[Transform] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)

    @property
    def chosen(self) -> list[Channel]:
        return self.channels[: self.n_chosen]

    @property
    def labels(self) -> list[str]:
        """What to call the chosen channels: their markers, unless two would be the same."""
        labels = [channel.label for channel in self.chosen]
        return [
            label if labels.count(label) == 1 else f"{label} ({channel.name})"
            for label, channel in zip(labels, self.chosen, strict=True)
        ]

    def read(self, source: Source) -> Sample:
        header = read_header(source, self.settings.dataset)
        return Sample(header, header.read_values())

    def plan(self, header: Header) -> Unmixing:
        """How to read a file with this header, or an InputError if it does not fit the recipe."""
        settings = self.settings
        if header.is_empty and not settings.exclude_empty:
            raise _no_events(header, "has no events")
        columns = locate(header, self.channels, settings.aliases)
        if settings.check_markers:
            require_same_markers(header, self.channels, columns)
        matrix, origin = self._matrix(header)
        names = [] if matrix is None else matrix.columns
        places = [column_of(header, name, settings.aliases) for name in names]
        sources, weights = unmixing(matrix, places, columns, str(header.source))
        if matrix is not None and not set(places) & set(columns):
            origin = "none: the matrix covers other channels"
        return Unmixing(columns, sources, weights, origin, matrix)

    def _matrix(self, header: Header) -> tuple[pd.DataFrame | None, str]:
        if header.compensated:
            return None, "already compensated"
        if given := self.spillover:
            return pd.DataFrame(given.rows, given.names, given.names), given.origin
        if self.settings.compensation == "none":
            return None, "none"
        matrix = header.read_spillover()
        if matrix is None or is_identity(matrix):
            return None, "none in the file"
        return matrix, "file"

    def compensated(self, sample: Sample) -> Cleaned:
        """The usable events on the linear scale, in all of the recipe's channels."""
        plan = self.plan(sample.header)
        raw = sample.values[:, plan.sources]
        finite = (np.abs(raw) < _LARGEST).all(axis=1)
        ceilings = [sample.header.channels[at].ceiling or np.inf for at in plan.columns]
        saturated = (raw[:, : len(ceilings)] >= ceilings) & finite[:, None]
        dropped = saturated[:, self.saturating].any(axis=1)
        rows = np.flatnonzero(finite & ~dropped)
        notes = {
            "events_in_file": len(raw),
            "not_finite": int((~finite).sum()),
            "saturated": int(saturated[:, : self.n_chosen].any(axis=1).sum()),
            "dropped_saturated": int(dropped.sum()),
            "compensation": plan.origin,
        }
        return Cleaned((plan.weights.T @ raw[rows].T).T, rows, notes)

    def transformed(self, linear: np.ndarray) -> np.ndarray:
        return np.array(
            [scale(one) for scale, one in zip(self.transforms, linear.T, strict=True)]
        ).T

    def clean(self, sample: Sample, file: str) -> Cleaned:
        """Compensate, transform, gate, normalise and subsample. `file` seeds the subsample."""
        linear, rows, notes = self.compensated(sample)
        events, ungated = self.transformed(linear), len(rows)
        for gate in self.gates:
            inside = gate.select(sample, rows, linear, events, self.channels)
            linear, events, rows = linear[inside], events[inside], rows[inside]
        notes["gated_out"] = ungated - len(rows)
        if not len(rows) and not self.settings.exclude_empty:
            raise _no_events(sample.header, "has no event that is finite and inside the gates")
        events = events[:, : self.n_chosen]
        for values, reference in zip(events.T, self.references if len(rows) else [], strict=False):
            is_scaling = self.settings.normalisation == "scaling"
            values[:] = reference.scaled(values) if is_scaling else reference.registered(values)
        if most := self.settings.events_per_sample:
            drawn = thinned(np.arange(len(rows)), most, sample_rng(self.settings.seed, file, 0))
            events, rows = events[drawn], rows[drawn]
        notes["events_used"] = len(rows)
        return Cleaned(np.ascontiguousarray(events, np.float32), rows, notes)


def _no_events(header: Header, cause: str) -> InputError:
    return InputError(
        f"{header.source}: {cause}. Remove its row from the sheet, or set `exclude_empty: true`."
    )
