"""Figures 1 to 4 of the thesis."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from levelgate.plots.style import (
    GREY,
    PALETTE,
    grid_of_panels,
    new_figure,
    plain_log_ticks,
    shortened,
)

_SQUARES = {"color": PALETTE[4], "marker": "s", "ms": 3}
_DOTS = {"color": PALETTE[0], "marker": "o", "ms": 3}
_SEARCHES = {
    "naive": _SQUARES | {"label": "Naive"},
    "nelder-mead": {"color": PALETTE[1], "marker": "^", "ms": 3, "label": "Nelder-Mead"},
    "exact": _DOTS | {"label": "Exact"},
    "naive and exact": _DOTS | {"label": "Naive and exact"},
}
_CUTOFFS = {0.95: _SQUARES, 1.0: _DOTS, 1.05: {"color": PALETTE[2], "marker": "^", "ms": 3}}


def splitters(cuts: pd.DataFrame) -> Figure:
    limits = list(cuts.groupby("itermax"))
    figure, panels = new_figure(2, len(limits), width=8, height=4.6, sharex=True, sharey="row")
    for (limit, own), above, below in zip(limits, panels, panels[len(limits) :], strict=False):
        for panel, column, even in (above, "difference", 0), (below, "ratio", 1):
            panel.axhline(even, color=GREY, linewidth=0.5)
            panel.scatter(own.events, own[column], s=2, c=PALETTE[0], linewidths=0, rasterized=True)
        above.set_title(f"{limit} iterations")
        below.set(xscale="log", xlabel="Events in the cell")
        plain_log_ticks(below.xaxis)
    panels[0].set_yscale("symlog", linthresh=1)
    plain_log_ticks(panels[0].yaxis)
    panels[0].set_ylabel("Difference of objectives\n(above 0: Nelder-Mead is better)")
    panels[len(limits)].set_ylabel("Ratio of objectives\n(naive over Nelder-Mead)")
    return figure


def mise_and_time(mise: pd.DataFrame, times: pd.DataFrame) -> Figure:
    figure, (error, cost) = new_figure(1, 2, height=3.6, sharex=True)
    for search, own in mise.sort_values("n").groupby("search"):
        error.errorbar(own.n, 1e4 * own.mise, 1.96e4 * own.standard_error, **_SEARCHES[search])
    for search, own in times.sort_values("n").groupby("search"):
        cost.plot(own.n, own.cpu_seconds, **_SEARCHES[search])
    last = times[times.n == times.n.max()].sort_values("cpu_seconds")
    order = ", then ".join(str(_SEARCHES[search]["label"]) for search in last.search)
    cost.set(yscale="log", ylabel="CPU seconds (median)")
    cost.set_title(f"Fastest at the largest n: {order}", fontsize=7)
    error.set(ylabel="MISE × 10,000", ylim=(0, None), xscale="log")
    plain_log_ticks(cost.yaxis)
    for panel in error, cost:
        panel.set_xticks(sizes := sorted(set(mise.n)), [f"{n:,}" for n in sizes])
        panel.xaxis.set_minor_locator(NullLocator())
        panel.set_xlabel("Events")
        panel.legend()
    return figure


def retention(kept: pd.DataFrame) -> Figure:
    figure, (panel,) = new_figure(width=5.5, height=3.6)
    for cutoff, own in kept.groupby("cutoff"):
        percent = 100 * own.share
        panel.plot(own.k, percent, label=f"Cutoff {cutoff:g}", clip_on=False, **_CUTOFFS[cutoff])
        near = (own.k - 100).abs().idxmin()
        place = own.k[near], percent[near]
        panel.annotate(f"{percent[near]:.2g}%", place, (0, 5), textcoords="offset points")
    panel.set(xlabel="Neighbourhood size k", ylabel="Events kept (%)", ylim=(0, 100))
    panel.legend(ncols=3, loc="upper center")
    return figure


def kmeans_sweep(sweep: pd.DataFrame) -> Figure:
    tubes = list(sweep.groupby("tube", sort=False))
    figure, panels = grid_of_panels(len(tubes), 4, width=1.9, height=2.0)
    for panel, (tube, table) in zip(panels, tubes, strict=True):
        for cutoff, own in table.groupby("cutoff"):
            panel.plot(own.k, own.mean_f1, label=f"Cutoff {cutoff:g}", **_CUTOFFS[cutoff])
        panel.set(xlabel="Clusters", ylabel="Mean F1", ylim=(-0.03, 1.03))
        panel.set_title(f"Tube {shortened(tube, 20)}")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
