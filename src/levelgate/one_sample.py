"""What `levelgate gate` and `levelgate explore` do with a single file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from levelgate.arrays import thinned
from levelgate.density.bandwidth import MAX_DIMENSIONS
from levelgate.errors import InputError, Problems
from levelgate.gates.automatic import AutomaticGates
from levelgate.gates.shapes import Polygon
from levelgate.io.channels import find_channel
from levelgate.io.fcs_writer import write_labelled
from levelgate.io.gatingml import write_gatingml
from levelgate.io.outputs import replacing
from levelgate.io.read import read_header
from levelgate.io.source import Source
from levelgate.io.tsv import write_table
from levelgate.preprocess.calibrate import calibrate
from levelgate.settings.load import validated
from levelgate.settings.preparation import Preparation
from levelgate.significance.scale_space import FACTORS, grid_table, scale_space

_DRAWN = 30_000


@dataclass
class SampleRegions:
    path: Path
    channels: Sequence[str]
    options: dict[str, Any]  # As in the workflow's settings.
    bandwidth: Sequence[float] | None
    alpha: float

    def __post_init__(self) -> None:
        source, problems = Source(str(self.path)), Problems()
        if len(self.channels) > MAX_DIMENSIONS:
            raise InputError(
                f"{len(self.channels)} channels were given; choose 1 to {MAX_DIMENSIONS}."
            )
        given = {"channels": self.channels, "clean_acquisition": False, **self.options}
        settings = validated(Preparation, given, problems)
        problems.refuse()
        header = read_header(source, settings.dataset)
        if header.is_empty:
            raise InputError(f"{source}: has no events. Choose another file.")
        for name in self.channels:
            find_channel(header.channels, name, source)
        self.calibration = calibrate(settings, "1", [source])
        self.sample = self.calibration.read(source)
        linear, self.rows, *_ = self.calibration.compensated(self.sample)
        self.events = pd.DataFrame(
            self.calibration.transformed(linear), columns=self.calibration.labels
        )
        if constant := [name for name, values in self.events.items() if values.nunique() < 2]:
            raise InputError(
                f"{source}: '{constant[0]}' is constant, so it has no density. Leave it out."
            )
        self.axis_names = [
            f"{label} ({'linear' if scale.kind == 'none' else scale.kind})"
            for label, scale in zip(self.events.columns, self.calibration.transforms, strict=True)
        ]

    @cached_property
    def gates(self) -> AutomaticGates:
        return AutomaticGates(self.events.to_numpy(), self.bandwidth, self.alpha)

    def shown(self, most: int) -> pd.DataFrame:
        """Events to draw, under the names of the axes."""
        rows = thinned(np.arange(len(self.events)), most, np.random.default_rng(0))
        return self.events.iloc[rows].set_axis(self.axis_names, axis=1)

    def scales(self) -> Any:
        factors = FACTORS if len(self.channels) < 3 else FACTORS[2:-2:2]
        return scale_space(self.gates.smoothed, self.gates.found.bandwidth, factors, self.alpha)

    def write_gates(
        self, folder: Path, pick: str | None, at: Sequence[float] | None
    ) -> pd.DataFrame:
        """Write the table, picture, Gating-ML and FCS of every region, or of the one picked."""
        from levelgate.plots.significance import gate_picture
        from levelgate.plots.style import save_figure

        gates, X = self.gates, self.events.to_numpy()
        picked = self._picked(pick, at)
        extents = [gates.extent(region) for region in range(gates.n)]
        cores = [gates.core(region) for region in range(gates.n)]
        numbers = np.zeros((2, len(X)), int)  # Of each event's gate, and of its core.
        rows = []
        for number, region in enumerate(gates.regions, 1):
            inside, in_core = extents[number - 1].contains(X), cores[number - 1].contains(X)
            numbers[0, inside], numbers[1, in_core] = number, number
            counts = inside.sum(), inside.mean(), len(X), in_core.sum()
            levels = *region.peak, *self.events[inside].median()
            rows.append([number, number == picked, *counts, region.p_value, *levels])
        columns = ["region", "picked", "events", "share", "of_events", "core_events", "p_value"]
        columns += [f"{what} {name}" for what in ("peak", "median") for name in self.events]
        table = pd.DataFrame(rows, columns=columns)

        kept = [picked] if picked else range(1, gates.n + 1)
        shapes = {f"region{number}": extents[number - 1].shape() for number in kept}
        shapes |= {f"region{number}_core": cores[number - 1].shape() for number in kept}
        axes = [channel.name for channel in self.calibration.chosen]
        shapes = {
            name: replace(shape, channels=axes, transforms=self.calibration.transforms)
            for name, shape in shapes.items()
        }
        channels = np.zeros((2, len(self.sample.values)))
        channels[:, self.rows] = numbers * np.isin(numbers, kept)
        shown = self.shown(_DRAWN)
        outlines = {n: one.vertices for n, one in enumerate(extents, 1) if isinstance(one, Polygon)}
        grid = grid_table(gates.found, self.axis_names, region=gates.core_map)
        figure = gate_picture(grid, shown, numbers[0, shown.index], outlines, picked)
        plan = self.calibration.plan(self.sample.header)
        names = ["regions.tsv", "gates.xml", "gated.fcs", "gates.png", "gates.pdf"]
        with replacing([folder / name for name in names], [self.path]) as drafts:
            tsv, xml, fcs, *pictures = drafts
            write_table(table, tsv)
            write_gatingml(xml, shapes, plan.matrix)
            added = {"gate": channels[0], "core": channels[1]}
            write_labelled(fcs, self.sample, added, plan.matrix)
            save_figure(figure, pictures, f"Significant modal regions: {gates.n}", self.path.name)
        return table

    def _picked(self, pick: str | None, at: Sequence[float] | None) -> int | None:
        if pick and at:
            raise InputError("Both --pick and --at were given. Choose the region by one of them.")
        if at and len(at) != len(self.channels):
            raise InputError(
                f"--at has {len(at)} values; give one for each of {len(self.channels)} channels."
            )
        if pick:
            return self.gates.by_rule(pick, self.calibration.chosen) + 1
        return self.gates.by_point(at) + 1 if at else None

    def write_scale_space(self, folder: Path) -> None:
        from levelgate.plots.scale_space import write_scale_space

        pictures = ["scale_space.gif"]
        if len(self.channels) == 1:
            pictures.append("sizer.png")
        paths = [folder / name for name in ("persistence.tsv", *pictures)]
        with replacing(paths, [self.path]) as (table, *drafts):
            write_scale_space(self.scales(), self.shown(_DRAWN), table, drafts, self.path.name)

    def write_explorer(self, page: Path) -> None:
        from levelgate.report.explorer import write_explorer

        scales = (
            (factor, np.sqrt(np.diag(found.bandwidth)), grid_table(found, self.axis_names))
            for factor, found in self.scales()
        )
        with replacing([page], [self.path]) as (draft,):
            most = _DRAWN if len(self.channels) == 4 else 6000
            title = f"Significant features of {self.path.name}"
            write_explorer(draft, title, self.shown(most), scales)
