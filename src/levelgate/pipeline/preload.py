"""What the server of `forks.py` does once, so that no job need."""

import atexit
import gc
import os
import signal
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from levelgate.pipeline.forks import collect_seldom

_LIBRARIES = ["snakemake.iocontainers", "snakemake.logging", "scipy.stats", "sklearn.cluster"]
# With all that they import, these are most of the package.
_OURS = [
    "evaluation.chance_table",
    "findings.export",
    "findings.of_tube",
    "inference.tables",
    "model.evidence",
    "model.storage",
    "pipeline.job",
    "pipeline.settings",
    "plots.findings",
    "populations.describe",
    "populations.finding",
    "preprocess.calibrate",
    "report.cohort_report",
]
_STORED = [
    "methods.features:Features",
    "methods.fitting:FittedMethod",
    "methods.levelset:METHOD",
    "populations.tree:PopulationTree",
    "preprocess.calibration:Calibration",
]


def _import_all() -> None:
    for module in _LIBRARIES + [f"levelgate.{name}" for name in _OURS]:
        import_module(module)


def _build_readers() -> None:
    from levelgate.io.archive import adapter

    for name in _STORED:
        adapter(resolve_name(f"levelgate.{name}"))


def _load_fonts() -> None:
    from levelgate.plots.style import save_figure, saying

    with TemporaryDirectory() as folder:
        save_figure(saying("A"), [Path(folder, "first.pdf"), Path(folder, "first.png")], "B")


signal.signal(signal.SIGINT, signal.SIG_IGN)  # It ends when the run does.
collect_seldom()
_import_all()
_build_readers()
_load_fonts()
gc.freeze()  # A job's collections would else copy every page of these objects.
atexit.register(os._exit, 0)  # Until the server has ended, it holds the run's pipes open.
