"""What `levelgate predict` does."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from levelgate.cohort.inspection import Inspection
from levelgate.cohort.model_file import load_model
from levelgate.cohort.prediction import files_by_unit, predict
from levelgate.errors import Problems, listing
from levelgate.io.outputs import replacing
from levelgate.io.sheet import locate_sheet, read_sheet
from levelgate.io.tsv import write_table
from levelgate.stages.progress import with_progress


def predict_sheet(model_path: Path, samples: str, data: str | None, out: Path) -> pd.DataFrame:
    model, problems = load_model(model_path), Problems()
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
    problems.refuse()
    inputs = [model_path, *(Path(source.path) for source in (sheet, *(row.source for row in rows)))]
    with replacing([out], inputs) as (draft,):
        units = with_progress(files_by_unit(rows).items(), "Subjects")
        write_table(table := pd.DataFrame([predict(model, *unit) for unit in units]), draft)
    return table
