"""Deciding, from the first events of some of a tube's files, which columns to use."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from natsort import natsorted

from levelgate.errors import InputError, Problems, listing
from levelgate.io.channels import Channel
from levelgate.io.sample import Header
from levelgate.preprocess import roles
from levelgate.preprocess.panel import find_known, is_known, known_channels
from levelgate.settings.preparation import Gate, Preparation


@dataclass
class Decision:
    """What was made of one column, and why."""

    name: str
    marker: str
    role: str  # What the files show it to be, whatever the settings say.
    is_used: bool
    reason: str


class ChannelSurvey:
    def __init__(self, headers: Sequence[Header], settings: Preparation) -> None:
        self.settings = settings
        self.headers = [header for header in headers if not header.is_empty] or list(headers)
        known, columns = known_channels(self.headers, settings.aliases)
        # In an order of their own, so that the order within the files changes nothing.
        order = natsorted(range(len(known)), lambda at: (not known[at].is_scatter, known[at].name))
        self.known = [known[at] for at in order]
        self.files = []
        for file, header in enumerate(self.headers):
            events = np.full((len(header.first_events), len(known)), np.nan, order="F")
            for place, at in enumerate(order):
                if file in columns[at]:
                    events[:, place] = header.first_events[:, columns[at][file]]
            self.files.append(events)
        self._in_every_file = [len(columns[at]) == len(self.headers) for at in order]
        compensates_itself = bool(settings.controls) or settings.compensation != "file"
        self.roles = roles.roles(self.known, self.files, prefer_raw=compensates_itself)
        self.has_small_particles = roles.has_small_particles(self.known, self.files)

    def having(self, role: str) -> list[Channel]:
        return [one for one, own in zip(self.known, self.roles, strict=True) if own.kind == role]

    def state(self, wanted: Sequence[str], where: str) -> list[Channel]:
        """Those of the wanted state markers that this tube has."""
        aliases = self.settings.aliases
        found = [one for one in wanted if is_known(self.known, one, aliases)]
        return list(dict.fromkeys(find_known(self.known, one, aliases, where) for one in found))

    def chosen(
        self, wanted: Sequence[str] | None, state: Sequence[Channel], where: str
    ) -> list[Channel]:
        """The channels that define populations: those wanted, or else markers and scatter."""
        problems = Problems()
        chosen = self.having(roles.SCATTER) + self.having(roles.MARKER) if wanted is None else []
        for name in wanted or []:
            with problems.gather():
                channel = find_known(self.known, name, self.settings.aliases, where)
                if channel in chosen:
                    problems.add(f"{where}: `channels` means '{channel.name}' twice. Remove one.")
                chosen.append(channel)
        problems.refuse()
        if chosen and set(chosen) <= set(state):
            raise InputError(f"{where}: `state_markers` leaves no channel to define populations.")
        chosen = [channel for channel in chosen if channel not in state]
        if not chosen:
            names = listing(channel.name for channel in self.known)
            raise InputError(
                f"{where}: has no channel to cluster on among [{names}]. Set `channels`."
            )
        return chosen

    def decisions(self, chosen: Sequence[Channel], state: Sequence[Channel]) -> list[Decision]:
        decisions = []
        for channel, role in zip(self.known, self.roles, strict=True):
            is_used, reason = channel in (*chosen, *state), role.reason
            if channel in state:
                reason = "named in `state_markers`"
            elif is_used and not role.defines_populations:
                reason = f"named in `channels`; otherwise left out ({reason})"
            elif role.defines_populations and not is_used:
                reason = "not named in `channels`"
            is_unnamed = role.kind == roles.NOTHING and not channel.is_labelled
            marker = "" if is_unnamed and not is_used else channel.stain
            decisions.append(Decision(channel.name, marker, role.kind, is_used, reason))
        return decisions

    def area_and_height(self) -> list[str]:
        """The names of both measurements of a scatter detector, forward scatter for choice."""
        scatter = [channel for channel in self.known if channel.is_scatter]
        scatter.sort(key=lambda channel: (not channel.detector.startswith("f"), channel.detector))
        for area in (channel for channel in scatter if channel.measurement == "area"):
            for height in scatter:
                if height.measurement == "height" and height.detector == area.detector:
                    return [area.name, height.name]
        return []

    def proposed_gates(self) -> list[Gate]:
        """The gates that remove beads, doublets and dead cells, so far as the panel allows."""
        shared = {channel.name for channel in compress(self.known, self._in_every_file)}
        kinds = roles.BEADS, roles.DNA, "singlets", roles.VIABILITY
        proposals = {kind: [one.name for one in self.having(kind)][:1] for kind in kinds}
        proposals["singlets"] = [] if self.has_small_particles else self.area_and_height()
        return [
            Gate.model_validate({"kind": kind, "channels": names})
            for kind, names in proposals.items()
            if names and shared.issuperset(names)
        ]
