"""Where the classifier's evidence lies."""

import textwrap
from collections.abc import Iterable
from functools import partial

import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from levelgate.plots.populations import channel_columns, frame, telling_channels
from levelgate.plots.style import PALETTE, grid_of_panels

_SHIFTS = LinearSegmentedColormap.from_list("shifts", [PALETTE[0], "#D0D0D0", PALETTE[4]])
_wrapped = partial(textwrap.fill, max_lines=3, break_on_hyphens=False)


def evidence_map(evidence: pd.DataFrame, events: Iterable[pd.DataFrame]) -> Figure:
    """Each tube on the two channels that best show its most telling population.

    `events` has a table for each tube, in the same order.
    """
    conditions = evidence.condition.nunique()
    tubes = list(evidence.groupby(["tube", "condition"], sort=False))
    events = (own for own in events for _ in range(conditions))
    figure, panels = grid_of_panels(len(tubes), 4, width=2.4, height=2.7)
    reach = evidence.score_shift.abs().max() or 1
    for panel, ((tube, condition), weighed), own in zip(panels, tubes, events, strict=True):
        values, top = channel_columns(own, "value"), weighed.loc[weighed.score_shift.idxmax()]
        x, y = telling_channels(values[own.population == top.population], values[own.background])
        shifts = own.population.map(weighed.set_index("population").score_shift)
        order = shifts.abs().sort_values(kind="stable").index
        style = {"s": 1.5, "linewidths": 0, "rasterized": True}
        scale = {"c": shifts[order], "cmap": _SHIFTS, "vmin": -reach, "vmax": reach}
        dots = panel.scatter(values[x][order], values[y][order], **scale, **style)
        frame(panel, values, x, y)
        where = f"Tube {tube}, {condition}" if conditions > 1 else f"Tube {tube}"
        mark = " (batch)" if top.get("made_by_batch") else ""
        panel.set_title(_wrapped(f"{where}. Strongest: {top['name']}{mark}", 34), fontsize=7)
    figure.colorbar(dots, ax=panels, label="Score owed to the population", shrink=0.7)
    return figure
