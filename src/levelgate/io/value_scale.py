"""Telling from a file's values whether a stained channel has been transformed already."""

import re
from collections.abc import Sequence

import numpy as np

from levelgate.io.channels import Channel

LINEAR = "linear"
TRANSFORMED = "transformed"
CHANNEL_VALUES = "channel values"  # A display axis cut into steps, as FlowJo exports it.

TRANSFORM_WORDS = r"a(?:rc)?sinh|logicle|biexp?|hyperlog|log10|transformed"
DISPLAY_RANGE = 20  # No usual transform gives values beyond this.
_FOUR_DECADES = 10_001  # An instrument that goes higher has noise beyond the display range.
_DISPLAY_STEPS = 4096
_FEWEST_EVENTS, _ENOUGH_FOR_SHAPE = 20, 200


def value_scales(
    channels: Sequence[Channel], events: np.ndarray, declared: bool = False
) -> list[str]:
    """The scale of each of one file's stained channels, which are the columns of `events`.

    A weak linear channel has small values too, so the other channels help to decide. `declared`
    is whether the header says that something was transformed.
    """
    events = events[np.isfinite(events).all(axis=1)]
    if not events.size:
        return [TRANSFORMED if channel.transformed else LINEAR for channel in channels]
    if _are_channel_values(channels, events):
        return [CHANNEL_VALUES] * len(channels)
    upper, highest = np.quantile(np.abs(events), [0.9, 0.999], axis=0)
    is_stored_raw = np.array([bool(channel.amplifier) for channel in channels])
    starts_at_one = (events.min(axis=0) == 1) & (highest > 1) & (len(events) >= _ENOUGH_FOR_SHAPE)
    is_small = (highest <= DISPLAY_RANGE) & ~is_stored_raw & ~starts_at_one

    # A transform spreads the events over the axis, where linear values have a long thin tail.
    is_spread = is_small & (upper >= 0.4 * highest) & (highest > 0.2)
    many_are_spread = is_spread.sum() >= max(len(channels) / 4, 2)
    is_digital = highest.max() > _FOUR_DECADES and not any(one.is_metal for one in channels)
    file_was_transformed = (
        declared
        or is_small.all()
        or (is_digital and len(events) >= _FEWEST_EVENTS)
        or (many_are_spread and len(events) >= _ENOUGH_FOR_SHAPE)
    )
    scales = []
    for channel, small in zip(channels, is_small, strict=True):
        is_named_so = re.search(TRANSFORM_WORDS, channel.name, re.I)
        is_transformed = channel.transformed or (small and (file_was_transformed or is_named_so))
        scales.append(TRANSFORMED if is_transformed else LINEAR)
    return scales


def _are_channel_values(channels: Sequence[Channel], events: np.ndarray) -> bool:
    """Whole numbers within a display's steps, which are not crowded at zero as counts are."""
    if (
        any(channel.amplifier or channel.is_metal for channel in channels)
        or len(events) < _FEWEST_EVENTS
    ):
        return False
    if events.min() < 0 or not 100 < events.max() <= _DISPLAY_STEPS or (events % 1).any():
        return False
    return bool(np.median(np.median(events, axis=0)) > 0.12 * events.max())
