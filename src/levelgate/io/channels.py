"""What a file says about a channel, and finding a channel by what the user calls it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from levelgate.errors import InputError, listing, suggestion
from levelgate.io.markers import PULSE, element_of, marker_in, plain

SPECTRAL_DYE = "spectral dye"  # A kind of channel: unmixed, though a matrix may still adjust it.

# FlowJo 10, FlowJo 9 (also as R spells its brackets), Sony, and others.
_COMPENSATED = re.compile(
    r"(?:(?:fj)?comp|compensated)[-_. ](.+)|<(.+)>|X\.(.+)\.|\*(.+)|\[(.+-[AH])\]"
    r"|(.+?)[-_. ]\(?(?:compensated|comp|unmixed)\)?",
    re.I,
)
_SCATTER = re.compile(
    r"(?:\d{3}(?:nm)?[-_ ]?|[vbr]|violet.?|uv.?)?(?:[fsb]sc|[fs]als)(?![a-z])"
    r"|(?:fs|ss|(?:forward|side|back).?scatter|light.?loss)(?![a-z])",
    re.I,
)
_REPEAT = re.compile(r" \[\d+\]$")  # What `with_unique_names` adds.
_COPY = re.compile(r"[-_. ]duplicate$", re.I)  # FlowJo's name for a parameter that it rescaled.


@dataclass(frozen=True)
class Channel:
    name: str
    marker: str = ""  # $PnS, whatever it holds.
    top: float | None = None  # The detector's range on the linear scale, if the file gives one.
    ceiling: float | None = None  # An event at or above this is saturated.
    transformed: bool = False  # Known to be on a display scale, whatever the settings say.
    kind: str = ""  # In the words of $PnTYPE, in lower case, or as the instrument implies.
    feature: str = ""  # $PnFEATURE, in lower case.
    amplifier: str = ""  # "log" or "linear", if the file holds the instrument's own numbers.
    shown_log: bool = False  # The acquisition software drew it on a log axis.
    compensated: bool = False  # The keywords say so. The name may say so too.

    @property
    def base_name(self) -> str:
        return base_name(self.name)

    @property
    def own_name(self) -> str:
        """The name as the file spells it, even if another column has the same."""
        return _REPEAT.sub("", self.name)

    @property
    def short_name(self) -> str:
        """The name without what FlowJo or the amplifier adds to it."""
        return re.sub(r"[-_ ](lin|log)$", "", _bare(self.name), flags=re.I)

    @property
    def detector(self) -> str:
        return detector_of(self.name)

    @property
    def label(self) -> str:
        """The marker, if it says more than the name does."""
        says_more = self.marker and detector_of(self.marker) != self.detector
        return self.marker if says_more else self.name

    @property
    def is_labelled(self) -> bool:
        return self.label != self.name

    @property
    def stain(self) -> str:
        """The marker without dye or isotope, from $PnS or else from the name. Empty if none."""
        if self.is_scatter:
            return ""
        described = self.marker.replace(f"({self.name})", "")
        if element_of(self.name) and (mass := re.search(r"\d{2,3}", self.name)):
            described = re.sub(rf"^{mass[0]}[-_ ]|(?<!(?i:CD))[-_ ]{mass[0]}$", "", described)
        return marker_in(_bare(described)) or marker_in(_bare(self.name))

    @property
    def is_scatter(self) -> bool:
        if "scatter" in self.kind or _SCATTER.match(self.base_name):
            return True
        return bool(_SCATTER.match(self.marker)) and not marker_in(_bare(self.name))

    @property
    def is_log_amplified(self) -> bool:
        """By $PnE, or as in `SS Log`."""
        return self.amplifier == "log" or "log" in _suffix(self.name) + _suffix(self.marker)

    @property
    def element(self) -> str:
        return element_of(self.name) or element_of(self.marker)

    @property
    def is_metal(self) -> bool:
        return self.kind == "mass" or bool(self.element)

    @property
    def is_compensated(self) -> bool:
        if self.is_scatter:
            return False
        return self.compensated or "unmixed" in self.kind or self.base_name != self.name

    @property
    def has_pulse_suffix(self) -> bool:
        """Whether the name ends as a detector's does: in `-A`, `-H` or `Log`, say."""
        return bool(_suffix(self.name))

    @property
    def measurement(self) -> str:
        """ "area", "height", "width", or "" when the file does not say."""
        suffix = _suffix(self.name) or self.feature
        patterns = {
            "width": r"\b(w|width|tof)\b",
            "height": r"\b(h|height|peak|h(lin|log)|(lin|log)h)\b",
            "area": r"\b(a|area|int|a(lin|log)|(lin|log)a)\b",
        }
        return next((kind for kind, words in patterns.items() if re.search(words, suffix)), "")


def base_name(name: str) -> str:
    """`FITC-A` for `Comp-FITC-A`, `<FITC-A>` and `FITC-A-Compensated`."""
    found = _COMPENSATED.fullmatch(name)
    return next(filter(None, found.groups())) if found else name


def _bare(name: str) -> str:
    return base_name(_COPY.sub("", _REPEAT.sub("", name)))


def _suffix(name: str) -> str:
    found = PULSE.search(_bare(name))
    return found[0].lower().replace("_", " ") if found else ""


def detector_of(name: str) -> str:
    """`FL1` for `FL1-A`, `FL 1 Log` and `Comp-FL1-H`, in lower case. A repeat stays apart."""
    return PULSE.sub("", base_name(_COPY.sub("", name)), count=1).replace(" ", "").casefold()


def with_unique_names(channels: Sequence[Channel]) -> list[Channel]:
    """Repeated names get their column's number in brackets."""
    counts = Counter(channel.name for channel in channels)
    return [
        replace(channel, name=f"{channel.name} [{number}]") if counts[channel.name] > 1 else channel
        for number, channel in enumerate(channels, 1)
    ]


def preference(channel: Channel) -> tuple[bool, ...]:
    """Orders the measurements of one detector, best first, so far as the header can tell."""
    is_linear_10_bits = channel.amplifier == "linear" and (channel.top or 0) <= 1024
    return (
        channel.measurement == "width",
        channel.is_scatter and channel.base_name != channel.name,
        not channel.is_compensated,
        not channel.stain,
        is_linear_10_bits and not channel.is_scatter,  # Too coarse for a dye's range.
        channel.measurement == "height",
        channel.measurement != "area",
        channel.is_log_amplified,
    )


def same_name(one: str, other: str) -> bool:
    """Equal but for letter case, and for the punctuation that R turns into dots."""
    return _dotted(one) == _dotted(other)


def _dotted(name: str) -> str:
    return re.sub(r"[-_./\s]+", ".", name.strip()).casefold()


def matches(channels: Sequence[Channel], wanted: str) -> list[Channel]:
    """The channels that fit best: by name, by marker, by a word of the marker, by detector."""
    key = _dotted(wanted)
    for fits in (
        lambda channel: channel.name == wanted,
        lambda channel: key in (_dotted(channel.name), _dotted(channel.own_name)),
        lambda channel: _dotted(channel.marker) == key,
        lambda channel: _dotted(_bare(channel.name)) == key,
        lambda channel: channel.stain and plain(channel.stain) == plain(wanted),
        lambda channel: f".{key}." in f".{_dotted(channel.marker)}.",
        lambda channel: _dotted(channel.detector) == key,
    ):
        if found := [channel for channel in channels if fits(channel)]:
            one_detector = len({channel.detector for channel in found}) == 1
            return [min(found, key=preference)] if one_detector else found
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
