"""The gates that the workflow applies to every sample before clustering."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from levelgate.errors import InputError
from levelgate.gates import cleanup
from levelgate.gates.picking import parse_rule
from levelgate.io.channels import Channel
from levelgate.io.sample import Sample
from levelgate.io.source import Source
from levelgate.io.users_gates import UsersGate, stored_gates, users_gate
from levelgate.io.value_scale import DISPLAY_RANGE
from levelgate.preprocess.panel import find_known
from levelgate.preprocess.survey import ChannelSurvey
from levelgate.scales import MASS_COFACTOR
from levelgate.settings.preparation import Gate

_REACH = 3.5  # Standard deviations. A region further than this from the usual one is another.
_FEWEST_SAMPLES = 3  # To tell where a region usually is.


class RegionNotFound(Exception):
    """An automatic gate found nothing like what it picks in the other samples."""


@dataclass
class TubeGate:
    """A gate of the settings, with its channels' places in a calibration."""

    settings: Gate
    columns: list[int]
    checksum: str = ""  # Format 1 names a gate file and its checksum, but does not hold it.
    content: str = ""  # The gates of a gate file.
    on_counts: bool = False  # Its channel holds a mass cytometer's counts.
    # Where an automatic gate's region usually is, and how far from there it may be.
    centre: list[float] = field(default_factory=list)
    spread: list[float] = field(default_factory=list)

    def select(
        self,
        sample: Sample,
        rows: np.ndarray,
        linear: np.ndarray,
        events: np.ndarray,
        channels: Sequence[Channel],
    ) -> np.ndarray:
        """Which events are inside: the sample's `rows`, given before and after transform."""
        if not len(rows):
            return np.zeros(0, bool)
        if self.settings.kind == "file":
            return self.users_gate().select(sample)[rows]
        if self.settings.kind == "auto":
            try:
                return self._in_region(events[:, self.columns], channels)
            except InputError as error:
                source = sample.header.source
                raise InputError(f"{source}: the automatic gate failed. {error}") from None
        values, limits_of = self._one_value(linear, events)
        low, high = limits_of(values)
        return (values >= low) & (values <= high)

    def _one_value(
        self, linear: np.ndarray, events: np.ndarray
    ) -> tuple[np.ndarray, Callable[[np.ndarray], cleanup.Limits]]:
        first, kind = self.columns[0], self.settings.kind
        if kind == "singlets":
            return area_over_height(linear[:, self.columns]), cleanup.singlet_limits
        if not self.on_counts:
            return events[:, first], cleanup.live_limits
        counts = linear[:, first]
        was_transformed = np.array_equal(counts, events[:, first]) and counts.max() <= DISPLAY_RANGE
        if not was_transformed:
            counts = np.arcsinh(counts / MASS_COFACTOR)
        return counts, _ON_COUNTS[kind]

    def learn(self, samples: Sequence[np.ndarray], channels: Sequence[Channel]) -> None:
        """Note where the rule's region lies in these samples' transformed events."""
        picked = []
        for events in samples:
            with suppress(InputError):
                X = events[:, self.columns]
                picked.append(X[self._in_region(X, channels)])
        picked = [X for X in picked if len(X) > 1]
        if len(picked) >= _FEWEST_SAMPLES:
            centres = np.array([np.median(X, axis=0) for X in picked])
            within = np.median([X.std(axis=0) for X in picked], axis=0)
            between = [cleanup.robust_spread(column) for column in centres.T]
            self.centre = np.median(centres, axis=0).tolist()
            self.spread = np.maximum(np.hypot(within, between), 1e-12).tolist()

    def _in_region(self, X: np.ndarray, channels: Sequence[Channel]) -> np.ndarray:
        from levelgate.gates.automatic import AutomaticGates

        gates = AutomaticGates(X)
        if self.centre and not gates.n:
            raise RegionNotFound
        region = gates.by_rule(self.settings.pick or "", [channels[at] for at in self.columns])
        if self.centre:
            peaks = np.array([one.peak for one in gates.regions])
            distances = np.linalg.norm((peaks - self.centre) / self.spread, axis=1)
            if distances[region] > _REACH:  # The cells may be too few for the rule to pick.
                region = int(distances.argmin())
            if distances[region] > _REACH:
                raise RegionNotFound
        return gates.extent(region).contains(X)

    def users_gate(self) -> UsersGate:
        path = self.settings.path or ""
        if not self.content:
            self.require_unchanged_file()
        return users_gate(path, self.content or stored_gates(path), self.settings.name)

    def require_unchanged_file(self) -> None:
        """A user who edits a gate file expects the edit to count. A held one need not exist."""
        path = self.settings.path or ""
        if self.content:
            has_changed = Path(path).is_file() and stored_gates(path) != self.content
        else:
            has_changed = bool(self.checksum) and Source(path).checksum() != self.checksum
        if has_changed:
            raise InputError(
                f"{path}: has changed since the calibration or model was made. "
                "Restore it, or run the workflow again without a pinned calibration."
            )


_ON_COUNTS = {
    "viability": cleanup.live_mass_limits,
    "beads": cleanup.cell_limits,
    "dna": cleanup.nucleus_limits,
}


def area_over_height(linear: np.ndarray) -> np.ndarray:
    area, height = linear[:, 0], linear[:, 1]
    return area / height.clip(min=1e-9)


def resolve_gate(
    gate: Gate, survey: ChannelSurvey, place: Callable[[str], int], where: str
) -> TubeGate:
    """`place` finds a channel by name, adding it to the calibration if need be."""
    if gate.kind == "file":
        return TubeGate(gate, [], content=stored_gates(gate.path or ""))
    names = gate.channels or survey.area_and_height()
    if not names:
        raise InputError(f"{where}: has no scatter area and height. Give the gate its `channels`.")
    channels = [find_known(survey.known, name, survey.settings.aliases, where) for name in names]
    if gate.kind == "auto":
        parse_rule(gate.pick or "", channels)
    on_counts = gate.kind in ("beads", "dna") or (gate.kind == "viability" and channels[0].is_metal)
    return TubeGate(gate, [place(name) for name in names], on_counts=on_counts)
