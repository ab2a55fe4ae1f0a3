"""Faults planted in real files, beside PeacoQC."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.common import SHARED, timed
from levelgate.io.sample import Sample
from levelgate.io.source import Source
from levelgate.preprocess.acquisition import Course
from levelgate.preprocess.calibrate import calibrate
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.clock import Clock
from levelgate.settings.preparation import Preparation

# Files with times in which a plot against time shows no fault.
FILES = [
    *(f"aml/fcs/{8 * subject + 4:04}.FCS" for subject in range(6)),
    "fcs/fcsparser__facs_diva_test.fcs",
    "fcs/fcsparser__Cytek_xP5.fcs",
    "fcs/fcsparser__EY_2013_07_19_PBS_FCS_3.1_Custom_Add_*",
    "fcs/flowio__G11.fcs",
    "fcs/flowio__data1.fcs",
    "fcs/cytoflow__Beckman_Coulter_Gallios.LMD",
    "fcs/flowkit__test_comp_example.fcs",
    "studies/itn/sample01.csv",
]
KINDS, PARTS = ["clog", "burst", "dark", "step", "ramp"], [0.02, 0.05, 0.1, 0.2]


@dataclass
class Measured:
    calibration: Calibration
    sample: Sample
    is_faulty: np.ndarray

    @property
    def columns(self) -> list[int]:
        return self.calibration.plan(self.sample.header).columns

    def with_fault(self, kind: str, part: float, rng: np.random.Generator) -> Measured:
        """A clog slows and dims, and a burst is fast and half debris. Others hit one channel."""
        values, clock, columns = self.sample.values.copy(), Clock.of(self.sample), self.columns
        n, size = len(values), int(part * len(values))
        start = rng.choice([0, n - size, *rng.integers(n - size, size=2)])
        rows, channel = np.arange(start, start + size), rng.choice(columns)
        if kind == "clog":
            values[np.ix_(rows, columns)] *= rng.uniform(0.3, 0.8, (size, 1))
        elif kind == "burst":
            values[np.ix_(rows, columns)] *= rng.choice([0.1, 1], (size, 1))
        elif kind == "dark":
            values[rows, channel] *= 0.02
        elif kind == "step":
            values[rows, channel] *= rng.choice([0.5, 2])
        else:
            course = np.linspace(1, 0, size) if start == 0 else np.linspace(0, 1, size)
            values[rows, channel] *= rng.choice([0.25, 4]) ** course
        if clock:
            intervals = np.diff(clock.times, prepend=0)
            intervals[rows] *= {"clog": 4, "burst": 0.2}.get(kind, 1)
            values[:, clock.column] = intervals.cumsum()
        is_faulty = np.isin(np.arange(n), rows)
        return replace(self, sample=Sample(self.sample.header, values), is_faulty=is_faulty)

    def ours(self) -> np.ndarray:
        return Course.of(self.sample, self.columns).is_removed(len(self.is_faulty))

    def for_peacoqc(self) -> dict[str, object]:
        """Compensated and transformed, as it asks, and with its defaults."""
        import polars

        events = self.calibration.gated(self.sample).events.astype(np.float32)
        names = [channel.name for channel in self.calibration.channels]
        ranges = dict(zip(names, zip(events.min(0), events.max(0), strict=True), strict=True))
        return {"df": polars.DataFrame(events, names), "channels": names, "channel_ranges": ranges}

    def peacoqc(self) -> np.ndarray:
        from peacoqc import run_qc

        return ~np.array(run_qc(**self.for_peacoqc()).good_cells)


def real_files() -> Iterator[Measured]:
    for pattern in FILES:
        source = Source(str(next((SHARED / "data").glob(pattern))))
        calibration = calibrate(Preparation(clean_acquisition=False), "1", [source])
        sample = calibration.read(source)
        yield Measured(calibration, sample, np.zeros(len(sample.values), bool))


def removed(tool: str, draws: int = 2) -> pd.DataFrame:
    """For each file and fault, the shares of the faulty and of the sound events that go."""
    rows, rng = [], np.random.default_rng(0)
    for at, clean in enumerate(real_files()):
        rows.append((at, "none", 0, np.nan, getattr(clean, tool)().mean()))
        for kind, part, _ in product(KINDS, PARTS, range(draws)):
            planted = clean.with_fault(kind, part, rng)
            goes, is_faulty = getattr(planted, tool)(), planted.is_faulty
            rows.append((at, kind, part, goes[is_faulty].mean(), goes[~is_faulty].mean()))
    return pd.DataFrame(rows, columns=["file", "kind", "part", "faulty", "sound"])


def accuracy() -> None:
    """The mean shares of the faulty and of the sound events that are removed."""
    for tool in "ours", "peacoqc":
        table = removed(tool)
        print(tool, table[["faulty", "sound"]].mean().round(4).to_dict())
        for key in "kind", "part":
            print(table.groupby(key, sort=False)[["faulty", "sound"]].mean().round(4).T)


def speed() -> None:
    """CPU seconds from events in memory. PeacoQC's compensation and transform are not counted."""
    from peacoqc import run_qc

    rng, files = np.random.default_rng(0), list(real_files())
    for clean, n in (files[9], 5785), (files[0], 30_000), (files[6], 83_411), (files[8], 1_000_000):
        values = clean.sample.values[rng.integers(len(clean.is_faulty), size=n)]
        values[:, Clock.of(clean.sample).column] = rng.exponential(size=n).cumsum()
        drawn = replace(clean, sample=Sample(clean.sample.header, values))
        planted = drawn.with_fault("clog", 0.05, rng)
        given, columns = planted.for_peacoqc(), planted.columns
        ours = timed(lambda: Course.of(planted.sample, columns))[0]  # noqa: B023
        theirs = timed(lambda: run_qc(**given))[0]  # noqa: B023
        print(f"| {n:,} × {len(columns)} | {ours:.2g} | {theirs:.2g} | {theirs / ours:.1f}× |")


BENCHMARKS = [accuracy, speed]
