"""Taking the populations back to other programs."""

import re
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from levelgate.arrays import thinned
from levelgate.cohort.features import Fitted
from levelgate.gates.boxes import boxes_for, in_boxes
from levelgate.io.archive import load
from levelgate.io.fcs_writer import write_labelled
from levelgate.io.gatingml import write_gatingml
from levelgate.io.sample import Sample
from levelgate.io.tsv import write_table
from levelgate.scales import Transform
from levelgate.settings.workflow import Export
from levelgate.stages.arguments import File
from levelgate.stages.progress import with_progress
from levelgate.stages.samples import read_recipe

_FITTED = 200_000


def export_tube(
    recipe: Path, fitted: Path, files: list[File], export: Export, folder: Path
) -> None:
    """For each sample an FCS file with a population channel, or gates with its own matrix."""
    steps, clustering = read_recipe(recipe), load(fitted, Fitted)
    rng = np.random.default_rng(steps.settings.seed)

    def labelled(one: File) -> tuple[Sample, np.ndarray]:
        """Populations count from 1. An event that was dropped or gated out has 0."""
        sample = steps.read(one.source)
        events, rows, _ = steps.clean(sample, one.file)
        labels = np.zeros(len(sample.values), int)
        labels[rows] = clustering.labels(events) + 1
        return sample, labels

    def linear(sample: Sample, labels: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        events, rows, _ = steps.compensated(sample)
        drawn = thinned(np.flatnonzero(labels[rows]), most, rng)
        return events[drawn, : steps.n_chosen], labels[rows[drawn]]

    if export.gatingml:
        parts = [linear(*labelled(one), _FITTED // len(files) + 1) for one in files]
        X, own = map(np.concatenate, zip(*parts, strict=True))
        gates = boxes_for(X, own, steps.settings.seed)
    folder.mkdir(exist_ok=True)
    index: list[dict[str, object]] = []
    taken = set()
    for one in with_progress(files, f"Exporting tube {files[0].tube}, files"):
        stem = re.sub(r"[^\w-]", "_", PureWindowsPath(one.file).stem)[:80]
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        sample, labels = labelled(one)
        index.append({"file": one.file, "tube": one.tube, "exported_as": stem})
        if not labels.any():
            continue
        matrix = steps.plan(sample.header).matrix
        if export.fcs:
            write_labelled(folder / f"{stem}.fcs", sample, {"population": labels}, matrix)
        if export.gatingml:
            names = [
                sample.header.names[at]
                for at in steps.plan(sample.header).columns[: steps.n_chosen]
            ]
            named = {f"population{label}": shape for label, shape in gates.items()}
            write_gatingml(folder / f"{stem}.xml", named, names, [Transform()] * len(names), matrix)
            X, own = linear(sample, labels, 10_000)
            agreeing = sum(in_boxes(shape, X[own == label]).sum() for label, shape in gates.items())
            index[-1]["gates_agree"] = agreeing / len(X)
    write_table(pd.DataFrame(index), folder / "index.tsv")
