"""What sets the conditions apart."""

import textwrap
from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from levelgate.plots.populations import channel_columns, frame, telling_channels
from levelgate.plots.style import PALETTE, grid_of_panels, jitter, shortened

_SHIFTS = LinearSegmentedColormap.from_list("shifts", [PALETTE[0], "#D0D0D0", PALETTE[4]])
_wrapped = partial(textwrap.fill, max_lines=3, break_on_hyphens=False)


def shares_by_condition(tests: pd.DataFrame, populations: pd.DataFrame, positive: str) -> Figure:
    """The clearest increases, then the clearest decreases."""
    shown = pd.concat([tests[tests.effect_size > 0].head(4), tests[tests.effect_size <= 0].head(4)])
    figure, panels = grid_of_panels(len(shown), 4, width=2.1, height=2.7)
    for panel, test in zip(panels, shown.itertuples(), strict=True):
        own = populations[populations.tube == test.tube]
        own = own[own.population == test.population]
        own = own[own.condition != ""]
        sides = (own.condition == positive).to_numpy(int)
        colours = np.array([PALETTE[0], PALETTE[4]])[sides]
        places = sides + jitter(len(own))
        panel.scatter(places, 100 * own.share, s=7, c=colours, linewidths=0, alpha=0.7)
        panel.set_yscale("symlog", linthresh=0.1, linscale=0.4)
        panel.set_yticks([0, 0.1, 1, 10, 100], ["0", "0.1", "1", "10", "100"])
        panel.set_xticks([0, 1], ["others", shortened(positive, 14)])
        panel.set(ylabel="Share of events (%)", xlim=(-0.6, 1.6), ylim=(-0.02, 130))
        name = _wrapped(f"Tube {test.tube}: {test.name}", 30)
        result = f"effect {test.effect_size:+.2f}, p = {test.p_adjusted:.2g}"
        panel.set_title(f"{name}\n{result}", fontsize=7)
    return figure


def evidence_map(evidence: pd.DataFrame, events: Iterable[pd.DataFrame]) -> Figure:
    """Each tube on the two channels that best show its most telling population.

    `events` has a table for each tube, in the same order.
    """
    tubes = list(evidence.groupby("tube", sort=False))
    figure, panels = grid_of_panels(len(tubes), 4, width=2.4, height=2.7)
    reach = evidence.score_shift.abs().max() or 1
    for panel, (tube, weighed), own in zip(panels, tubes, events, strict=True):
        values, top = channel_columns(own, "value"), weighed.loc[weighed.score_shift.idxmax()]
        x, y = telling_channels(values[own.population == top.population], values[own.background])
        shifts = own.population.map(weighed.set_index("population").score_shift)
        order = shifts.abs().sort_values(kind="stable").index
        style = {"s": 1.5, "linewidths": 0, "rasterized": True}
        scale = {"c": shifts[order], "cmap": _SHIFTS, "vmin": -reach, "vmax": reach}
        dots = panel.scatter(values[x][order], values[y][order], **scale, **style)
        frame(panel, values, x, y)
        panel.set_title(_wrapped(f"Tube {tube}. Strongest: {top['name']}", 34), fontsize=7)
    figure.colorbar(dots, ax=panels, label="Score owed to the population", shrink=0.7)
    return figure
