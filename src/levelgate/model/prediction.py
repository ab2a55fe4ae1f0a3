"""Scoring new subjects with a model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.cohort.checks import FileChecks
from levelgate.cohort.samples import Key, SampleTable, SheetRow
from levelgate.cohort.sheet import locate_sheet, read_sheet
from levelgate.errors import InputError, Problems, listing
from levelgate.io.outputs import replacing
from levelgate.io.tsv import write_table
from levelgate.model.storage import load_model
from levelgate.model.trained import Model
from levelgate.preprocess.panel import spellings
from levelgate.progress import with_progress
from levelgate.settings.preparation import Preparation


def _files_by_visit(rows: Sequence[SheetRow]) -> dict[Key, dict[str, list[SheetRow]]]:
    """Each subject and visit's rows, by tube."""
    files: dict[Key, dict[str, list[SheetRow]]] = defaultdict(lambda: defaultdict(list))
    for row in SampleTable(rows).rows:
        files[row.subject, row.visit][row.tube].append(row)
    return files


def _predict(model: Model, key: Key, files: dict[str, list[SheetRow]]) -> dict[str, object]:
    """One visit's score, call, warnings and population shares."""
    readings = {
        name: found for name, tube in model.tubes.items() if (found := tube.read(files[name]))
    }
    warnings = [warning for reading in readings.values() for warning in reading.warnings]
    scores = np.full((1, len(model.classes)), np.nan)
    if lacking := [name for name in model.tubes if name not in readings]:
        warnings.append(f"no score, for lack of tube {listing(lacking)}")
    else:
        features = np.concatenate([one.features for one in readings.values()])
        scores = model.classifier.scores(features[None])
    shares = {
        f"share in tube {name} of {number}: {population}": readings[name].shares[number - 1]
        if name in readings
        else np.nan
        for name, tube in model.tubes.items()
        for number, population in tube.population_names.items()
    }
    if model.is_simulated:
        warnings.append("the model was trained on the simulated demo cohort")
    about = {"subject": key[0], "visit": key[1], **model.calls(scores).iloc[0]}
    return about | {"warning": "; ".join(warnings)} | shares


def _relaxed(settings: Preparation, aliases: Sequence[str], check_markers: bool) -> Preparation:
    joined = dict(settings.aliases)
    for alias in aliases:
        name, _, other = (part.strip() for part in alias.partition("="))
        if not name or not other:
            raise InputError(f"--alias is '{alias}'. Write two names, as in CD303=BDCA2.")
        preferred, *others = spellings(name, joined)
        joined[preferred] = [*others, other]
    is_checked = settings.check_markers and check_markers
    return settings.model_copy(update={"aliases": joined, "check_markers": is_checked})


def _for_predict(problem: str) -> str:
    if "`aliases" in problem or "`check_markers" in problem:
        return f"{problem} For `predict`, write `--alias NAME=OTHER`, or `--no-check-markers`."
    return problem.replace("set `data`", "give `--data`")


def predict_sheet(
    model_path: Path,
    samples: str,
    data: str | None,
    out: Path,
    aliases: Sequence[str] = (),
    check_markers: bool = True,
) -> pd.DataFrame:
    """`aliases`, each "NAME=OTHER", add to the model's own."""
    model, problems = load_model(model_path), Problems()
    for tube in model.tubes.values():
        tube.calibration.settings = _relaxed(tube.calibration.settings, aliases, check_markers)
    sheet, folder = locate_sheet(samples, data)
    rows = read_sheet(sheet, folder, problems, model.outcome, is_to_predict=True).rows
    if len(model.tubes) == 1 and {row.tube for row in rows} == {"1"}:  # It may have no tube column.
        rows = [replace(row, tube=next(iter(model.tubes))) for row in rows]
    if unknown := dict.fromkeys(row.tube for row in rows if row.tube not in model.tubes):
        problems.add(
            f"{sheet}: has the tube {listing(unknown)}, but the model's tubes are "
            f"{listing(model.tubes)}. Correct the `tube` column."
        )
    calibrations = {name: tube.calibration for name, tube in model.tubes.items()}
    settings = next(iter(calibrations.values())).settings
    FileChecks([row for row in rows if row.tube in calibrations], settings, calibrations, problems)
    problems.found = [_for_predict(problem) for problem in problems.found]
    problems.refuse()
    inputs = [model_path, *(Path(source.path) for source in (sheet, *(row.source for row in rows)))]
    with replacing([out], inputs) as (draft,):
        visits = with_progress(_files_by_visit(rows).items(), "Subjects")
        write_table(table := pd.DataFrame([_predict(model, *one) for one in visits]), draft)
    return table
