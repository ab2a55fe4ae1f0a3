"""A tube's channels, finding them in each of its files, and whether two panels are the same."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from levelgate.errors import InputError, listing
from levelgate.io.channels import Channel, base_name, find_channel, matches, same_name
from levelgate.io.markers import marker_in, plain
from levelgate.io.sample import Header

Aliases = Mapping[str, Sequence[str]]


def spellings(name: str, aliases: Aliases) -> list[str]:
    """A channel's or marker's names, the one that the settings prefer first."""
    for preferred, others in aliases.items():
        if any(same_name(name, spelling) for spelling in (preferred, *others)):
            return [preferred, *others]
    return [name]


def marker_key(stain: str, aliases: Aliases) -> str:
    """Equal for two stains that differ only in case and punctuation, or that an alias joins."""
    for preferred, others in aliases.items():
        keys = [plain(marker_in(spelling)) for spelling in (preferred, *others)]
        if stain and keys[0] and plain(stain) in keys:
            return keys[0]
    return plain(stain)


def column_of(header: Header, name: str, aliases: Aliases) -> int | None:
    """Where a file has the channel with this $PnN, if it does.

    Failing that, the same detector before or after compensation will do, and so will a column
    that is named after the same marker.
    """
    names = header.names
    if name in names:
        return names.index(name)
    wanted = spellings(name, aliases)
    detectors = [*map(base_name, wanted), *spellings(base_name(name), aliases)]
    ours = Channel(name)
    marker = marker_key(ours.stain, aliases)

    def has_the_marker(channel: Channel) -> bool:
        theirs = Channel(channel.name)
        is_alike = marker_key(theirs.stain, aliases) == marker
        return bool(marker) and is_alike and theirs.measurement == ours.measurement

    for fits in (
        lambda channel: any(same_name(channel.name, one) for one in wanted),
        lambda channel: any(same_name(channel.base_name, one) for one in detectors),
        has_the_marker,
    ):
        similar = [at for at, channel in enumerate(header.channels) if fits(channel)]
        if len(similar) == 1:
            return similar[0]
    return None


def known_channels(
    headers: Sequence[Header], aliases: Aliases
) -> tuple[list[Channel], list[dict[int, int]]]:
    """Every channel of any of the files, with its most common marker and its largest range.

    Also returns, for each channel, its column in each file that has it, by the file's place.
    """
    groups: list[tuple[str, dict[int, int]]] = []
    for file, header in enumerate(headers):
        unclaimed = dict(enumerate(header.names))
        # A channel of the very same name has the first claim on a column.
        for name, columns in sorted(groups, key=lambda group: group[0] not in header.names):
            if (at := column_of(header, name, aliases)) in unclaimed:
                columns[file] = at
                del unclaimed[at]
        groups += [(spellings(name, aliases)[0], {file: at}) for at, name in unclaimed.items()]
    known = []
    for name, columns in groups:
        seen = [headers[file].channels[at] for file, at in columns.items()]
        stained = [one.marker for one in seen if one.stain and one.marker]
        markers = Counter(stained or [one.marker for one in seen if one.marker] or [""])
        widest = max(seen, key=lambda channel: channel.top or 0)
        known.append(replace(widest, name=name, marker=markers.most_common(1)[0][0]))
    return known, [columns for _, columns in groups]


def is_known(known: Sequence[Channel], name: str, aliases: Aliases) -> bool:
    return any(matches(known, one) for one in spellings(name, aliases))


def find_known(known: Sequence[Channel], name: str, aliases: Aliases, where: str) -> Channel:
    present = (one for one in spellings(name, aliases) if matches(known, one))
    return find_channel(known, next(present, name), where)


def locate(header: Header, channels: Sequence[Channel], aliases: Aliases) -> list[int]:
    """Each channel's column in a file."""
    columns = [column_of(header, channel.name, aliases) for channel in channels]
    if lacking := [f"'{c.name}'" for c, at in zip(channels, columns, strict=True) if at is None]:
        raise InputError(
            f"{header.source}: lacks the channel {listing(lacking)} of its tube's panel; it has "
            f"{listing(header.names)}. Put it in the right tube, or set `aliases` or `channels`."
        )
    return [at for at in columns if at is not None]


def other_markers(
    header: Header, panel: Sequence[Channel], aliases: Aliases
) -> list[tuple[Channel, Channel]]:
    """The panel's channels that this file stains otherwise, each with the file's own."""
    pairs = []
    for ours in panel:
        if (at := column_of(header, ours.name, aliases)) is not None:
            theirs = header.channels[at]
            if not ours.is_labelled and not theirs.is_labelled:
                continue  # The names hold the markers, and have been matched.
            if marker_key(ours.stain, aliases) != marker_key(theirs.stain, aliases):
                pairs.append((ours, theirs))
    return pairs


def describe_other_markers(pairs: Sequence[tuple[Channel, Channel]]) -> tuple[str, str]:
    """What differs, and the setting that would make it alike if it is only a matter of names."""

    def said(channel: Channel) -> str:
        return channel.label if channel.stain else "unlabelled"

    each = [f"{ours.name} is {said(theirs)}, not {said(ours)}" for ours, theirs in pairs]
    differences = "; ".join(each)
    aliases = {ours.stain: [theirs.stain] for ours, theirs in pairs}
    others = {plain(theirs.stain) for _, theirs in pairs}
    if "" in aliases or "" in others:
        return differences, "If only a label is missing, set `check_markers: false`."
    if others & set(map(plain, aliases)):
        return differences, "If only the labels were swapped, set `check_markers: false`."
    line = f"aliases: {json.dumps(aliases, ensure_ascii=False)}"
    return differences, f"If these are names of the same marker, set `{line}`."


def require_same_markers(header: Header, panel: Sequence[Channel], aliases: Aliases) -> None:
    if pairs := other_markers(header, panel, aliases):
        differences, cure = describe_other_markers(pairs)
        raise InputError(
            f"{header.source}: has another panel than its tube ({differences}). "
            f"Give it the right `tube` in the sheet. {cure}"
        )
