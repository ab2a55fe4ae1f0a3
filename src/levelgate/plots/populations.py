"""What each population looks like."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from levelgate.inference.caveats import UNSTABLE
from levelgate.plots.style import PALETTE, grid_of_panels, points, shortened, tick_text
from levelgate.populations.profiles import as_word, short_label, short_labels

_MOST = 40  # Populations of a tube. The tables hold them all.


def channel_columns(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """A tube's own channels, from a table that may hold those of other tubes too."""
    own = table.filter(regex=f"^{prefix} ").dropna(axis=1, how="all")
    return own.rename(columns=lambda name: name.removeprefix(f"{prefix} "))


def _largest(types: pd.DataFrame) -> pd.DataFrame:
    return types[types.mean_share > 0].nlargest(_MOST, "mean_share")


def telling_channels(own: pd.DataFrame, background: pd.DataFrame) -> list[str]:
    """The two channels on which the fewest other events lie within a population's range."""
    low, high = own.quantile([0.05, 0.95]).to_numpy()
    within = ((background.to_numpy() >= low) & (background.to_numpy() <= high)).astype(float)
    both = within.T @ within + np.diag(np.full(len(low), np.inf))
    return [background.columns[at] for at in divmod(both.argmin(), len(low))]


def frame(panel: Any, values: pd.DataFrame, x: str, y: str) -> None:
    """Label a two-channel plot, and keep stray events from setting its limits."""
    for axis, name in (panel.xaxis, x), (panel.yaxis, y):
        low, high = np.quantile(values[name], [0.002, 0.998])
        margin = 0.08 * (high - low or 1)
        panel.set(**{f"{axis.axis_name}lim": (low - margin, high + margin)})
        axis.set_label_text(shortened(name, 24))
        axis.set_major_formatter(lambda value, _: tick_text(value))
    panel.locator_params(nbins=4)


def marked(row: Any) -> str:
    """A population's name, with a mark for each reason to doubt it."""
    marks = {
        "(cut)": row.cut_of_continuum,
        "*": getattr(row, "mostly_one_subject", False),
        "(batch)": getattr(row, "made_by_batch", False),
        "~": row.stability < UNSTABLE,
    }
    return " ".join([shortened(row.name, 56), *(mark for mark, holds in marks.items() if holds)])


def _caption(row: Any) -> str:
    share = f"{row.mean_share:.1%}" if row.mean_share >= 0.001 else f"{row.mean_share:.2%}"
    return f"{row.population}: {marked(row)}, {share}"


def two_channel_plots(types: pd.DataFrame, events: pd.DataFrame) -> Figure:
    shown, values = _largest(types), channel_columns(events, "value")
    figure, panels = grid_of_panels(len(shown), 5, width=2.0, height=2.15)
    background = values[events.background]
    for panel, row in zip(panels, shown.itertuples(), strict=True):
        own = values[events.population == row.population]
        x, y = telling_channels(own, background)
        for channel in values:  # A part is drawn on the marker of its cut, with the threshold.
            if row.cut_at.startswith(f"{as_word(short_label(channel))} "):
                x, y = channel, y if x == channel else x
                panel.axvline(float(row.cut_at.split()[-1]), color="black", linewidth=0.5)
        points(panel, background[x], background[y], "#BBBBBB", 1.2)
        points(panel, own[x], own[y], PALETTE[0], 1.8)
        frame(panel, values, x, y)
        title = textwrap.fill(_caption(row), 24, max_lines=4, break_on_hyphens=False)
        panel.set_title(title, fontsize=7)
    if len(types) > _MOST:
        figure.supxlabel(f"The {_MOST} largest of {len(types)} populations")
    return figure


def heat_map(types: pd.DataFrame, tree: pd.DataFrame) -> Figure:
    tubes = []
    for tube, own in types.groupby("tube", sort=False):
        shown, nodes = _largest(own).set_index("population"), tree[tree.tube == tube]
        nodes = nodes[nodes.population.isin(shown.index) | (nodes.kind == "parent")]
        tubes.append((tube, nodes, channel_columns(shown, "median").reindex(nodes.population)))
    rows, channels = np.max([levels.shape for _, _, levels in tubes], axis=0)
    width, height = 4.0 + 0.22 * channels, 1.4 + 0.125 * rows
    figure, panels = grid_of_panels(len(tubes), 2, width=width, height=height)
    for panel, (tube, nodes, levels) in zip(panels, tubes, strict=True):
        relative = (levels - levels.min()) / (levels.max() - levels.min()).replace(0, 1)
        image = panel.imshow(relative, cmap="cividis", aspect="auto", vmin=0, vmax=1)
        names = ["      " * (row.depth - 1) + _caption(row) for row in nodes.itertuples()]
        panel.set_yticks(range(len(nodes)), names, fontsize=6.5)
        panel.tick_params(axis="y", left=False, labelleft=False, labelright=True)
        for label, kind in zip(panel.get_yticklabels(), nodes.kind, strict=True):
            label.set_fontweight("bold" if kind == "parent" else "normal")
        markers = [shortened(name, 16) for name in short_labels(list(levels))]
        panel.set_xticks(range(len(markers)), markers, rotation=90, fontsize=7)
        panel.set_title(f"Tube {shortened(tube, 20)}")
    figure.supxlabel("Bold: a parent.   * Mostly one subject's.   ~ Unstable.", fontsize=7)
    bar = figure.colorbar(image, ax=panels, location="bottom", shrink=0.3, aspect=30, pad=0.01)
    bar.set_ticks([0, 1], labels=["dimmest", "brightest"])
    return figure
