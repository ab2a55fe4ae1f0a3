"""Significant features and gates. Grids are tables as `scale_space.grid_table` makes."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from levelgate.plots.style import GREY, PALETTE, new_figure, points

GRADIENT, CURVATURE, GATE = "#9AD8C4", PALETTE[0], PALETTE[4]


def channels_of(grid: pd.DataFrame) -> list[str]:
    return list(grid.columns[: list(grid.columns).index("density")])


def as_arrays(grid: pd.DataFrame, *columns: str) -> tuple[list[np.ndarray], list[np.ndarray]]:
    axes = [grid[name].unique() for name in channels_of(grid)]
    shape = [len(axis) for axis in axes]
    return axes, [grid[column].to_numpy().reshape(shape) for column in columns]


def draw_mask(panel: Any, grid: pd.DataFrame, column: str, colour: str, alpha: float = 0.6) -> None:
    """Shade where a column is not zero: over a line, or as seen in the first two channels."""
    axes, (mask, density) = as_arrays(grid, column, "density")
    if len(axes) == 1:
        panel.fill_between(
            axes[0], density, where=mask != 0, color=colour, alpha=alpha, linewidth=0
        )
    elif mask.any():
        seen = (mask != 0).any(axis=tuple(range(2, mask.ndim)))
        panel.contourf(*axes[:2], seen.T, [0.5, 2], colors=[colour], alpha=alpha)


def draw_density(panel: Any, grid: pd.DataFrame) -> None:
    axes, (density,) = as_arrays(grid, "density")
    names = channels_of(grid)
    if len(axes) == 1:
        panel.plot(axes[0], density, color="black", linewidth=0.8)
    else:
        seen = density.sum(axis=tuple(range(2, density.ndim)))
        levels = seen.max() * np.linspace(0.12, 0.95, 7) ** 2
        panel.contour(*axes[:2], seen.T, levels, colors="black", linewidths=0.3)
    panel.set(xlabel=names[0], ylabel=names[1] if len(axes) > 1 else "Density")


def gate_picture(
    grid: pd.DataFrame,
    events: pd.DataFrame,
    gates: np.ndarray,
    outlines: Mapping[int, np.ndarray],
    picked: int | None,
) -> Figure:
    """`gates` numbers each event's gate from 1. In 2-D, `outlines` holds each gate's polygon."""
    names = channels_of(grid)
    pairs = list(combinations(names, 2)) or [(names[0], names[0])]
    rows = (len(pairs) + 2) // 3
    wide = len(pairs) > 1
    figure, panels = new_figure(
        rows, min(len(pairs), 3), width=9 if wide else 5.5, height=3.4 * rows if wide else 5
    )
    colours = [PALETTE[(number - 1) % 6] for number in range(gates.max(initial=0) + 1)]
    for panel, (x, y) in zip(panels, pairs, strict=True):
        if len(names) > 1:
            points(panel, events[x], events[y], np.array(["#BBBBBB", *colours[1:]])[gates])
            panel.set(xlabel=x, xlim=grid[x].agg(["min", "max"]))
            panel.set(ylabel=y, ylim=grid[y].agg(["min", "max"]))
        if len(names) < 3:
            draw_density(panel, grid)
            draw_mask(panel, grid, "region", "black", 0.3)
        for number in np.unique(gates[gates > 0]):
            own, is_picked = events[gates == number], number == picked
            height = own[y].median() if len(names) > 1 else 0.05 * grid.density.max()
            place = own[x].median(), height
            if len(names) == 1:
                low, high = own[x].agg(["min", "max"])
                panel.axvspan(low, high, color=colours[number], alpha=0.25, linewidth=0)
            if number in outlines:
                width = 2 if is_picked else 1
                panel.fill(*outlines[number].T, fill=False, color=colours[number], linewidth=width)
            box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
            label = f"{number} (picked)" if is_picked else str(number)
            panel.annotate(label, place, ha="center", va="center", bbox=box)
    handles: list[Any] = [Patch(color="black", alpha=0.3, label="Modal region (core)")] * (
        len(names) < 3
    )
    handles.append(Line2D([], [], color=PALETTE[0], label="Gates, extended to their valleys"))
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    return figure


def sizer_map(grids: pd.DataFrame) -> Figure:
    """From 1-D grids, stacked with a `bandwidth` column (Chaudhuri and Marron, 1999)."""
    name = channels_of(grids)[0]
    figure, (family, panel) = new_figure(2, height=5, sharex=True)
    scales = list(grids.groupby("bandwidth"))
    x = np.linspace(scales[0][1][name].min(), scales[0][1][name].max(), 800)
    signs = []
    for _, grid in scales:
        family.plot(grid[name], grid.density, color=GREY, linewidth=0.4)
        signs.append(np.interp(x, grid[name], grid.gradient, 0, 0).round())
    colours = [PALETTE[1], "#E8E8E8", PALETTE[0]]
    heights = np.log10([bandwidth for bandwidth, _ in scales])
    palette = ListedColormap(colours)
    panel.pcolormesh(x, heights, signs, cmap=palette, vmin=-1, vmax=1, rasterized=True)
    family.set(ylabel="Density, at each bandwidth")
    panel.set(xlabel=name, ylabel="log₁₀ bandwidth", xlim=(x[0], x[-1]))
    labels = ["Significantly falling", "Neither", "Significantly rising"]
    handles = [
        Patch(color=colour, label=label) for colour, label in zip(colours, labels, strict=True)
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    return figure


def write_movie(
    path: Path, scales: Sequence[tuple[float, pd.DataFrame]], events: pd.DataFrame, note: str
) -> None:
    """A GIF from small bandwidths to large and back."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    frames = []
    first = scales[0][1]
    for factor, grid in scales:
        figure, (panel,) = new_figure(width=5.5, height=5)
        names = channels_of(grid)
        if len(names) > 1:
            points(panel, events[names[0]], events[names[1]], GREY)
        draw_density(panel, grid)
        if len(names) < 3:
            draw_mask(panel, grid, "gradient", GRADIENT)
        draw_mask(panel, grid, "region", CURVATURE)
        heights = first[names[1]] if len(names) > 1 else first.density * 1.05
        panel.set(xlim=first[names[0]].agg(["min", "max"]), ylim=(heights.min(), heights.max()))
        title = f"Bandwidth × {factor:.2f}. Modal regions (blue): {grid.region.max()}"
        panel.set_title(f"{title}\n{note}")
        (canvas := FigureCanvasAgg(figure)).draw()
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    there_and_back = frames[1:] + frames[-2:0:-1]
    frames[0].save(path, save_all=True, append_images=there_and_back, duration=350, loop=0)
