"""Each subject's scores, so that a doubtful diagnosis stands out."""

from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.cohort.features import Features
from levelgate.cohort.members import Unit
from levelgate.cohort.model_file import load_model
from levelgate.errors import listing
from levelgate.io.archive import load
from levelgate.io.tsv import read_table, write_table


def list_subjects(
    units: list[Unit], held_out: Path, features: list[Path], model: Path, table: Path
) -> None:
    trained, each = load_model(model), [load(path, Features) for path in features]
    joined = Features.joined(each)
    scores = dict(zip(joined.keys, trained.machine.decide(joined.values), strict=True))
    present = {name: set(own.keys) for name, own in zip(trained.tubes, each, strict=True)}
    subjects = pd.DataFrame(units).drop(columns="is_positive")
    subjects = subjects.merge(read_table(held_out), "left", ["subject", "visit"])
    is_unlabelled = subjects.condition == ""
    subjects.loc[is_unlabelled, "mean_score"] = [
        scores.get(u.key, np.nan) for u in units if not u.condition
    ]
    subjects["misclassified_share"] = subjects.misclassified / subjects.held_out
    signs = np.sign(subjects.mean_score)
    subjects["call"] = signs.map({1: trained.positive, 0: trained.negative, -1: trained.negative})
    lacking = np.array(
        [listing(name for name in present if unit.key not in present[name]) for unit in units]
    )
    subjects["note"] = np.select(
        [lacking != "", is_unlabelled, subjects.misclassified_share >= 0.5],
        [
            np.char.add("no combined score: lacks tube ", lacking),
            "unlabelled: scored by the final model",
            "doubtful: misclassified in half of its splits or more",
        ],
        "",
    )
    write_table(subjects, table)
