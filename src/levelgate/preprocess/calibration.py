"""The fixed steps that take one tube's files from raw to clean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from levelgate.arrays import LARGEST, thinned, transposed
from levelgate.batches.alignment import Alignment
from levelgate.errors import InputError
from levelgate.io.channels import Channel
from levelgate.io.read import read_header
from levelgate.io.sample import Header, Sample
from levelgate.io.source import Source
from levelgate.io.value_scale import LINEAR
from levelgate.preprocess.acquisition import OFF, Course
from levelgate.preprocess.compensation import is_identity, unmixing
from levelgate.preprocess.gating import RegionNotFound, TubeGate
from levelgate.preprocess.normalisation import Reference
from levelgate.preprocess.panel import column_of, locate, require_same_markers
from levelgate.preprocess.randomness import sample_rng
from levelgate.preprocess.roles import MARKER
from levelgate.preprocess.summary import summarise
from levelgate.preprocess.survey import Decision
from levelgate.preprocess.transforms import require_scales, scales_in_file
from levelgate.scales import Transform
from levelgate.settings.preparation import Preparation

ALREADY_COMPENSATED, NO_MATRIX = "already compensated", "none in the file"
_NOT_LINEAR = "none: already transformed"


@dataclass
class Spillover:
    origin: str
    names: list[str]
    rows: list[list[float]]


class Unmixing(NamedTuple):
    """`raw[:, sources] @ weights` gives the calibrated channels, the file's `columns`."""

    columns: list[int]
    sources: list[int]
    weights: np.ndarray
    origin: str  # Of the file's compensation as a whole.
    origins: list[str]  # Of each channel's.
    matrix: pd.DataFrame | None  # Under the file's own names for its channels.


class Cleaned(NamedTuple):
    events: np.ndarray  # float32
    rows: np.ndarray  # Where each event is in the file.
    notes: dict[str, Any]
    steps: Sequence[np.ndarray] = ()  # The rows before the first gate, and after each.


@dataclass
class Calibration:
    """The first `n_chosen` channels are analysed. Any others serve the gates or `saturating`."""

    settings: Annotated[Preparation, BeforeValidator(Preparation.as_stored)]
    channels: list[Channel]
    n_chosen: int
    saturating: list[int]  # The channels whose saturated events are dropped.
    gates: list[TubeGate]
    spillover: Spillover | None  # In place of each file's own.
    transforms: list[Transform] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    # Format 1 has none of these. It goes on reading files by the rules of that format.
    format: int = 1
    scales: list[str] = field(default_factory=list)  # Of each channel, as the files hold it.
    decisions: list[Decision] = field(default_factory=list)  # On every column of the files.
    left_in: dict[str, float] = field(default_factory=dict)  # What each lacking gate would drop.
    n_state: int = 0  # So many of the chosen channels, the last ones, define no population.
    alignment: Alignment | None = None  # Of the batches.

    @property
    def n_defining(self) -> int:
        return self.n_chosen - self.n_state

    @property
    def is_aligned(self) -> bool:
        return bool(self.references or self.alignment)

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
        return Sample.read(read_header(source, self.settings.dataset))

    def scales_in(self, header: Header) -> list[str]:
        markers = [one.name for one in self.decisions if one.role == MARKER]
        return scales_in_file(header, self.channels, markers, self.settings)

    def plan(self, header: Header) -> Unmixing:
        """How to read a file with this header, or an InputError if it does not fit."""
        settings = self.settings
        if header.is_empty and not settings.exclude_empty:
            raise _no_events(header, "has no events")
        columns = locate(header, self.channels, settings.aliases)
        if settings.check_markers:
            require_same_markers(header, self.channels, settings.aliases)
        if self.scales and not header.is_empty:
            require_scales(header, self.channels, self.scales, self.scales_in(header))
        return self._unmixing(header, columns)

    def plan_again(self, header: Header) -> Unmixing:
        """For a file that is known to fit. This reads no events."""
        return self._unmixing(header, locate(header, self.channels, self.settings.aliases))

    def _unmixing(self, header: Header, columns: list[int]) -> Unmixing:
        settled = self._settled(header, columns)
        dyes = [at for at, one in zip(columns, self.channels, strict=True) if not one.is_scatter]
        matrix, places, origin = self._placed_matrix(header, dyes or columns, settled)
        sources, weights = unmixing(matrix, places, columns, str(header.source))
        if matrix is not None and not set(places) & set(columns):
            matrix, origin = None, "none: the matrix covers other channels"
        covered = dyes if matrix is None else places
        origins = [settled.get(at) or (origin if at in covered else "none") for at in columns]
        if matrix is not None:
            present = [index for index, at in enumerate(places) if at is not None]
            own = [header.names[at] for at in places if at is not None]
            matrix = pd.DataFrame(matrix.to_numpy()[np.ix_(present, present)], own, own)
        return Unmixing(columns, sources, weights, origin, origins, matrix)

    def _placed_matrix(
        self, header: Header, wanted: list[int], settled: dict[int, str]
    ) -> tuple[pd.DataFrame | None, list[int | None], str]:
        """The matrix that the wanted columns need, its channels' columns, and where it is from."""
        if all(at in settled for at in wanted):
            return None, [], min(settled[at] for at in wanted)
        matrix, origin = self._matrix(header)
        if matrix is None:
            return None, [], origin
        places = [column_of(header, name, self.settings.aliases) for name in matrix.columns]
        in_the_way = [settled[at] for at in places if at in settled]
        places = [None if at in settled else at for at in places]
        # One transformed channel spoils the linear mixture for all of them.
        if _NOT_LINEAR in in_the_way or (in_the_way and not set(places) & set(wanted)):
            return None, [], max(in_the_way)
        return matrix, places, origin

    def _settled(self, header: Header, columns: list[int]) -> dict[int, str]:
        """The file's columns that no matrix may touch, each with the reason."""
        if self.format == 1:  # One such channel spoke for the whole file.
            is_compensated = header.has_lone_dfc or any(
                one.transformed or re.match(r"(fj)?comp[-_.]", one.name, re.I)
                for one in header.channels
            )
            return dict.fromkeys(columns, ALREADY_COMPENSATED) if is_compensated else {}
        scales = zip(columns, self.channels, self.scales, strict=True)
        settled = {
            at: _NOT_LINEAR for at, one, scale in scales if scale != LINEAR and not one.is_scatter
        }
        compensated = [at for at, one in enumerate(header.channels) if one.is_compensated]
        return settled | dict.fromkeys(compensated, ALREADY_COMPENSATED)

    def _matrix(self, header: Header) -> tuple[pd.DataFrame | None, str]:
        if given := self.spillover:
            return pd.DataFrame(given.rows, given.names, given.names), given.origin
        if self.settings.compensation == "none":
            return None, "none"
        matrix = header.read_spillover()
        if matrix is None or is_identity(matrix):
            return None, NO_MATRIX
        return matrix, "file"

    def course(self, sample: Sample) -> Course:
        if not self.settings.clean_acquisition:
            return Course(OFF)
        return Course.of(sample, locate(sample.header, self.channels, self.settings.aliases))

    def compensated(self, sample: Sample) -> Cleaned:
        """The usable events on the linear scale, in all of the calibration's channels."""
        plan, course = self.plan(sample.header), self.course(sample)
        raw, n = [sample.values[:, at] for at in plan.sources], len(sample.values)
        finite = reduce(np.logical_and, (np.abs(column) < LARGEST for column in raw))
        saturated = np.zeros((len(plan.columns), n), bool)
        for place, ceiling in enumerate(self._ceilings(sample, plan)):
            if ceiling < np.inf:
                saturated[place] = (raw[place] >= ceiling) & finite
        dropped = saturated[self.saturating].any(axis=0)
        is_faulty = course.is_removed(n) & finite & ~dropped
        rows = np.flatnonzero(finite & ~dropped & ~is_faulty)
        notes = {
            "events_in_file": n,
            "not_finite": int((~finite).sum()),
            "saturated": int(saturated[: self.n_chosen].any(axis=0).sum()),
            "dropped_saturated": int(dropped.sum()),
            "dropped_acquisition": int(is_faulty.sum()),
            "acquisition": course.verdict,
            "acquisition_faults": "; ".join(course.faults([one.label for one in self.channels])),
            "compensation": plan.origin,
            "compensation_by_channel": plan.origins,
        }
        return Cleaned(_unmixed(raw, rows, plan.weights).T, rows, notes)

    def ceilings(self, sample: Sample) -> list[float]:
        """Of each channel, before compensation."""
        return self._ceilings(sample, self.plan_again(sample.header))

    def _ceilings(self, sample: Sample, plan: Unmixing) -> list[float]:
        return [
            self._ceiling(sample.header.channels[at], sample.values[:, at], place)
            for place, at in enumerate(plan.columns)
        ]

    def _ceiling(self, channel: Channel, raw: np.ndarray, place: int) -> float:
        """Where a detector saturates. Values that a program has changed have no such place."""
        if not channel.ceiling or not channel.top:
            return np.inf
        if self.format > 1:
            is_changed = channel.is_compensated and not channel.amplifier
            is_overrun = np.count_nonzero(raw > 1.01 * channel.top) > max(2, 0.01 * len(raw))
            if is_changed or is_overrun or self.scales[place] != LINEAR:
                return np.inf
        return channel.ceiling

    def transformed(self, linear: np.ndarray) -> np.ndarray:
        return self._transform_in_place(np.array(linear, float, order="F"))

    def _transform_in_place(self, events: np.ndarray) -> np.ndarray:
        for transform, values in zip(self.transforms, events.T, strict=True):
            values[:] = transform(values)
        return events

    def gated(self, sample: Sample) -> Cleaned:
        """The compensated and transformed events that pass the gates, in all channels."""
        linear, rows, notes, _ = self.compensated(sample)
        # Only gates need the linear values as well.
        events = self.transformed(linear) if self.gates else self._transform_in_place(linear)
        steps = [rows]
        notes["region_not_found"] = False
        for gate in self.gates:
            try:
                inside = gate.select(sample, rows, linear, events, self.channels)
            except RegionNotFound:
                inside, notes["region_not_found"] = np.zeros(len(rows), bool), True
            linear, events, rows = linear[inside], events[inside], rows[inside]
            steps.append(rows)
        notes["gated_out"] = len(steps[0]) - len(rows)
        return Cleaned(events, rows, notes, steps)

    def normalised(self, events: np.ndarray, batch: str) -> np.ndarray:
        """The chosen channels of one sample's gated events, aligned. They may be overwritten."""
        events = events[:, : self.n_chosen]
        if self.alignment and len(events):
            return self.alignment(events.astype(np.float32), batch)
        is_scaling = self.settings.normalisation == "scaling"
        references = self.references if len(events) else []
        for values, reference in zip(events.T, references, strict=False):
            values[:] = reference.scaled(values) if is_scaling else reference.registered(values)
        return events

    def clean(self, sample: Sample, file: str) -> Cleaned:
        """Compensate, transform, gate, normalise and subsample. `file` seeds the subsample."""
        events, rows, notes, steps = self.gated(sample)
        if not (len(rows) or self.settings.exclude_empty or notes["region_not_found"]):
            raise _no_events(sample.header, "has no event that is finite and inside the gates")
        if self.is_aligned:
            notes["summary_before"] = summarise(events[:, : self.n_chosen]).tolist()
        events = self.normalised(events, sample.header.source.batch)
        if most := self.settings.events_per_sample:
            drawn = thinned(np.arange(len(rows)), most, sample_rng(self.settings.seed, file, 0))
            events, rows = events[drawn], rows[drawn]
        notes["events_used"] = len(rows)
        return Cleaned(transposed(events.T, np.float32), rows, notes, steps)


def _unmixed(raw: list[np.ndarray], rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(channels, rows), from the columns as they were detected."""
    kept = np.empty((len(raw), len(rows)))
    for own, column in zip(kept, raw, strict=True):
        own[:] = column if len(rows) == len(column) else column[rows]
    return kept if np.array_equal(weights, np.eye(len(weights))) else weights.T @ kept


def _no_events(header: Header, cause: str) -> InputError:
    return InputError(
        f"{header.source}: {cause}. Remove its row from the sheet, or set `exclude_empty: true`."
    )
