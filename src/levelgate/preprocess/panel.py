"""A tube's channels, and finding them in each of its files."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from natsort import natsorted

from levelgate.errors import InputError, Problems, listing
from levelgate.io.channels import Channel, default_channels, find_channel, matches, same_name
from levelgate.io.sample import Header

Aliases = Mapping[str, Sequence[str]]


def spellings(name: str, aliases: Aliases) -> list[str]:
    """A channel's names, the one that the settings prefer first."""
    for preferred, others in aliases.items():
        if any(same_name(name, spelling) for spelling in (preferred, *others)):
            return [preferred, *others]
    return [name]


def column_of(header: Header, name: str, aliases: Aliases) -> int | None:
    """Where a file has the channel with this $PnN, if it does."""
    names = header.names
    if name in names:
        return names.index(name)
    for spelling in spellings(name, aliases):
        similar = [at for at, own in enumerate(names) if same_name(own, spelling)]
        if len(similar) == 1:
            return similar[0]
    return None


def known_channels(headers: Sequence[Header], aliases: Aliases) -> list[Channel]:
    """Every channel of any of the files, with its most common marker and its largest range."""
    groups: list[tuple[str, list[Channel]]] = []
    for header in headers:
        unclaimed = dict(enumerate(header.channels))
        for name, seen in groups:
            if (at := column_of(header, name, aliases)) in unclaimed:
                seen.append(unclaimed.pop(at))
        groups += [(spellings(new.name, aliases)[0], [new]) for new in unclaimed.values()]
    return [
        replace(
            max(seen, key=lambda channel: channel.top or 0),
            name=name,
            marker=Counter([one.marker for one in seen if one.marker] or [""]).most_common(1)[0][0],
        )
        for name, seen in groups
    ]


def find_known(known: Sequence[Channel], name: str, aliases: Aliases, where: str) -> Channel:
    preferred = spellings(name, aliases)[0]
    return find_channel(known, preferred if matches(known, preferred) else name, where)


def choose_channels(
    known: Sequence[Channel], wanted: Sequence[str] | None, aliases: Aliases, where: str
) -> list[Channel]:
    problems = Problems()
    # In an order of their own, so that the order within the files changes nothing.
    in_order = natsorted(known, key=lambda channel: (not channel.is_scatter, channel.name))
    chosen = default_channels(in_order) if wanted is None else []
    for name in wanted or []:
        with problems.gather():
            if (channel := find_known(known, name, aliases, where)) in chosen:
                problems.add(f"{where}: `channels` means '{channel.name}' twice. Remove one.")
            chosen.append(channel)
    problems.refuse()
    if not chosen:
        names = listing(channel.name for channel in known)
        raise InputError(f"{where}: has no channel to cluster on among [{names}]. Set `channels`.")
    return chosen


def locate(header: Header, channels: Sequence[Channel], aliases: Aliases) -> list[int]:
    """Each channel's column in a file."""
    columns = [column_of(header, channel.name, aliases) for channel in channels]
    if lacking := [f"'{c.name}'" for c, at in zip(channels, columns, strict=True) if at is None]:
        raise InputError(
            f"{header.source}: lacks the channel {listing(lacking)} of its tube's panel; it has "
            f"{listing(header.names)}. Put it in the right tube, or set `aliases` or `channels`."
        )
    return [at for at in columns if at is not None]


def require_same_markers(header: Header, panel: Sequence[Channel], columns: Sequence[int]) -> None:
    """Spellings may vary, but other CD numbers, or mostly other markers, mean another panel."""
    pairs = [
        (ours, theirs)
        for ours, theirs in zip(panel, (header.channels[at] for at in columns), strict=True)
        if ours.label != ours.name and theirs.label != theirs.name and not ours.is_scatter
    ]
    differing = [pair for pair in pairs if not _alike(pair[0].marker, pair[1].marker)]
    if 2 * len(differing) > max(len(pairs), 2) or any(
        _cd_numbers(ours.marker) and _cd_numbers(theirs.marker) for ours, theirs in differing
    ):
        each = [f"{ours.name} is {theirs.marker}, not {ours.marker}" for ours, theirs in differing]
        raise InputError(
            f"{header.source}: has another panel than its tube ({listing(each)}). Give it the "
            "right `tube` in the sheet or, if only spellings differ, set `check_markers: false`."
        )


def same_panel(one: Header, other: Header) -> bool:
    """Whether two files have the same channels, in any order, stained alike in every one."""
    theirs = {channel.name: channel for channel in other.channels}
    return set(one.names) == set(theirs) and all(
        _alike(ours.label, theirs[ours.name].label) for ours in one.channels
    )


def _cd_numbers(marker: str) -> set[str]:
    return set(re.findall(r"cd[-_ ]?(\d+)", marker.casefold()))


def _alike(one: str, other: str) -> bool:
    if _cd_numbers(one) and _cd_numbers(other):
        return bool(_cd_numbers(one) & _cd_numbers(other))
    one, other = (re.sub(r"[\W_]", "", marker).casefold() for marker in (one, other))
    return one in other or other in one or SequenceMatcher(None, one, other).ratio() >= 0.8
