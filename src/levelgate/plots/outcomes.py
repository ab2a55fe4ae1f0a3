"""Each subject's value of the features that differ most, against the outcome."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from natsort import natsorted

from levelgate.cohort.design import Column, StudyDesign
from levelgate.cohort.shuffling import LEVEL
from levelgate.inference.multiplicity import ALL_GROUPS
from levelgate.plots.populations import marked
from levelgate.plots.style import GREY, PALETTE, grid_of_panels, jitter, shortened

PLACE = ["tube", "population", "file"]  # Of a value in the table of populations.
_COLOURS = [PALETTE[at] for at in (0, 4, 2, 1, 3, 5)]
_SHAPES = "o^sDvP"
_PANELS = 8
_DOTS = {"s": 11, "linewidths": 0, "alpha": 0.75, "zorder": 2, "clip_on": False}


def shares_figure(tests: pd.DataFrame, populations: pd.DataFrame, design: StudyDesign) -> Figure:
    shown = clearest(tests, np.log(tests.fold_change), ["tube", "population"])
    figure, panels = _panels(shown, design)
    for panel, test in zip(panels, shown.itertuples(), strict=True):
        own = _rows_of(populations[populations.of_events > 0], test)
        draw_subjects(panel, 100 * own.share, "Share of events (%)", design, is_share=True)
        effect = f"{test.fold_change:.3g}-fold"
        if pd.notna(hazard := getattr(test, "hazard_ratio", None)):
            effect = f"HR {hazard:.3g}"
        _title(panel, test, marked(test), effect, tests)
    return figure


def shown_levels(tests: pd.DataFrame, markers: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The tests of state to draw, each with the `column` that holds its levels."""
    feature = ["tube", "population", "marker"]
    return clearest(tests, tests.difference, feature).merge(
        pd.concat(markers)[[*feature, "column"]]
    )


def levels_figure(
    shown: pd.DataFrame, tests: pd.DataFrame, populations: pd.DataFrame, design: StudyDesign
) -> Figure:
    figure, panels = _panels(shown, design)
    for panel, test in zip(panels, shown.itertuples(), strict=True):
        label = f"Mean {shortened(test.marker, 18)}, transformed"
        draw_subjects(
            panel, _rows_of(populations, test)[test.column], label, design, is_share=False
        )
        name = f"{test.marker}{' †' if test.defines_population else ''} in {marked(test)}"
        _title(panel, test, name, f"{test.difference:+.3g}", tests)
    return figure


def clearest(tests: pd.DataFrame, change: pd.Series, feature: list[str]) -> pd.DataFrame:
    """Each feature once. Significant rises and falls get equal room, so neither hides the other."""
    own = tests[tests.contrast != ALL_GROUPS].drop_duplicates(feature)
    found = own[own.p_adjusted <= LEVEL]
    first = found.groupby(change[found.index] > 0).head(_PANELS // 2).index
    chosen = first.append(own.index.drop(first))[:_PANELS]
    return own[own.index.isin(chosen)]


def _panels(shown: pd.DataFrame, design: StudyDesign) -> tuple[Figure, Any]:
    width = 2.2 + 0.2 * min(max(len(design.groups) - 3, 0), 8)
    figure, panels = grid_of_panels(len(shown), 4, width=width, height=2.9)
    add_batch_key(figure, design)
    return figure, panels


def add_batch_key(figure: Figure, design: StudyDesign, place: Any = "outside lower center") -> None:
    if batches := _batches(design):
        keys = [
            Line2D(
                [], [], color=GREY, linestyle="", marker=shape, label=shortened(name, 16) or "none"
            )
            for name, shape in _shapes(batches).items()
        ]
        figure.legend(handles=keys, title=batches.name, loc=place, ncols=len(keys))


def _batches(design: StudyDesign) -> Column | None:
    """The first covariate whose few categories the dots' shapes can show."""
    few = (one for one in design.covariates if len(set(one.values.values())) <= len(_SHAPES))
    return next((one for one in few if not one.is_numeric and not design.events), None)


def _shapes(batches: Column | None) -> dict[str, str]:
    names = natsorted(set(map(str, batches.values.values()))) if batches else [""]
    return dict(zip(names, _SHAPES, strict=False))


def _rows_of(populations: pd.DataFrame, test: Any) -> pd.DataFrame:
    is_own = (populations.tube == test.tube) & (populations.population == test.population)
    return populations[is_own].set_index("file")


def _title(panel: Any, test: Any, name: str, effect: str, tests: pd.DataFrame) -> None:
    tube = f"Tube {test.tube}: " if tests.tube.nunique() > 1 else ""
    lines = textwrap.wrap(tube + name, 28, max_lines=3, break_on_hyphens=False)
    lines += textwrap.wrap(test.contrast, 28, max_lines=2)
    lines.append(
        "not tested" if np.isnan(test.p_value) else f"{effect}, adj. p = {test.p_adjusted:.2g}"
    )
    panel.set_title("\n".join(lines), fontsize=7)


def draw_subjects(
    panel: Any,
    by_file: pd.Series,
    label: str,
    design: StudyDesign,
    is_share: bool,
    as_curves: bool = True,
) -> None:
    """A dot for each subject. For a time: survival curves, or dots that are open if censored."""
    files = by_file.index.to_series()
    samples = pd.DataFrame({"y": by_file, "x": design.outcome.of(files)})
    samples["subject"] = files.map(design.subjects)
    samples["event"] = design.events.of(files) if design.events else 0
    samples["shape"] = batches.of(files) if (batches := _batches(design)) else ""
    ways = {"y": "mean", "event": "max", "shape": "first"}
    dots = samples.dropna().groupby(["subject", "x"], as_index=False).agg(ways).assign(group=0)
    if design.events and as_curves:
        _survival(panel, dots, design.outcome.name)
        return
    if design.groups:
        dots["group"] = dots.x.map(design.groups.index).astype(int)
        dots["x"] = dots.group + 0.7 * jitter(len(dots))[pd.factorize(dots.subject)[0]]
        _name_groups(panel, design.groups)
    else:
        panel.set_xlabel(shortened(design.outcome.name, 24))
    values = dots.y
    if design.events:
        censored, dots = dots[dots.event == 0], dots[dots.event != 0]
        panel.scatter(censored.x, censored.y, s=9, c="none", edgecolors=GREY, linewidths=0.6)
    for name, shape in _shapes(batches).items():
        own = dots[dots["shape"] == name]
        colours = [_COLOURS[group % len(_COLOURS)] for group in own.group]
        panel.scatter(own.x, own.y, c=colours, marker=shape, **_DOTS)
    for _, own in dots[dots.subject.duplicated(keep=False)].sort_values("x").groupby("subject"):
        panel.plot(own.x, own.y, color=GREY, linewidth=0.4, zorder=1)
    panel.set_ylabel(label)
    if is_share:
        _share_axis(panel, values)


def _name_groups(panel: Any, groups: list[str]) -> None:
    names = [shortened(group, 14) for group in groups]
    is_crowded = len(names) * max(map(len, names)) > 20
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    panel.set_xticks(range(len(names)), names, **slant)
    panel.set_xlim(-0.6, len(names) - 0.4)


def _share_axis(panel: Any, shares: pd.Series) -> None:
    """Logarithmic where a few large shares would flatten the rest."""
    if shares.max() > max(10 * shares.median(), 1):
        panel.set_yscale("symlog", linthresh=0.1, linscale=0.4)
        panel.set_yticks([0, 0.1, 1, 10, 100], ["0", "0.1", "1", "10", "100"])
        panel.set_ylim(0, 1.5 * shares.max())
    else:
        panel.set_ylim(bottom=0)


def _survival(panel: Any, subjects: pd.DataFrame, time: str) -> None:
    """Kaplan and Meier's curves for the subjects up to the median, and above it."""
    from scipy.stats import CensoredData, ecdf

    is_high = subjects.y > subjects.y.median()
    halves = {"low": subjects[~is_high], "high": subjects[is_high]}
    for (name, own), colour in zip(halves.items(), _COLOURS, strict=False):
        if len(own):
            curve = ecdf(CensoredData.right_censored(own.x, own.event == 0)).sf
            steps = np.r_[0, curve.quantiles], np.r_[1, curve.probabilities]
            panel.step(
                *steps, where="post", color=colour, linewidth=1, label=f"{name} ({len(own)})"
            )
            censored = own.x[own.event == 0].to_numpy()
            panel.plot(censored, curve.evaluate(censored), "|", color=colour, markersize=4)
            panel.legend(fontsize=7, loc="lower left")
    panel.set(xlabel=shortened(time, 24), ylabel="Share without the event", ylim=(0, 1.03))
