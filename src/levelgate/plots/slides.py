"""The pictures of the slides on feature significance."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from levelgate.plots.significance import (
    CURVATURE,
    GATE,
    GRADIENT,
    as_arrays,
    channels_of,
    draw_density,
    draw_mask,
)
from levelgate.plots.style import GREY, PALETTE, new_figure, points

_TITLES = ["Events", "Kernel estimate", "Significant gradient", "Significant curvature"]

EXAMPLES = {
    "mixture": "Modal regions of ⅔ N((0, 0), ¼ I) + ⅓ N((3, 3), ¼ I)",
    "t8_2d": "Significant features of a t distribution with 8 degrees of freedom, in 2-D",
    "t8_3d": "Significant features of a t distribution with 8 degrees of freedom, in 3-D",
}


def features(grid: pd.DataFrame, events: pd.DataFrame) -> Figure:
    if len(channels_of(grid)) == 3:
        return _in_space(grid, events)
    figure, panels = new_figure(2, 2, width=6.2, height=6.2, sharex=True, sharey=True)
    points(panels[0], events.iloc[:, 0], events.iloc[:, 1], GREY)
    panels[0].set(xlabel=events.columns[0], ylabel=events.columns[1])
    for panel in panels[1:]:
        draw_density(panel, grid)
    draw_mask(panels[2], grid, "gradient", GRADIENT, 1)
    draw_mask(panels[3], grid, "region", CURVATURE, 0.8)
    for panel, title in zip(panels, _TITLES, strict=True):
        panel.set(title=title, aspect="equal")
    return figure


def _in_space(grid: pd.DataFrame, events: pd.DataFrame) -> Figure:
    figure, panels = new_figure(2, 2, width=6.8, height=6.6, subplot_kw={"projection": "3d"})
    axes, (density, gradient, region) = as_arrays(grid, "density", "gradient", "region")
    low, high = np.transpose([axis[[0, -1]] for axis in axes])
    shown = events[((events >= low) & (events <= high)).all(axis=1)]
    panels[0].scatter(*shown.to_numpy().T, s=0.6, c=GREY, linewidths=0, rasterized=True)
    for share, alpha in (0.6, 0.8), (0.2, 0.2), (0.05, 0.08):
        _surface(panels[1], axes, density, share * density.max(), PALETTE[1], alpha)
    _surface(panels[2], axes, gradient, 0.5, GRADIENT, 0.35)
    _surface(panels[3], axes, region > 0, 0.5, CURVATURE, 0.9)
    for panel, title in zip(panels, _TITLES, strict=True):
        for letter, name, ends in zip(
            "xyz", events.columns, zip(low, high, strict=True), strict=True
        ):
            panel.set(**{f"{letter}label": name, f"{letter}lim": ends})
        panel.set_title(title)
        panel.set_box_aspect((1, 1, 1), zoom=0.85)
    return figure


def _surface(
    panel: Any, axes: list[np.ndarray], values: np.ndarray, level: float, colour: str, alpha: float
) -> None:
    from skimage.measure import marching_cubes

    if values.max() > level:
        vertices, faces = marching_cubes(np.pad(values.astype(float), 1), level)[:2]
        origin, steps = [axis[0] for axis in axes], [axis[1] - axis[0] for axis in axes]
        vertices = (vertices - 1) * steps + origin
        panel.plot_trisurf(
            *vertices.T, triangles=faces, color=colour, alpha=alpha, linewidth=0, rasterized=True
        )


def automatic_gate(grid: pd.DataFrame, events: pd.DataFrame) -> Figure:
    figure, (regions, gated) = new_figure(1, 2, height=3.9, sharex=True, sharey=True)
    x, y = channels_of(grid)
    points(regions, events[x], events[y], GREY)
    draw_density(regions, grid)
    draw_mask(regions, grid, "region", CURVATURE)
    regions.set_title("Significant curvature")
    points(gated, events[x], events[y], np.where(events.inside, GATE, "#BBBBBB"))
    axes, (gate,) = as_arrays(grid, "gate")
    if gate.any():
        gated.contour(*axes, gate.T, [0.5], colors="black", linewidths=0.8)
    title = f"{events.rule[0]}: {events.inside.mean():.1%} of {len(events):,} events"
    gated.set(xlabel=x, title=title)
    return figure
