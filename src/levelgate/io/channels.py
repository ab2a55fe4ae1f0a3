"""What a channel's name says about it, and finding a channel by what the user calls it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from levelgate.errors import InputError, listing, suggestion

# What instruments append to a detector's name: the part of the pulse, and the amplifier.
_WORD = r"area|height|width|peak|int|tof|[ah]?(?:lin|log)[ah]?"
_MEASUREMENT = re.compile(rf"(?:[-_.][ahw])?(?:[-_. ](?:{_WORD}))*(?:[-_.][ahw])?$", re.I)
_COMPENSATED = re.compile(r"^(?:fj)?comp[-_.]", re.I)
_SCATTER = re.compile(r"(?:[vbr]?(?:fsc|ssc)|fs|ss|(?:forward|side).?scatter)(?![a-z])", re.I)
_BOOKKEEPING = re.compile(
    r"(?:computed.|acquisition.)?time(?:stamp|step|\d|[-_. ]?(?:[lm]sw|\(.*\)|s|sec))?"
    r"|hdr-.*|unused\d*|unnamed: \d+|x|\.*\d|(?:pulse.?)?width|(?:cell|event).?length"
    r"|(?:event|cell|row|file|sample|orig)?[-_. ]?(?:#|id|no\.?|num|number|count|index|names?)"
    r"|events?|row|center|offset|residual|beaddist|sort.*|(?:label|cluster|population|gate)s?|",
    re.I,
)
_METAL = re.compile(r"\(?[a-z]{1,2}\d{2,3}\)?d[id]$", re.I)
_REPEAT = re.compile(r" \[\d+\]$")


@dataclass(frozen=True)
class Channel:
    name: str
    marker: str = ""
    top: float | None = None  # The detector's range on the linear scale, if the file gives one.
    ceiling: float | None = None  # An event at or above this is saturated.
    transformed: bool = False  # Already on a display scale.

    @property
    def detector(self) -> str:
        return detector_of(self.name)

    @property
    def label(self) -> str:
        """The marker, if it says more than the name does."""
        return (
            self.marker if self.marker and detector_of(self.marker) != self.detector else self.name
        )

    @property
    def is_scatter(self) -> bool:
        return bool(_SCATTER.match(self.name))

    @property
    def is_linear_scatter(self) -> bool:
        """Scatter, unless the instrument itself showed it on a log scale, as in `SS Log`."""
        return self.is_scatter and "log" not in _suffix(self.name) + _suffix(self.marker)

    @property
    def is_metal(self) -> bool:
        return bool(_METAL.search(self.name))

    @property
    def is_compensated(self) -> bool:
        return bool(_COMPENSATED.match(self.name))

    @property
    def measurement(self) -> str:
        """ "area", "height", "width", or "" when the name does not say."""
        suffix = _suffix(self.name)
        patterns = {
            "width": r"\b(w|width|tof)\b",
            "height": r"\b(h|height|peak|h(lin|log)|(lin|log)h)\b",
            "area": r"\b(a|area|int|a(lin|log)|(lin|log)a)\b",
        }
        return next((kind for kind, words in patterns.items() if re.search(words, suffix)), "")


def _suffix(name: str) -> str:
    found = _MEASUREMENT.search(_REPEAT.sub("", name))
    return found[0].lower().replace("_", " ") if found else ""


def detector_of(name: str) -> str:
    """`FL1` for `FL1-A`, `FL 1 Log` and `Comp-FL1-H`, in lower case. A repeat stays apart."""
    return _MEASUREMENT.sub("", _COMPENSATED.sub("", name), count=1).replace(" ", "").casefold()


def with_unique_names(channels: Sequence[Channel]) -> list[Channel]:
    """Repeated names get their column's number in brackets."""
    counts = Counter(channel.name for channel in channels)
    return [
        replace(channel, name=f"{channel.name} [{number}]") if counts[channel.name] > 1 else channel
        for number, channel in enumerate(channels, 1)
    ]


def default_channels(channels: Sequence[Channel]) -> list[Channel]:
    """One measurement for each detector, area first. Never time, width or an index."""
    usable = [
        channel
        for channel in channels
        if channel.measurement != "width"
        and not _BOOKKEEPING.fullmatch(_REPEAT.sub("", channel.name))
    ]
    if metals := [channel for channel in usable if channel.is_metal]:
        # A mass cytometer also records empty masses, whose marker is at most the isotope.
        isotope = re.compile(r"(\d+[a-z]{1,2}|[a-z]{1,2}\d{2,3}d[id])?", re.I)
        return [metal for metal in metals if not isotope.fullmatch(metal.marker)] or metals

    def preference(channel: Channel) -> tuple[bool, int, bool]:
        order = ["area", "", "height"].index(channel.measurement)
        return not channel.is_compensated, order, "log" in _suffix(channel.name)

    best: dict[str, Channel] = {}
    for channel in sorted(usable, key=preference):
        best.setdefault(channel.detector, channel)
    return [channel for channel in usable if channel in best.values()]


def same_name(one: str, other: str) -> bool:
    """Equal but for letter case, and for the punctuation that R turns into dots."""
    return _plain(one) == _plain(other)


def _plain(name: str) -> str:
    return re.sub(r"[-_./\s]+", ".", name.strip()).casefold()


def matches(channels: Sequence[Channel], wanted: str) -> list[Channel]:
    """The channels that fit best: by name, by marker, by the marker's first words, by detector."""
    key = _plain(wanted)
    for fits in (
        lambda channel: channel.name == wanted,
        lambda channel: key in (_plain(channel.name), _plain(_REPEAT.sub("", channel.name))),
        lambda channel: _plain(channel.marker) == key,
        lambda channel: f".{key}." in f".{_plain(channel.marker)}.",
        lambda channel: _plain(channel.detector) == key,
    ):
        if found := [channel for channel in channels if fits(channel)]:
            one_detector = len(found) > 1 and len({channel.detector for channel in found}) == 1
            return (default_channels(found) or found) if one_detector else found
    return []


def find_channel(channels: Sequence[Channel], wanted: str, where: object) -> Channel:
    """The one channel that a name or a marker means."""
    found = matches(channels, wanted)
    if len(found) > 1:
        options = listing(f"'{channel.name}' ({channel.label})" for channel in found)
        raise InputError(f"{where}: '{wanted}' could be {options}. Give one of these names.")
    if not found:
        known = list(dict.fromkeys(text for c in channels for text in (c.name, c.label)))
        raise InputError(f"{where}: has no channel '{wanted}'. {suggestion(wanted, known)}")
    return found[0]
