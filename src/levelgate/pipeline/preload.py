"""What the server of `forks.py` imports before any job needs it."""

from importlib import import_module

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

for module in _LIBRARIES + [f"levelgate.{name}" for name in _OURS]:
    import_module(module)
