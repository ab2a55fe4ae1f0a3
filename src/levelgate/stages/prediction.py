"""What `levelgate predict` does."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from levelgate.cohort.inspection import Inspection
from levelgate.cohort.model_file import load_model
from levelgate.cohort.prediction import files_by_unit, predict
from levelgate.errors import InputError, Problems, listing
from levelgate.io.outputs import replacing
from levelgate.io.sheet import locate_sheet, read_sheet
from levelgate.io.tsv import write_table
from levelgate.preprocess.panel import spellings
from levelgate.settings.preparation import Preparation
from levelgate.stages.progress import with_progress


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
    return problem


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
        tube.recipe.settings = _relaxed(tube.recipe.settings, aliases, check_markers)
    sheet, folder = locate_sheet(samples, data)
    rows = read_sheet(sheet, folder, problems, labelled=False)
    if len(model.tubes) == 1 and {row.tube for row in rows} == {"1"}:  # It may have no tube column.
        rows = [replace(row, tube=next(iter(model.tubes))) for row in rows]
    if unknown := dict.fromkeys(row.tube for row in rows if row.tube not in model.tubes):
        problems.add(
            f"{sheet}: has the tube {listing(unknown)}, but the model's tubes are "
            f"{listing(model.tubes)}. Correct the `tube` column."
        )
    recipes = {name: tube.recipe for name, tube in model.tubes.items()}
    settings = next(iter(recipes.values())).settings
    Inspection([row for row in rows if row.tube in recipes], settings, recipes, problems)
    problems.found = [_for_predict(problem) for problem in problems.found]
    problems.refuse()
    inputs = [model_path, *(Path(source.path) for source in (sheet, *(row.source for row in rows)))]
    with replacing([out], inputs) as (draft,):
        units = with_progress(files_by_unit(rows).items(), "Subjects")
        write_table(table := pd.DataFrame([predict(model, *unit) for unit in units]), draft)
    return table
