"""Each finding: its gate on the events of each side of the outcome, and the subjects' shares."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from levelgate.cohort.design import StudyDesign
from levelgate.cohort.shuffling import LEVEL
from levelgate.findings.found import Limits, Step
from levelgate.findings.table import Listed
from levelgate.plots.outcomes import add_batch_key, draw_subjects
from levelgate.plots.style import shortened, tick_text

# In inches. A fixed layout is several times quicker to draw than a fitted one.
_WIDTH, _ROW, _TOP, _BOTTOM, _SIDE = 10.0, 2.75, 0.55, 0.45, 1.5
_STEPS, _BETWEEN, _SHARES = (0.65, 4.45), 0.08, 8.3  # Left edges, and the gap within a step.
_UNDER_A_ROW = 0.62
_INSIDE, _OUTSIDE = "#A0207A", "#505050"  # Neither is the colour of a group.
_PIXELS = 110  # Along a plot. Events are drawn as one image, which is far quicker than dots.
_FEW = 150  # Up to so many events in a gate are dots as well, so that they stand out.


def findings_figure(found: Sequence[Listed], design: StudyDesign, n_tubes: int) -> Figure:
    """A row for each finding."""
    height = _TOP + _ROW * max(len(found), 0.3) + _BOTTOM
    figure = Figure(figsize=(_WIDTH, height))
    if not found:
        figure.text(0.5, 0.4, "No gate could be compared under this design.", ha="center")
        return figure

    def panel(left: float, bottom: float) -> Any:
        axes = figure.add_axes((left / _WIDTH, bottom / height, _SIDE / _WIDTH, _SIDE / height))
        axes.tick_params(labelsize=6)
        return axes

    for number, one in enumerate(found, 1):
        bottom = height - _TOP - number * _ROW + _UNDER_A_ROW
        place = _STEPS[0] / _WIDTH, (bottom + _SIDE + 0.22) / height
        figure.text(*place, _heading(number, one, n_tubes), fontsize=7.5, va="bottom")
        steps = one.finding.steps
        for at, (left, step) in enumerate(zip(_STEPS, steps, strict=False)):
            sides = [panel(left + side * (_SIDE + _BETWEEN), bottom) for side in range(2)]
            where = ", in that box" if at else ""
            _draw_step(sides, step, [f"{shortened(name, 20)}{where}" for name in one.search.sides])
        shares = pd.Series(100 * one.finding.shares, one.search.files)
        whole = "its population" if one.finding.population else "events"
        subjects = panel(_SHARES if len(steps) > 1 else _STEPS[1], bottom)
        label = f"Share of {whole} (%)"
        draw_subjects(subjects, shares, label, design, is_share=True, as_curves=False)
        for text in subjects.xaxis.label, subjects.yaxis.label:
            text.set_fontsize(7)
    add_batch_key(figure, design, "upper right")
    return figure


def _heading(number: int, one: Listed, n_tubes: int) -> str:
    search, finding = one.search, one.finding
    tube = f"Tube {search.tube}: " if n_tubes > 1 else ""
    drawn = f" (the population is drawn as {finding.population_gate})" if finding.population else ""
    verdict = "" if one.p_value <= LEVEL else ", not significant"
    approximate = "" if search.is_exact else " (approximate)"
    effects = finding.effects["effect_size"], one.held_out_effect_size
    lines = [
        f"{number}. {tube}{finding.name}{drawn}",
        f"{shortened(search.contrast, 50)}: adj. p = {one.p_value:.2g}{approximate}{verdict}; "
        f"effect size {effects[0]:.2f}, held out {effects[1]:.2f}; "
        f"chosen again in {one.chosen_again:.0%} of splits",
    ]
    return "\n".join(textwrap.shorten(line, 160, placeholder="…") for line in lines)


def _draw_step(panels: Sequence[Any], step: Step, titles: Sequence[str]) -> None:
    ends = np.array([limits.transformed for limits in step.axes], float)
    reach = _reach(np.concatenate(step.events), ends)
    corners = np.clip(ends, reach[:, :1], reach[:, 1:])
    inside = [((own >= ends[:, 0]) & (own < ends[:, 1])).all(axis=1) for own in step.events]
    for panel, events, is_inside, title in zip(panels, step.events, inside, titles, strict=True):
        image = _ink(events[~is_inside], reach, _OUTSIDE) * _ink(events[is_inside], reach, _INSIDE)
        panel.imshow(
            image, extent=reach.ravel(), origin="lower", aspect="auto", interpolation="none"
        )
        if max(map(np.sum, inside)) <= _FEW:
            panel.scatter(*events[is_inside].T, s=4, color=_INSIDE, linewidths=0)
        box = Rectangle(corners[:, 0], *np.ptp(corners, axis=1), fill=False, linewidth=0.8)
        panel.add_patch(box).set(zorder=3, clip_on=False)
        panel.set_title(title, fontsize=7, pad=3)
        _label(panel.xaxis, step.axes[0], reach[0], 0.2)
        panel.set(xlim=reach[0], ylim=reach[1])
    _label(panels[0].yaxis, step.axes[1], reach[1], 0.1)
    panels[1].set_yticks([])


def _ink(events: np.ndarray, reach: np.ndarray, colour: str) -> np.ndarray:
    """An image of events on white."""
    counts = np.histogramdd(events, _PIXELS, reach.tolist())[0].T
    depth = 1 - 0.4 ** np.sqrt(counts)
    return 1 - depth[..., None] * (1 - np.array(to_rgb(colour)))


def _reach(events: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(axes, 2): nearly all events, and every side of the gate."""
    reach = []
    for values, own in zip(events.T, ends, strict=True):
        shown = own[np.isfinite(own)]
        if len(values):
            shown = np.append(shown, np.quantile(values, [0.001, 0.999]))
        low, high = (shown.min(), shown.max()) if len(shown) else (0, 0)
        margin = 0.06 * (high - low or 1)
        reach.append([low - margin, high + margin])
    return np.array(reach)


def _label(axis: Any, limits: Limits, reach: np.ndarray, room: float) -> None:
    """Ticks read as the gate does, before the transform: at its sides, then where there is room."""
    rounds = [0, *10.0 ** np.arange(7, -1, -1)]
    if limits.transform.kind == "none":
        rounds = np.round(MaxNLocator(4).tick_values(*reach), 9).tolist()
    values = np.append(limits.linear[np.isfinite(limits.linear)], rounds)
    ticks: dict[float, str] = {}
    for value, place in zip(values, limits.transform(values), strict=True):
        is_free = all(abs(place - other) > room * np.ptp(reach) for other in ticks)
        if is_free and reach[0] <= place <= reach[1]:
            ticks[place] = tick_text(value)
    axis.set_ticks(list(ticks), list(ticks.values()))
    axis.set_label_text(shortened(limits.word, 24), fontsize=7)
