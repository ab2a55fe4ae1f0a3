"""Level set clustering and subject classification for flow cytometry cohorts."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that a command or a job pays only for the libraries it needs.
_HOMES = {
    "AdaptivePartition": "density.partition",
    "InputError": "errors",
    "LevelSetClustering": "levelset.clustering",
    "feature_significance": "significance.features",
    "kernel_density": "density.kernel",
    "level_set_tree": "levelset.tree",
    "local_outlier_factor": "outliers.lof",
    "normal_scale_bandwidth": "density.bandwidth",
    "plugin_bandwidth": "density.bandwidth",
    "read_sample": "io.read",
    "repeated_holdout": "svm.holdout",
    "scale_space": "significance.scale_space",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'levelgate' has no attribute {name!r}")
    return getattr(import_module(f"levelgate.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
