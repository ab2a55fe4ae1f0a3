"""The tables behind the figures of the slides."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from levelgate.cohort.tube import Tube
from levelgate.errors import InputError
from levelgate.gates.automatic import AutomaticGates
from levelgate.io.channels import Channel, matches
from levelgate.methods.selection import SelectedEvents
from levelgate.significance.features import feature_significance
from levelgate.significance.scale_space import grid_table
from levelgate.simulate.mixture import SLIDES_MIXTURE, draw, student_t

_EVENTS = 10_000


def example(name: str, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tested grid, and the events."""
    rng = np.random.default_rng(seed)
    if name == "mixture":
        X = draw(SLIDES_MIXTURE, _EVENTS, rng)
    else:
        X = student_t(_EVENTS, {"t8_2d": 2, "t8_3d": 3}[name], 8, rng)
    names = ["x", "y", "z"][: X.shape[1]]
    return grid_table(feature_significance(X), names), pd.DataFrame(X, columns=names)


def _lymphocyte_channels(channels: list[Channel]) -> list[Channel]:
    side = [one for one in channels if one.is_scatter and "f" not in one.detector]
    return [*matches(channels, "CD45")[:1], *side[:1]]


def gate_lymphocytes(tubes: Sequence[Tube]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """On the first sample with CD45 and side scatter, or else the top region of two others."""
    tube = max(tubes, key=lambda tube: len(_lymphocyte_channels(tube.calibration.chosen)))
    calibration, channels = tube.calibration, _lymphocyte_channels(tube.calibration.chosen)
    has_both = len(channels) == 2
    channels = channels if has_both else calibration.chosen[:2]
    if len(channels) < 2:
        raise InputError(
            "The figure of an automatic gate needs two channels. Add one to `channels`."
        )
    columns = [calibration.chosen.index(channel) for channel in channels]
    names = [calibration.labels[column] for column in columns]
    gates = AutomaticGates(next(iter(SelectedEvents.of(tube)))[:, columns].astype(float))
    rule = f"{channels[0].name} high, {channels[1].name} low"
    region = gates.by_rule(rule, channels) if has_both else 0
    inside = gates.extent(region).contains(gates.X) if gates.n else False
    said = f"{names[0]} high, {names[1]} low" if has_both else "No CD45 here. The highest region"
    grid = grid_table(gates.found, names, gate=gates.extent_map == region + 1)
    return grid, pd.DataFrame(gates.X, columns=names).assign(inside=inside, rule=said)
