"""The gates that the workflow applies to every sample before clustering."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from levelgate.errors import InputError
from levelgate.gates.cleanup import live_cells, singlets
from levelgate.gates.picking import parse_rule
from levelgate.io.channels import Channel, find_channel
from levelgate.io.sample import Sample
from levelgate.io.users_gates import UsersGate, users_gate
from levelgate.settings.preparation import Gate


@dataclass
class TubeGate:
    """A gate of the settings, with its channels' places in a recipe."""

    settings: Gate
    columns: list[int]
    checksum: str = ""  # Of a gate file, which a model names but does not hold.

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
        match self.settings.kind:
            case "singlets":
                return singlets(*linear[:, self.columns].T)
            case "viability":
                return live_cells(events[:, self.columns[0]])
            case "file":
                return self._users_gate().select(sample)[rows]
        from levelgate.gates.automatic import picked_gate

        named, X = [channels[at] for at in self.columns], events[:, self.columns]
        try:
            return picked_gate(X, named, self.settings.pick or "").contains(X)
        except InputError as error:
            raise InputError(
                f"{sample.header.source}: the automatic gate failed. {error}"
            ) from None

    def _users_gate(self) -> UsersGate:
        gate = users_gate(self.settings.path or "", self.settings.name)
        if gate.checksum != self.checksum:
            raise InputError(
                f"{self.settings.path}: has changed since the calibration or model was made. "
                "Restore it, or run the workflow again without a pinned calibration."
            )
        return gate


def resolve_gate(
    gate: Gate, known: Sequence[Channel], place: Callable[[str], int], where: str
) -> TubeGate:
    """`place` finds a channel by name, adding it to the recipe if need be."""
    if gate.kind == "file":
        return TubeGate(gate, [], users_gate(gate.path or "", gate.name).checksum)
    names = gate.channels or area_and_height(known)
    if not names:
        raise InputError(f"{where}: has no scatter area and height. Give the gate its `channels`.")
    if gate.kind == "auto":
        parse_rule(gate.pick or "", [find_channel(known, name, where) for name in names])
    return TubeGate(gate, [place(name) for name in names])


def area_and_height(channels: Sequence[Channel]) -> list[str]:
    """The names of both measurements of a scatter detector, forward scatter for choice."""
    scatter = sorted((c for c in channels if c.is_scatter), key=lambda channel: channel.detector)
    for area in (channel for channel in scatter if channel.measurement == "area"):
        for height in scatter:
            if height.measurement == "height" and height.detector == area.detector:
                return [area.name, height.name]
    return []
