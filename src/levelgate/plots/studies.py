"""The studies: variants against their reference."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from levelgate.plots.style import GREY, PALETTE, new_figure, plain_log_ticks, save_figure


def comparison(study: pd.DataFrame) -> Figure:
    parts = list(study.groupby(["data", "measure"], sort=False))
    heights = [len(own) + 1 for _, own in parts]
    height = 0.9 + 0.17 * sum(heights) + 0.6 * len(parts)
    figure, panels = new_figure(len(parts), height=height, height_ratios=heights)
    for panel, ((data, measure), own) in zip(panels, parts, strict=True):
        rows = np.arange(len(own))
        panel.axvline(0, color=GREY, linewidth=0.6)
        panel.hlines(rows, own.low, own.high, color=PALETTE[0])
        panel.plot(own.difference, rows, "o", ms=4, color=PALETTE[0])
        sizes = own.difference.abs()
        if sizes.max() > 100 * (least := sizes[sizes > 0].min()) and measure.startswith("MISE"):
            panel.set_xscale("symlog", linthresh=10 ** np.ceil(np.log10(least)))
            panel.xaxis.get_major_locator().set_params(numticks=7)
            plain_log_ticks(panel.xaxis)
        panel.set_yticks(rows, [f"{row.variant} ({row.mean:.3g})" for row in own.itertuples()])
        panel.set(title=f"On the {data}: {measure}", ylim=(len(own) - 0.4, -0.6))
        panel.set_xlabel("Difference from the first row (means in brackets)")
    return figure


def interaction(study: pd.DataFrame) -> Figure:
    figure, (f1, modes) = new_figure(1, 2, height=3.6, sharex=True)
    reference = study["mean"].iloc[0]
    for place, (bandwidth, own) in enumerate(study.groupby("bandwidth", sort=False)):
        own = own.sort_values("minobs")
        style = {"color": PALETTE[place], "marker": "os^"[place], "ms": 4}
        x = own.minobs * 1.06 ** (place - 1)
        f1.plot(x, own["mean"], label=bandwidth, **style)
        f1.vlines(x, reference + own.low, reference + own.high, color=PALETTE[place], linewidth=0.6)
        modes.plot(x, own.clusters_in_a_tube, **style)
    f1.set(xscale="log", ylabel="Mean F1", ylim=(-0.02, 1.02))
    f1.set_title(f"Bars: 95% interval against {study.reference.iloc[0]}", fontsize=7)
    modes.set(ylabel="Modes in a tube", ylim=(0, None))
    for panel in f1, modes:
        panel.set_xticks(sizes := sorted(set(study.minobs)), [f"{size:,}" for size in sizes])
        panel.xaxis.set_minor_locator(NullLocator())
        panel.set_xlabel("minobs")
    figure.legend(loc="outside lower center", ncols=3, title="Bandwidth")
    return figure


QUESTIONS = {
    "events": "Does LOF beat a random subsample, or all events?",
    "smoothing": "How do bandwidth and minobs interact?",
    "rules": "Other stopping rules and bandwidths",
    "estimators": "The partition against other density estimators",
    "nelder_mead": "How far is Nelder-Mead from the best cut?",
}


def save_study(name: str, study: pd.DataFrame, paths: list[Path], notice: str) -> None:
    notes = [notice, "The mixture is simulated" if "mixture" in set(study.data) else ""]
    figure = interaction(study) if name == "smoothing" else comparison(study)
    save_figure(figure, paths, QUESTIONS[name], ". ".join(filter(None, notes)))
