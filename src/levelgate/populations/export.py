"""Taking the populations back to other programs."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from levelgate.arrays import thinned
from levelgate.gates.boxes import boxes_for
from levelgate.io.fcs_writer import write_labelled
from levelgate.io.gatingml import Shape, write_gatingml
from levelgate.io.sample import Sample
from levelgate.io.source import Source
from levelgate.io.tsv import write_table
from levelgate.io.users_gates import memberships
from levelgate.populations.tree import PopulationTree
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.parent_gates import parent_gates
from levelgate.progress import with_progress
from levelgate.settings.workflow import Export

_FITTED = 200_000


def export_tube(
    tube: str,
    files: Mapping[str, Source],
    calibration: Calibration,
    tree: PopulationTree,
    export: Export,
    index_path: Path,
) -> None:
    """Beside the index: each sample as labelled FCS or as its gates, and the labels' names."""
    folder = index_path.parent
    # No gate can draw a random subsample, so the gates stand for all events.
    settings = calibration.settings.model_copy(update={"events_per_sample": None})
    unsampled = replace(calibration, settings=settings)
    gates = {}  # Aligned batches each need their own.
    for batch in {source.batch for source in files.values()} if export.gatingml else []:
        own = {file: source for file, source in files.items() if source.batch == batch}
        gates[batch] = _population_gates(calibration, tree, own)
    index: list[dict[str, object]] = []
    taken, keywords = set(), {f"POPULATION{leaf.number}": leaf.name for leaf in tree.leaves}
    for file, source in with_progress(files.items(), f"Exporting tube {tube}, files"):
        stem = PureWindowsPath(file).stem[:80]
        stem = re.sub(r"[^\w-]", "_", f"{stem}_{source.dataset}" if source.dataset else stem)
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        sample = calibration.read(source)
        labels = _labels(calibration, tree, sample, file)
        index.append({"file": file, "tube": tube, "exported_as": stem})
        if not labels.any():
            continue
        if export.fcs:
            matrix = calibration.plan(sample.header).matrix
            write_labelled(folder / f"{stem}.fcs", sample, {"population": labels}, matrix, keywords)
        if export.gatingml:
            if calibration.settings.events_per_sample:
                labels = _labels(unsampled, tree, sample, file)
            gated = _write_gates(folder / f"{stem}.xml", calibration, sample, gates[source.batch])
            index[-1]["gates_agree"] = np.mean(gated == labels)
    write_table(pd.DataFrame(index), index_path)
    key = [(leaf.number, leaf.name, tree.names[leaf.parent]) for leaf in tree.leaves]
    write_table(
        pd.DataFrame(key, columns=["population", "name", "parent"]), folder / "populations.tsv"
    )


def _labels(
    calibration: Calibration, tree: PopulationTree, sample: Sample, file: str
) -> np.ndarray:
    """Populations count from 1. An event that was dropped or gated out has 0."""
    cleaned = calibration.clean(sample, file)
    labels = np.zeros(len(sample.values), int)
    labels[cleaned.rows] = tree.numbers(cleaned.events)
    return labels


def _population_gates(
    calibration: Calibration, tree: PopulationTree, files: Mapping[str, Source]
) -> dict[int, Shape]:
    """Boxes on the compensated, linear values that imitate the populations of all files."""
    rng, linear, own = np.random.default_rng(calibration.settings.seed), [], []
    for file, source in files.items():
        sample = calibration.read(source)
        labels = _labels(calibration, tree, sample, file)
        usable = calibration.compensated(sample)
        drawn = thinned(np.flatnonzero(labels[usable.rows]), _FITTED // len(files) + 1, rng)
        linear.append(usable.events[drawn, : calibration.n_defining])
        rows = usable.rows[drawn]
        own.append(labels[rows])
    gates = boxes_for(np.concatenate(linear), np.concatenate(own), calibration.settings.seed)
    return {number: replace(gate, title=tree.names[number]) for number, gate in gates.items()}


def _write_gates(
    path: Path, calibration: Calibration, sample: Sample, gates: dict[int, Shape]
) -> np.ndarray:
    """Returns each event's population as FlowKit finds it from the file that was written."""
    plan, parents = calibration.plan(sample.header), parent_gates(calibration, sample)
    names = [sample.header.names[at] for at in plan.columns[: calibration.n_defining]]
    populations = {
        f"population{label}": replace(shape, channels=names, parent=["", *parents][-1])
        for label, shape in gates.items()
    }
    write_gatingml(path, parents | populations, plan.matrix)
    gated = np.zeros(len(sample.values), int)
    for label, inside in zip(gates, memberships(path, sample, list(populations)), strict=True):
        gated[inside] = label
    return gated
