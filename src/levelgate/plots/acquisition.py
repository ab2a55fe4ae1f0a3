"""Each file with a fault of acquisition, against time."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from levelgate.io.store import Notes
from levelgate.plots.style import GREY, PALETTE, grid_of_panels, saying, shortened
from levelgate.preprocess.acquisition import CLEANED, OFF

_ON_A_PAGE = 12
_KEYS = [
    Line2D([], [], color=PALETTE[0], label="Median, with 10% to 90%"),
    Patch(color="#DDDDDD", label="Rate of events"),
    Patch(color=PALETTE[4], alpha=0.3, label="Removed"),
    Patch(color=PALETTE[1], alpha=0.3, label="Unsteady, but kept"),
    Patch(facecolor="none", edgecolor=GREY, hatch="////", label="Gap"),
]


def pages(notes: Mapping[str, Notes]) -> list[Figure]:
    """The files that lost most come first."""
    flagged = [own for own in notes.values() if "trace" in own]
    flagged.sort(key=lambda own: (-own["dropped_acquisition"] / own["events_in_file"], own["file"]))
    if not flagged:
        checked = sum(not own["acquisition"].startswith(OFF) for own in notes.values())
        return [saying(f"{checked} of {len(notes)} files could be checked, and none has a fault.")]
    firsts = range(0, len(flagged), _ON_A_PAGE)
    return [_page(flagged[first : first + _ON_A_PAGE]) for first in firsts]


def _page(files: list[Notes]) -> Figure:
    figure, panels = grid_of_panels(len(files), 3, width=3.2, height=2.1)
    for panel, notes in zip(panels, files, strict=True):
        _draw(panel, notes)
    figure.legend(handles=_KEYS, loc="outside lower center", ncols=3, fontsize=7)
    return figure


def _draw(panel: Any, notes: Notes) -> None:
    trace, is_cleaned = notes["trace"], notes["acquisition"] == CLEANED
    if trace["has_time"]:
        counts, (start, end) = np.array(trace["counts"]), trace["ends"]
        edges = np.linspace(start, end, len(counts) + 1)
        heights = np.minimum(counts / np.median(counts[counts > 0]), 3) / 10
        on_the_floor = {"transform": panel.get_xaxis_transform(), "step": "post", "linewidth": 0}
        panel.fill_between(edges, np.append(heights, 0), color="#DDDDDD", **on_the_floor)
    breaks = np.searchsorted(trace["times"], [sum(ends) / 2 for ends in trace["gaps"]])
    times = np.insert(trace["times"], breaks, np.nan)
    low, middle, high = np.insert(trace["levels"], breaks, np.nan, axis=0).T
    panel.fill_between(times, low, high, color=PALETTE[0], alpha=0.2, linewidth=0)
    panel.plot(times, middle, color=PALETTE[0], linewidth=0.9)
    for ends in trace["stretches"]:
        panel.axvspan(*ends, color=PALETTE[4 if is_cleaned else 1], alpha=0.3, linewidth=1)
    for ends in trace["gaps"]:
        panel.axvspan(*ends, facecolor="none", edgecolor=GREY, hatch="////", linewidth=0)
    lowest, highest = np.min(trace["levels"]), np.max(trace["levels"])
    span = highest - lowest or 1
    panel.set_ylim(lowest - 0.45 * span, highest + 0.05 * span)
    panel.set_xlabel("Time" if trace["has_time"] else "Event")
    panel.set_ylabel(shortened(trace["label"], 24))
    panel.locator_params(nbins=5)
    panel.ticklabel_format(scilimits=(-3, 6))
    share = notes["dropped_acquisition"] / notes["events_in_file"]
    lines = [f"{shortened(notes['file'], 34)}: {share:.1%} removed"]
    lines += textwrap.wrap(notes["acquisition_faults"], 52, max_lines=2)
    panel.set_title("\n".join(lines), fontsize=7)
