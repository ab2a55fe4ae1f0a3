"""Pictures of a level set tree (after Klemelä, 2009)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from levelgate.plots.style import PALETTE, plain_log_ticks, shortened

_TRUNK = "#A0A0A0"
_MOST_CHANNELS = 8
_LOWEST = 1e-3  # Of the peak. Below it, the outer cells' volumes would dwarf everything.


def _nested(parent: np.ndarray, order: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The middle of an interval for each node, with its children spaced evenly inside it."""
    taken = np.bincount(parent + 1, widths, len(parent) + 1)
    children = np.bincount(parent + 1, minlength=len(taken))
    gaps = (np.append(taken[0], widths) - taken) / (children + 1)
    cursor, middle = np.zeros(len(taken)), np.zeros(len(parent))
    for node in order[::-1]:
        cursor[node + 1] = cursor[parent[node] + 1] + gaps[parent[node] + 1]
        cursor[parent[node] + 1] = cursor[node + 1] + widths[node]
        middle[node] = cursor[node + 1] + widths[node] / 2
    return middle


def _branches(
    parent: np.ndarray, order: np.ndarray, is_mode: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How many modes lie above each node, and its colour: a mode's own while it is alone."""
    modes, owner = is_mode.astype(float), np.where(is_mode, np.arange(len(parent)), -1)
    for node in order[parent[order] >= 0]:
        above = int(parent[node])
        modes[above] += modes[node]
        owner[above] = max(owner[above], owner[node])
    longest = pd.Series(owner[modes == 1]).value_counts().index[:6]
    colours = dict(zip(longest, PALETTE, strict=False))
    only_mode = np.where(modes == 1, owner, -1)
    return modes, np.array([colours.get(mode, _TRUNK) for mode in only_mode])


def tree_pictures(nodes: pd.DataFrame | Mapping[str, Any]) -> Figure:
    """The tree, the volume plot and barycentre plots, from `LevelSetTree.table()`."""
    nodes = pd.DataFrame(nodes)
    level, volume = nodes.level.to_numpy(), nodes.volume.to_numpy()
    floor = max(_LOWEST * level.max(), level.min()) * (1 if np.ptp(level) else 0.5)
    parent = np.where((nodes.parent >= 0) & (level[nodes.parent] >= floor), nodes.parent, -1)
    order, shown = np.argsort(level, kind="stable")[::-1], level >= floor
    base = np.where(parent >= 0, level[parent], floor)
    modes, colours = _branches(parent, order, nodes.is_mode.to_numpy() & shown)
    centres = nodes.filter(regex="^centre ").iloc[:, :_MOST_CHANNELS]

    rows = (centres.shape[1] + 3) // 4
    figure = Figure(figsize=(8, 3.6 + 1.7 * rows), layout="constrained")
    grid = figure.add_gridspec(1 + rows, 4, height_ratios=[1.7] + [1] * rows)
    tree, volumes = figure.add_subplot(grid[0, :2]), figure.add_subplot(grid[0, 2:])

    def join(panel: Any, x: np.ndarray) -> None:
        foot = np.where(parent >= 0, x[parent], x)
        lines = np.array([[x, level], [x, base], [foot, base]]).transpose(2, 0, 1)
        panel.add_collection(LineCollection(lines[shown], colors=colours[shown], linewidths=0.9))
        tops = shown & nodes.is_mode.to_numpy()
        panel.scatter(x[tops], level[tops], s=9, c=colours[tops], linewidths=0)

    join(tree, _nested(parent, order, modes))
    every, visible = nodes.is_mode.sum(), (shown & nodes.is_mode).sum()
    tree.set(title=f"Tree: {every} modes, {visible} at these levels", xticks=[])
    middle = _nested(parent, order, volume * shown)
    left, right = middle - volume / 2, middle + volume / 2
    bars = np.array([[left, base], [right, base], [right, level], [left, level]]).transpose(2, 0, 1)
    style = {"facecolors": colours[shown], "linewidths": 0, "rasterized": True}
    volumes.add_collection(PolyCollection(bars[shown], **style))
    volumes.autoscale_view()
    volumes.set(title="Volume plot", xlabel="Volume")
    panels = [tree, volumes]
    for at, name in enumerate(centres):
        panels.append(figure.add_subplot(grid[1 + at // 4, at % 4]))
        join(panels[-1], centres[name].to_numpy())
        panels[-1].set_xlabel(f"Barycentre: {shortened(name.removeprefix('centre '), 18)}")
        panels[-1].locator_params(axis="x", nbins=3)
        panels[-1].ticklabel_format(axis="x", scilimits=(-3, 4))
    for panel in panels:
        panel.set(yscale="log", ylim=(floor, 1.3 * level.max()), ylabel="Level")
        plain_log_ticks(panel.yaxis)
    return figure
