"""Quality control at a glance."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from levelgate.plots.style import GREY, PALETTE, jitter, new_figure, shortened


def overview(qc: pd.DataFrame) -> Figure:
    total = qc.events_in_file.clip(lower=1)
    dropped = qc.not_finite + qc.dropped_saturated + qc.dropped_acquisition + qc.gated_out
    measures = {
        "Events used": qc.events_used,
        "Saturated (% of file)": 100 * qc.saturated / total,
        "Dropped or gated out (% of file)": 100 * dropped / total,
        "Kept by LOF (% of used)": 100 * qc.kept_by_lof / qc.events_used.clip(lower=1),
    }
    measures = {label: values for label, values in measures.items() if values.notna().any()}
    places, tubes = pd.factorize(qc.tube)
    figure, panels = new_figure(1, len(measures), width=9, height=3.2)
    is_flagged = (qc["flags"] != "").to_numpy()
    x = places + jitter(len(qc))
    for panel, (label, values) in zip(panels, measures.items(), strict=True):
        style = {"s": 5, "linewidths": 0, "clip_on": False}
        panel.scatter(x[~is_flagged], values[~is_flagged], c=GREY, label="Not flagged", **style)
        panel.scatter(x[is_flagged], values[is_flagged], c=PALETTE[4], label="Flagged", **style)
        panel.set_xticks(np.arange(len(tubes)), [shortened(tube, 6) for tube in tubes])
        panel.set(xlabel="Tube", xlim=(-0.6, len(tubes) - 0.4))
        panel.set(ylabel=label, ylim=(0, 1.08 * values.max() or 1))
    entries = panels[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=2, markerscale=2)
    return figure
