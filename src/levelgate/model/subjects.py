"""Each subject's scores, so that a doubtful diagnosis stands out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign
from levelgate.errors import listing
from levelgate.methods.features import Features
from levelgate.model.trained import Model


def subjects_table(
    design: StudyDesign, held_out: pd.DataFrame, features: Sequence[Features], model: Model
) -> pd.DataFrame:
    joined = Features.joined(features)
    scores = dict(zip(joined.keys, model.svm.decide(joined.values), strict=True))
    present = {name: set(own.keys) for name, own in zip(model.tubes, features, strict=True)}
    subjects = pd.DataFrame(design.visits).merge(held_out, "left", ["subject", "visit"])
    is_unlabelled = subjects.condition == ""
    subjects.loc[is_unlabelled, "mean_score"] = [
        scores.get(one.key, np.nan) for one in design.visits if not one.condition
    ]
    subjects["misclassified_share"] = subjects.misclassified / subjects.held_out
    signs = np.sign(subjects.mean_score)
    subjects["call"] = signs.map({1: model.positive, 0: model.negative, -1: model.negative})
    lacking = np.array(
        [listing(name for name in present if key not in present[name]) for key in design.keys]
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
    return subjects
