"""Taking the populations back to other programs."""

import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from levelgate.arrays import thinned
from levelgate.cohort.features import Fitted
from levelgate.gates.boxes import boxes_for
from levelgate.io.archive import load
from levelgate.io.fcs_writer import write_labelled
from levelgate.io.gatingml import Shape, write_gatingml
from levelgate.io.sample import Sample
from levelgate.io.tsv import write_table
from levelgate.io.users_gates import memberships
from levelgate.preprocess.parent_gates import parent_gates
from levelgate.preprocess.recipe import Recipe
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
    # No gate can draw a random subsample, so the gates stand for all events.
    unsampled = replace(
        steps, settings=steps.settings.model_copy(update={"events_per_sample": None})
    )
    gates = _population_gates(steps, clustering, files) if export.gatingml else {}
    folder.mkdir(exist_ok=True)
    index: list[dict[str, object]] = []
    taken = set()
    for one in with_progress(files, f"Exporting tube {files[0].tube}, files"):
        stem = PureWindowsPath(one.file).stem[:80]
        stem = re.sub(
            r"[^\w-]", "_", f"{stem}_{one.source.dataset}" if one.source.dataset else stem
        )
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        sample = steps.read(one.source)
        labels = _labels(steps, clustering, sample, one.file)
        index.append({"file": one.file, "tube": one.tube, "exported_as": stem})
        if not labels.any():
            continue
        if export.fcs:
            matrix = steps.plan(sample.header).matrix
            write_labelled(folder / f"{stem}.fcs", sample, {"population": labels}, matrix)
        if export.gatingml:
            if steps.settings.events_per_sample:
                labels = _labels(unsampled, clustering, sample, one.file)
            gated = _write_gates(folder / f"{stem}.xml", steps, sample, gates)
            index[-1]["gates_agree"] = np.mean(gated == labels)
    write_table(pd.DataFrame(index), folder / "index.tsv")


def _labels(steps: Recipe, clustering: Fitted, sample: Sample, file: str) -> np.ndarray:
    """Populations count from 1. An event that was dropped or gated out has 0."""
    cleaned = steps.clean(sample, file)
    labels = np.zeros(len(sample.values), int)
    labels[cleaned.rows] = clustering.labels(cleaned.events) + 1
    return labels


def _population_gates(steps: Recipe, clustering: Fitted, files: list[File]) -> dict[int, Shape]:
    """Boxes on the compensated, linear values that imitate the populations of all files."""
    rng, linear, own = np.random.default_rng(steps.settings.seed), [], []
    for one in files:
        sample = steps.read(one.source)
        labels, usable = _labels(steps, clustering, sample, one.file), steps.compensated(sample)
        drawn = thinned(np.flatnonzero(labels[usable.rows]), _FITTED // len(files) + 1, rng)
        linear.append(usable.events[drawn, : steps.n_chosen])
        own.append(labels[usable.rows[drawn]])
    return boxes_for(np.concatenate(linear), np.concatenate(own), steps.settings.seed)


def _write_gates(path: Path, steps: Recipe, sample: Sample, gates: dict[int, Shape]) -> np.ndarray:
    """Returns each event's population as FlowKit finds it from the file that was written."""
    plan, parents = steps.plan(sample.header), parent_gates(steps, sample)
    names = [sample.header.names[at] for at in plan.columns[: steps.n_chosen]]
    populations = {
        f"population{label}": replace(shape, channels=names, parent=["", *parents][-1])
        for label, shape in gates.items()
    }
    write_gatingml(path, parents | populations, plan.matrix)
    gated = np.zeros(len(sample.values), int)
    for label, inside in zip(gates, memberships(path, sample, list(populations)), strict=True):
        gated[inside] = label
    return gated
