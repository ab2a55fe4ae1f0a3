"""Cohorts of any size, as a mass cytometer would write them, made from real wide samples.

An event takes each marker from another of the nearest neighbours of one real cell, with a little
noise. So no two are alike, and the populations keep their shapes. Subjects differ in the shares of
the hand-gated populations, and the cases have twice as much of one.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from benchmarks.common import SHARED, WORK
from levelgate.io.channels import Channel
from levelgate.io.fcs_writer import write_fcs

_NEIGHBOURS = 20
_BRIGHTEST = 5.0  # On the arcsinh scale.
_METALS = "La Pr Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu".split()  # noqa: SIM905


@dataclass(frozen=True)
class Size:
    files: int
    events: int
    channels: int

    def __str__(self) -> str:
        return f"{self.files} × {self.events:,} × {self.channels}"

    @property
    def name(self) -> str:
        return f"wide_{self.files}_{self.events}_{self.channels}"


class Source:
    """Human marrow in up to 32 markers, or else mouse marrow, on the arcsinh scale.

    Past its 39 markers, further ones are the first again, each from other neighbours.
    """

    def __init__(self, channels: int) -> None:
        name = "levine32_01" if channels <= 32 else "samusik_01"
        stored = np.load(SHARED / f"data/gated_wide/{name}.npz")
        rounds, columns = np.divmod(np.arange(channels), len(stored["channels"]))
        cells, self.labels = stored["X"][:, columns], stored["labels"]
        names = zip(stored["channels"][columns].tolist(), rounds, strict=True)
        self.markers = [name + "x" * again for name, again in names]
        if channels <= 32:  # It comes in standard units.
            low, high = np.quantile(cells, [0.02, 0.9999], axis=0)
            cells = _BRIGHTEST * (cells - low) / (high - low)
        self.cells = cells.astype(np.float32)
        self.near = NearestNeighbors(n_neighbors=_NEIGHBOURS).fit(cells).kneighbors(cells)[1]

    def events(self, n: int, is_case: bool, rng: np.random.Generator) -> np.ndarray:
        sizes, d = np.bincount(self.labels), len(self.markers)
        weights = rng.lognormal(0, 0.25, len(sizes))
        weights[np.argsort(sizes)[-4]] *= 1 + is_case
        chances = weights[self.labels] / weights[self.labels].sum()
        cells = rng.choice(len(chances), n, p=chances)
        donors = self.near[cells[:, None], rng.integers(_NEIGHBOURS, size=(n, d), dtype=np.uint8)]
        values = self.cells[donors, np.arange(d)]
        return values + 0.03 * rng.standard_normal((n, d), np.float32)


def sheet_of(size: Size) -> Path:
    """The files are written once, and kept."""
    folder = WORK / size.name
    if (sheet := folder / "sheet.csv").exists():
        return sheet
    folder.mkdir(parents=True, exist_ok=True)
    source, rows = Source(size.channels), []
    names = [f"{_METALS[at // 3 % len(_METALS)]}{139 + at}Di" for at in range(size.channels)]
    channels = [Channel("Time"), *map(Channel, names, source.markers, strict=True)]
    for number in range(size.files):
        rng, is_case = np.random.default_rng(number), number % 2 == 1
        counts = 5 * np.sinh(source.events(size.events, is_case, rng))
        times = rng.exponential(2.5, size.events).cumsum().astype(np.float32)
        write_fcs(folder / f"{number}.fcs", np.column_stack([times, counts]), channels, None)
        rows.append((f"{number}.fcs", f"s{number}", "case" if is_case else "healthy"))
    pd.DataFrame(rows, columns=["file", "subject", "condition"]).to_csv(sheet, index=False)
    return sheet


def settings_of(size: Size) -> dict[str, Any]:
    return {"name": size.name, "samples": str(sheet_of(size)), "positive": "case"}
