"""What the values of a column say about it. Each function sees some events of each file."""

import re
from collections.abc import Sequence

import numpy as np

from levelgate.arrays import LARGEST
from levelgate.gates.cleanup import deepest_valley, robust_spread
from levelgate.io.channels import Channel
from levelgate.io.markers import is_dye, is_familiar, marker_in
from levelgate.io.value_scale import DISPLAY_RANGE

CONSTANT = "constant in the whole tube"
_FEWEST_EVENTS = 20  # Fewer say nothing about a column.
_MOST_CODES = 400  # The nodes of a large self-organising map.

Files = Sequence[np.ndarray]


def _in_each(files: Files, at: int) -> list[np.ndarray]:
    columns = (events[:, at][np.abs(events[:, at]) < LARGEST] for events in files)
    return [values for values in columns if len(values) >= _FEWEST_EVENTS]


def pooled(files: Files, at: int) -> np.ndarray:
    return np.concatenate([np.empty(0), *_in_each(files, at)])


def _complete_rows(files: Files, columns: Sequence[int]) -> np.ndarray:
    rows = np.concatenate([np.empty((0, len(columns))), *(one[:, columns] for one in files)])
    rows = rows[(np.abs(rows) < LARGEST).all(axis=1)]
    return rows[:: len(rows) // 20_000 + 1]


def not_measurements(channels: dict[int, Channel], files: Files) -> dict[int, str]:
    """The columns, by their places, whose values show that they measure nothing of a cell."""
    values = {at: pooled(files, at) for at in channels}
    values = {at: own for at, own in values.items() if len(own)}
    is_whole = {at: not (own % 1).any() for at, own in values.items()}
    most_have_fractions = 2 * sum(is_whole.values()) <= len(values)
    others_are_larger = 2 * sum(np.abs(own).max() > 3 for own in values.values()) > len(values)
    reasons, unvouched = {}, []
    for at, own in values.items():
        channel = channels[at]
        if not np.ptp(own):
            reasons[at] = CONSTANT
        elif not any(np.ptp(one) for one in _in_each(files, at)):
            reasons[at] = "constant within each file"
        elif _is_a_detector(channel):
            continue
        elif is_whole[at] and len(np.unique(own)) <= 3:
            reasons[at] = "holds a few integer codes"
        elif is_familiar(channel.stain):
            continue
        elif all(_counts_rows(one, most_have_fractions) for one in _in_each(files, at)):
            reasons[at] = "counts the events, or their time"
        elif is_whole[at] and _holds_codes(own, most_have_fractions):
            reasons[at] = "holds a few integer codes"
        elif is_whole[at] or np.abs(own).max() > 1 or not others_are_larger:
            unvouched.append(at)
        else:
            reasons[at] = "a score between -1 and 1"
    reasons |= _map_coordinates({at: channels[at] for at in unvouched}, values)
    kept = {at: channels[at] for at in values if at not in reasons}
    return reasons | _rescaled_copies(kept, files)


def _is_a_detector(channel: Channel) -> bool:
    is_named_so = channel.is_scatter or channel.element or channel.has_pulse_suffix
    return bool(is_named_so or is_dye(channel.marker) or not marker_in(channel.name))


def _counts_rows(values: np.ndarray, among_fractions: bool) -> bool:
    if np.ptp(values) and np.corrcoef(values, np.arange(len(values)))[0, 1] > 0.99:
        return True
    if (values % 1).any() or len(np.unique(values)) < len(values):
        return False
    # Row numbers, after some rows were dropped or all were shuffled.
    is_rising = bool((np.diff(values) > 0).all())
    return is_rising or among_fractions or np.ptp(values) < 2 * len(values)


def _holds_codes(values: np.ndarray, among_fractions: bool) -> bool:
    codes, counts = np.unique(values, return_counts=True)
    if among_fractions:
        return len(codes) <= _MOST_CODES and (len(codes) <= 30 or codes[0] <= 1)
    # A weak marker's ion counts are few integers too, but they fall away from zero.
    falls_from_zero = codes[0] == 0 and counts.argmax() <= 1 and counts[-1] < counts.max() / 10
    return len(codes) <= 60 and -1 <= codes[0] <= 1 and codes[-1] <= 100 and not falls_from_zero


def _map_coordinates(channels: dict[int, Channel], values: dict[int, np.ndarray]) -> dict[int, str]:
    """Two columns such as `map1` and `map2` that lie round zero, as no stain does."""

    def is_centred(at: int) -> bool:
        low, high = np.quantile(values[at], [0.01, 0.99])
        return bool(low < -0.4 * high < 0 and high < 500)

    if 2 * sum(map(is_centred, values)) > len(values) + 1:  # Every column was standardised.
        return {}
    names = {channel.name.casefold(): at for at, channel in channels.items()}
    reasons: dict[int, str] = {}
    for name, at in names.items():
        other = names.get(re.sub(r"x$", "y", re.sub(r"1$", "2", name)), at)
        if other != at and is_centred(at) and is_centred(other):
            reasons |= dict.fromkeys([at, other], "a coordinate of a map made by another program")
    return reasons


def _rescaled_copies(channels: dict[int, Channel], files: Files) -> dict[int, str]:
    """A column that puts the events in the same order as another, with the smaller values."""
    places = [at for at, channel in channels.items() if not channel.has_pulse_suffix]
    rows = _complete_rows(files, places) if len(places) > 1 else np.empty((0, 0))
    if len(rows) < 5 * _FEWEST_EVENTS or not np.ptp(rows, axis=0).all():
        return {}
    ranks = [np.searchsorted(np.sort(column), column) for column in rows.T]
    agreement, sizes = np.corrcoef(ranks), np.abs(rows).max(axis=0)
    reasons: dict[int, str] = {}
    for one, other in np.argwhere(np.triu(agreement > 0.9999, 1)):
        copy, original = (one, other) if sizes[one] < sizes[other] else (other, one)
        if not channels[places[copy]].element:
            reasons[places[copy]] = f"derived from {channels[places[original]].name}"
    return reasons


def is_on_or_off(files: Files, at: int) -> bool:
    """Whether some files are bright in it and others dark, as with a barcode."""
    levels = [np.quantile(values, 0.9) for values in _in_each(files, at)]
    return bool(levels) and max(levels) + 1 > 10 * (min(levels) + 1)


def has_own_stain(files: Files, at: int, stained: Sequence[int]) -> bool:
    """Whether it has a bright population that spillover from `stained` does not explain."""
    from scipy.optimize import nnls

    rows = _complete_rows(files, [at, *stained])
    if len(rows) < _FEWEST_EVENTS or not np.ptp(own := rows[:, 0]):
        return False
    is_display_scale = np.abs(own).max() <= DISPLAY_RANGE
    noise = robust_spread(own[own <= np.quantile(own, 0.25)]) or own.std()
    shown = own if is_display_scale else np.arcsinh(own / (20 * noise))
    centred = rows - rows.mean(axis=0)
    unexplained = centred[:, 0] - centred[:, 1:] @ nnls(centred[:, 1:], centred[:, 0])[0]
    if np.linalg.norm(unexplained) <= 0.3 * np.linalg.norm(centred[:, 0]):
        return False
    return deepest_valley(shown) is not None or _has_rare_bright_events(own)


def _has_rare_bright_events(values: np.ndarray) -> bool:
    """Too few for a valley: between 0.3% and 5% of events, far above a nearly empty gap."""
    above = values - np.median(values)
    spread = robust_spread(values)
    is_bright, is_between = above > 30 * spread, (above > 10 * spread) & (above <= 30 * spread)
    is_rare = 0.003 < is_bright.mean() < 0.05
    return bool(spread and is_rare and 3 * is_between.sum() < is_bright.sum())
