"""Each job's peak memory beside what it declares, at ten times the AML study's size on one axis.

The other axes are cut down, and the SVM's grid has one point, to save time.
"""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import ROOT, WORK, forget, workflow
from levelgate.io.channels import Channel
from levelgate.io.fcs_writer import write_fcs
from levelgate.pipeline.resources import snakemake_megabytes
from levelgate.settings.workflow import Simulation
from levelgate.simulate.cytometer import TOP
from levelgate.simulate.design import Subject
from levelgate.simulate.files import measure, read_panels

PANELS = read_panels(ROOT / "resources/aml_panels.tsv")
SETTINGS = {
    "positive": "aml",
    "methods": ["kmeans", "lstc", "levelset", "forest", "moments"],
    "repeats": 2,
    "svm": {"folds": 2, "costs": [1], "gammas": [1]},
    "export": {"fcs": True, "gatingml": True},
    "thesis": {"cluster_counts": [30], "neighbourhoods": [200]},
}
EVERY_RULE = ["all", "plot_kept", "plot_sweep", "plot_tree"]


@dataclass
class Size:
    subjects: int
    events: int
    channels: int = 7
    tubes: int = 1


def _write_cohort(folder: Path, size: Size) -> Path:
    """A wide file is several simulated ones side by side. Returns the sheet."""
    folder.mkdir(parents=True, exist_ok=True)
    simulation, rows = Simulation(events=size.events), []
    for number, tube in product(range(size.subjects), range(size.tubes)):
        subject, parts = Subject(number, 0.4 * (number % 2), 0), []
        for seed in range(tube, tube + size.channels // 7):
            panel = PANELS.index[(seed + 3) % 8]
            parts.append(measure(subject, panel, PANELS.loc[panel], simulation, seed)[0][:, :7])
        markers = [f"CD{tube * size.channels + n + 1}" for n in range(size.channels)]
        channels = [Channel(f"FL{n}-A", marker, TOP) for n, marker in enumerate(markers, 1)]
        write_fcs(folder / f"{number}_{tube}.fcs", np.hstack(parts), channels, None)
        rows.append((f"{number}_{tube}.fcs", number, subject.condition, tube))
    sheet = pd.DataFrame(rows, columns=["file", "subject", "condition", "tube"])
    sheet.to_csv(folder / "sheet.csv", index=False)
    return folder / "sheet.csv"


def _measure(name: str, size: Size, targets: list[str], **changes: object) -> None:
    sheet = _write_cohort(WORK / f"memory_{name}", size)
    settings = SETTINGS | {"name": f"memory_{name}", "samples": str(sheet)} | changes
    forget(settings["name"])
    jobs = workflow(settings, *targets)[1]
    jobs["share"] = (jobs.peak + snakemake_megabytes(size.subjects * size.tubes)) / jobs.declared
    print(size, jobs.sort_values("share").groupby("rule").tail(1).round(2).to_string(index=False))


def events() -> None:
    """12 files of 300,000 events."""
    _measure("events", Size(12, 300_000), EVERY_RULE)


def files() -> None:
    """3,590 subjects."""
    _measure("files", Size(3590, 500), EVERY_RULE, export={"fcs": True})


def channels() -> None:
    """16 files of 30,000 events in 70 channels."""
    _measure("channels", Size(16, 30_000, channels=70), EVERY_RULE)


def tubes() -> None:
    """36 subjects in 80 tubes."""
    _measure("tubes", Size(36, 500, tubes=80), ["all"], methods=["forest"], export={})


BENCHMARKS = [events, files, channels, tubes]
