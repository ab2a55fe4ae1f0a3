"""The tables behind the figures of the slides."""

from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.errors import InputError
from levelgate.gates.automatic import AutomaticGates
from levelgate.io.channels import Channel, matches
from levelgate.io.tsv import read_table, write_table
from levelgate.significance.features import feature_significance
from levelgate.significance.scale_space import grid_table, scale_space
from levelgate.simulate.mixture import SLIDES_MIXTURE, draw, student_t
from levelgate.stages.arguments import Tube
from levelgate.stages.samples import read_recipe
from levelgate.stages.scale_space import write_scale_space

_EVENTS = 10_000


def example(name: str, seed: int, grid: Path, events: Path) -> None:
    rng = np.random.default_rng(seed)
    X = (
        draw(SLIDES_MIXTURE, _EVENTS, rng)
        if name == "mixture"
        else student_t(_EVENTS, int(name[-2]), 8, rng)
    )
    names = ["x", "y", "z"][: X.shape[1]]
    write_table(grid_table(feature_significance(X), names), grid)
    write_table(pd.DataFrame(X, columns=names), events)


def _lymphocyte_channels(channels: list[Channel]) -> list[Channel]:
    side = [one for one in channels if one.is_scatter and "f" not in one.detector]
    return [*matches(channels, "CD45")[:1], *side[:1]]


def gate_lymphocytes(tubes: list[Tube], grid: Path, events: Path) -> None:
    """On the first sample with CD45 and side scatter, or else the top region of two others."""
    recipes = [read_recipe(tube.recipe) for tube in tubes]
    at = max(range(len(tubes)), key=lambda at: len(_lymphocyte_channels(recipes[at].chosen)))
    recipe, channels = recipes[at], _lymphocyte_channels(recipes[at].chosen)
    has_both = len(channels) == 2
    channels = channels if has_both else recipe.chosen[:2]
    if len(channels) < 2:
        raise InputError(
            "The figure of an automatic gate needs two channels. Add one to `channels`."
        )
    columns = [recipe.chosen.index(channel) for channel in channels]
    names = [recipe.labels[column] for column in columns]
    gates = AutomaticGates(next(iter(tubes[at].selected()))[:, columns].astype(float))
    rule = f"{channels[0].name} high, {channels[1].name} low"
    region = gates.by_rule(rule, channels) if has_both else 0
    inside = gates.extent(region).contains(gates.X) if gates.n else False
    said = f"{names[0]} high, {names[1]} low" if has_both else "No CD45 here. The highest region"
    write_table(grid_table(gates.found, names, gate=gates.extent_map == region + 1), grid)
    write_table(pd.DataFrame(gates.X, columns=names).assign(inside=inside, rule=said), events)


def across_scales(
    events: Path, channels: int, note: str, table: Path, pictures: list[Path]
) -> None:
    shown = read_table(events).iloc[:, :channels]
    gates = AutomaticGates(shown.to_numpy(float))
    write_scale_space(scale_space(gates.smoothed), shown, table, pictures, note)
