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
_DISPLAY_STEPS = np.array([256, 1024, 4096])
_ARCSINH_OF_COUNTS = 10  # No ion count is beyond this once it is transformed.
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

    is_metal = np.array([channel.is_metal for channel in channels])
    is_small &= ~is_metal | ((highest <= _ARCSINH_OF_COUNTS) & (events % 1).any(axis=0))

    # A transform spreads the events over the axis, where linear values have a long thin tail.
    is_spread = is_small & (upper >= 0.4 * highest) & (highest > 0.2)
    # So do weak ion counts, but in one peak.
    is_parted_metal = is_small & is_metal & _has_two_peaks(events)
    is_spread = np.where(is_metal, is_parted_metal, is_spread)
    many_are_spread = is_spread.sum() >= max(len(channels) / 4, 2)
    is_digital = highest.max() > _FOUR_DECADES and not is_metal.any()
    file_was_transformed = (
        declared
        or (is_small.any() and (is_small | (highest == 0)).all())
        or (is_digital and len(events) >= _FEWEST_EVENTS)
        or (many_are_spread and len(events) >= _ENOUGH_FOR_SHAPE)
    )
    is_named_so = [bool(re.search(TRANSFORM_WORDS, one.name, re.I)) for one in channels]
    is_transformed = is_small & (file_was_transformed | is_parted_metal | is_named_so)
    is_transformed |= [channel.transformed for channel in channels]
    return [TRANSFORMED if answer else LINEAR for answer in is_transformed]


def _has_two_peaks(events: np.ndarray) -> np.ndarray:
    """Kurtosis less the squared skew is 1 for two points, and over 1.5 for any single peak."""
    if len(events) < _ENOUGH_FOR_SHAPE:
        return np.zeros(events.shape[1], bool)
    with np.errstate(all="ignore"):
        z = (events - events.mean(axis=0)) / events.std(axis=0)
        squares = z * z
        return (squares * squares).mean(axis=0) - (squares * z).mean(axis=0) ** 2 < 1.5


def _are_channel_values(channels: Sequence[Channel], events: np.ndarray) -> bool:
    """Numbers within a display's steps, which are not crowded at zero as linear values are."""
    if (
        any(channel.amplifier or channel.is_metal for channel in channels)
        or len(events) < _FEWEST_EVENTS
    ):
        return False
    lowest, highest = events.min(), events.max()
    if not (events % 1).any():
        fits_a_display = lowest >= 0 and 100 < highest <= _DISPLAY_STEPS.max()
    else:  # As flowWorkspace gives FlowJo's biexponential, whose axis an event may overrun.
        fills_an_axis = (highest > 0.6 * _DISPLAY_STEPS) & (highest < 1.15 * _DISPLAY_STEPS)
        is_parted = _has_two_peaks(events).any() if fills_an_axis.any() else False
        fits_a_display = is_parted and np.quantile(events, 0.01) > 0
    return bool(fits_a_display and np.median(np.median(events, axis=0)) > 0.12 * highest)
