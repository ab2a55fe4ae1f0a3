"""Choosing one of several regions by a rule such as "CD45 high, SS low"."""

import re
from collections.abc import Sequence

import numpy as np

from levelgate.errors import InputError
from levelgate.io.channels import Channel, find_channel

_WORDS: dict[str, float] = dict.fromkeys(["high", "hi", "bright", "+"], 1)
_WORDS |= dict.fromkeys(["low", "lo", "-"], 0) | dict.fromkeys(["mid", "dim"], 0.5)
_SMALLEST = 0.005  # A rule passes over regions with a smaller share of the events.


def parse_rule(rule: str, channels: Sequence[Channel]) -> dict[int, float]:
    """For each channel that the rule names, the wanted place from 0 (low) to 1 (high)."""
    wanted = {}
    for term in rule.split(","):
        parts = re.fullmatch(r"(.+?)(?:\s+([A-Za-z]+)|\s*([-+]))", term.strip())
        if not parts or (word := (parts[2] or parts[3]).lower()) not in _WORDS:
            raise InputError(
                f"'{term.strip()}' is no rule. Write a channel and then high, mid or low, "
                "as in 'CD45 high, SS low'."
            )
        channel = find_channel(channels, parts[1], f"The gate with the rule '{rule}'")
        wanted[channels.index(channel)] = _WORDS[word]
    return wanted


def pick_by_rule(peaks: np.ndarray, shares: np.ndarray, wanted: dict[int, float]) -> int:
    """The region whose peak is nearest to the wanted corner of the box round all the peaks."""
    eligible = np.flatnonzero(shares >= min(_SMALLEST, shares.max()))
    places = peaks[eligible][:, [*wanted]]
    places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-300)
    return int(eligible[((places - list(wanted.values())) ** 2).sum(axis=1).argmin()])
