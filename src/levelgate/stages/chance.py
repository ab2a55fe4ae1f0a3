"""The table that sets the classifier, and each nuisance, beside chance."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from levelgate.cohort.evaluation import Task
from levelgate.cohort.features import Features
from levelgate.cohort.members import Unit
from levelgate.cohort.nuisances import Measured, nuisances
from levelgate.io.archive import load
from levelgate.io.read import read_header
from levelgate.io.sheet import COMBINED
from levelgate.io.tsv import read_table, write_table
from levelgate.io.value_scale import LINEAR
from levelgate.preprocess.panel import locate
from levelgate.preprocess.recipe import Recipe
from levelgate.preprocess.summary import BRIGHT
from levelgate.settings.methods import Svm
from levelgate.stages.arguments import File, Tube
from levelgate.stages.samples import read_recipe


def set_beside_chance(
    method: str,
    features: list[Path],
    scores: Path,
    tubes: list[Tube],
    files: list[File],
    units: list[Unit],
    svm: Svm,
    repeats: int,
    seed: int,
    table: Path,
) -> None:
    task = Task.of(Features.joined([load(path, Features) for path in features]), units, svm, seed)
    held_out = read_table(scores)
    f1, auc = held_out.loc[held_out.tube == COMBINED, ["f1", "auc"]].mean()
    rows = [{"predictor": method, "f1": f1, "auc": auc, **asdict(task.chance(auc, repeats))}]
    measured = [one for tube in tubes for one in _measured(tube, files)]
    rows += [task.nuisance_alone(one, repeats) for one in nuisances(task.units, measured)]
    columns = [*rows[0], "differing", "changes_scale"]
    write_table(pd.DataFrame(rows, columns=columns), table)


def _height(recipe: Recipe, notes: dict[str, Any]) -> float:
    """The median of the 95% quantiles of the markers that came transformed."""
    scales = zip(
        recipe.chosen, recipe.scales, np.array(notes["summary"], float)[BRIGHT], strict=False
    )
    highest = [top for one, scale, top in scales if scale != LINEAR and not one.is_scatter]
    return float(np.median(highest)) if highest else np.nan


def _measured(tube: Tube, files: list[File]) -> list[Measured]:
    recipe, sources = read_recipe(tube.recipe), {one.file: one.source for one in files}
    measured = []
    for member in tube.members:
        for file in member.files:
            header, notes = (
                read_header(sources[file], recipe.settings.dataset),
                tube.store.notes[file],
            )
            used = [
                header.channels[at] for at in locate(header, recipe.chosen, recipe.settings.aliases)
            ]
            detectors = [channel.detector for channel in used if not channel.is_metal]
            events = notes["events_used"] - notes["repeated_events"]
            how = notes["compensation"], header.acquisition, detectors, _height(recipe, notes)
            measured.append(Measured(file, member.key, tube.name, events, *how))
    return measured
