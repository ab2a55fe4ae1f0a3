"""Each marker by batch, before and after the alignment."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from natsort import natsorted
from scipy.ndimage import gaussian_filter1d

from levelgate.plots.style import PALETTE, grid_of_panels, saying, shortened
from levelgate.populations.profiles import short_labels

_BINS, _MOST_NAMED = 60, 20


def explained_of(tables: Iterable[pd.DataFrame], tube: str) -> dict[str, str]:
    """What follows each marker's name, from the table of batches if there is one."""
    said = {}
    for table in tables:
        own = table[(table.tube == tube) & (table.kind == "marker")].dropna(subset="explained")
        for row in own.itertuples():
            before = "" if np.isnan(row.explained_before) else f"{row.explained_before:.0%} → "
            said[row.name] = f": {before}{row.explained:.0%}"
    return said


def markers_figure(
    labels: list[str],
    batches: Sequence[str],
    stages: dict[str, list[np.ndarray]],
    explained: dict[str, str],
) -> Figure:
    """A line for each sample. `stages` has their events under "before" and, if aligned, "after"."""
    if not batches:
        return saying("No sample has enough events to be drawn.")
    names = natsorted(set(batches))
    colours = (
        PALETTE if len(names) <= 6 else colormaps["turbo"](np.linspace(0.05, 0.95, len(names)))
    )
    colour_of = dict(zip(names, colours, strict=False))
    figure, panels = grid_of_panels(len(labels), 5, width=1.9, height=0.7 + 0.6 * len(stages))
    for at, (panel, word) in enumerate(zip(panels, short_labels(labels), strict=True)):
        values = [[own[:, at] for own in samples] for samples in stages.values()]
        low, high = np.quantile(np.concatenate(values[0]), [0.001, 0.999])
        edges = np.linspace(low, high if high > low else low + 1, _BINS + 1)
        heights = np.array([[_height(own, edges) for own in samples] for samples in values])
        heights *= 0.9 / (heights.max() or 1)
        for row, of_stage in enumerate(heights):
            lines = panel.plot((edges[1:] + edges[:-1]) / 2, of_stage.T - row, linewidth=0.5)
            for line, batch in zip(lines, batches, strict=True):
                line.set(color=colour_of[batch], alpha=0.8)
        panel.set_yticks(0.4 - np.arange(len(stages)), list(stages), rotation=90, va="center")
        panel.tick_params(axis="y", left=False, labelleft=len(stages) > 1 and not at % 5)
        panel.locator_params(axis="x", nbins=3)
        panel.ticklabel_format(axis="x", scilimits=(-3, 6))
        panel.set_title(shortened(word, 18) + explained.get(labels[at], ""), fontsize=8)
    if 1 < len(names) <= _MOST_NAMED:
        keys = [
            Line2D([], [], color=colour_of[one], label=shortened(one, 16) or "none")
            for one in names
        ]
        figure.legend(
            handles=keys, title="Batch", loc="outside lower center", ncols=min(len(keys), 7)
        )
    return figure


def _height(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The root of the density, so that small populations show beside a pile at zero."""
    return np.sqrt(gaussian_filter1d(np.histogram(values, edges)[0] / len(values), 1))
