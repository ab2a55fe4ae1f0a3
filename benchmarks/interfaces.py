"""Each command and each Python function, on a small input and on a large one."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

import levelgate as lg
from benchmarks.common import WORK, clusters, command, results, timed, workflow
from benchmarks.wide_cohorts import Size, settings_of, sheet_of
from levelgate.preprocess.outlier_scores import outlier_scores

_SMALL, _LARGE = Size(12, 10_000, 12), Size(60, 500_000, 35)


def _events(size: Size, number: int = 0) -> np.ndarray:
    values = lg.read_sample(sheet_of(size).with_name(f"{number}.fcs")).values
    return np.arcsinh(values[:, 1:] / 5)


def _command_lines(size: Size) -> dict[str, list[object]]:
    workflow(settings := settings_of(size))
    files, out = sheet_of(size).parent, WORK / "interfaces"
    out.mkdir(exist_ok=True)
    for written in "config.yaml", "samples.csv":
        (out / written).unlink(missing_ok=True)
    pd.read_csv(sheet_of(size)).head(1).to_csv(out / "one.csv", index=False)
    model, one = results(settings) / "model.npz", [files / "0.fcs", "--channels", "CD19", "CD4"]
    return {
        "`init`, all files": ["init", files, "-o", out],
        "`predict`, one file": ["predict", model, out / "one.csv", "--data", files, "-o", "1.tsv"],
        "`gate`, two channels": ["gate", *one],
        "`explore`, two channels": ["explore", *one],
    }


def commands() -> None:
    """Wall seconds."""
    seconds = {
        str(size): {name: command(*line) for name, line in _command_lines(size).items()}
        for size in (_SMALL, _LARGE)
    }
    print(pd.DataFrame(seconds).round(1))


def _calls(size: Size) -> dict[str, Callable[[], object]]:
    X, cohort = _events(size), [_events(size, number) for number in range(6)]
    cells, two = lg.AdaptivePartition(len(X) // 500).fit(X[:, :7]), X[:, 2:4]
    centres = (cells.lower_ + cells.upper_) / 2
    density = lg.kernel_density(X[:, :7], centres, 0.3)
    subjects, labels = clusters(size.files * 5, 25)
    return {
        "read_sample": partial(lg.read_sample, sheet_of(size).with_name("0.fcs")),
        "LevelSetClustering": partial(lg.LevelSetClustering().fit, X),
        "find_differences, 6 files": partial(lg.find_differences, cohort, ["a", "b"] * 3),
        "local_outlier_factor, 7 channels": partial(lg.local_outlier_factor, X[:, :7]),
        "AdaptivePartition, 7 channels": partial(cells.fit, X[:, :7]),
        "kernel_density at its cells": partial(lg.kernel_density, X[:, :7], centres, 0.3),
        "level_set_tree of them": partial(lg.level_set_tree, cells.lower_, cells.upper_, density),
        "feature_significance, 2 channels": partial(lg.feature_significance, two),
        "scale_space, 2 channels": lambda: list(lg.scale_space(two)),
        "plugin_bandwidth, 2 channels": partial(lg.plugin_bandwidth, two),
        "normal_scale_bandwidth": partial(lg.normal_scale_bandwidth, X),
        "repeated_holdout, 5 subjects a file": partial(lg.repeated_holdout, subjects, labels % 2),
    }


def functions() -> None:
    """CPU seconds, on one file."""
    seconds = {
        str(size): {name: timed(call)[0] for name, call in _calls(size).items()}
        for size in (_SMALL, _LARGE)
    }
    print(pd.DataFrame(seconds).map("{:.2g}".format))


def lof_in_parts() -> None:
    """The workflow's LOF of a large wide file, beside the exact scores."""
    whole = _events(_LARGE)
    for n in 50_000, 150_000:
        X = (whole[:n] - whole[:n].mean(axis=0)) / whole[:n].std(axis=0)
        ours, (scores,) = timed(partial(outlier_scores, X, [100]))
        theirs, exact = timed(partial(lg.local_outlier_factor, X))
        rank, alike = spearmanr(scores, exact)[0], np.mean((scores <= 1) == (exact <= 1))
        kept = f"{np.mean(scores <= 1):.1%} against {np.mean(exact <= 1):.1%}"
        print(f"| {n:,} | {ours:.1f} s | {theirs:.1f} s | {rank:.3f} | {alike:.1%} | {kept} |")
    print(f"| {len(whole):,} | {timed(partial(outlier_scores, whole, [100]))[0]:.0f} s |")


BENCHMARKS = [commands, functions, lof_in_parts]
