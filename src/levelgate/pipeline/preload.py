"""What the server of `forks.py` imports before any job needs it."""

import atexit
import gc
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from levelgate.pipeline.forks import collect_seldom

_LIBRARIES = ["snakemake.iocontainers", "snakemake.logging", "scipy.stats"]
_OURS = [
    "evaluation.chance_table",
    "findings.export",
    "findings.of_tube",
    "model.evidence",
    "pipeline.job",
    "pipeline.settings",
    "plots.findings",
    "plots.populations",
    "populations.describe",
    "populations.finding",
    "preprocess.calibrate",
    "report.cohort_report",
]

collect_seldom()
for module in _LIBRARIES + [f"levelgate.{name}" for name in _OURS]:
    import_module(module)

# The first figure loads the fonts, and the code that embeds them.
with TemporaryDirectory() as folder:
    style = import_module("levelgate.plots.style")
    style.save_figure(
        style.saying("A"), [Path(folder, "first.pdf"), Path(folder, "first.png")], "B"
    )

gc.freeze()  # A job's collections would else copy every page of these objects.
atexit.register(os._exit, 0)  # Until the server has ended, it holds the run's pipes open.
