"""Each subject's scores, so that a doubtful diagnosis stands out."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from levelgate.cohort.classes import Classes
from levelgate.errors import listing
from levelgate.methods.features import Features
from levelgate.model.trained import Model


def subjects_table(
    classes: Classes,
    held_out: pd.DataFrame,
    features: Sequence[Features],
    model: Model,
    controls: Collection[str] = (),
) -> pd.DataFrame:
    joined = Features.joined(features)
    final = dict(zip(joined.keys, model.scores(joined.values), strict=True))
    present = {name: set(own.keys) for name, own in zip(model.tubes, features, strict=True)}
    visits = pd.DataFrame(classes.visits).drop(columns="covariates")
    subjects = visits.merge(held_out, "left", ["subject", "visit"])
    scores = np.column_stack([subjects.pop(f"score {name}") for name in model.classes])
    is_untrained = classes.labels < 0
    for row in np.flatnonzero(is_untrained):
        scores[row] = final.get(classes.visits[row].key, np.nan)
    # A mean of scores from half of the subjects is not what the probabilities were fitted to.
    calls = model.calls(scores).filter(regex="^(score|call)")
    subjects.insert(5, "mean_score", calls.pop("score"))
    subjects["misclassified_share"] = subjects.misclassified / subjects.held_out
    subjects = subjects.join(calls)
    lacking = np.array(
        [listing(name for name in present if key not in present[name]) for key in classes.keys]
    )
    subjects["note"] = np.select(
        [
            lacking != "",
            subjects.subject.isin(list(controls)) & (subjects.condition == ""),
            subjects.condition == "",
            is_untrained,
            subjects.misclassified_share >= 0.5,
        ],
        [
            np.char.add("no combined score: lacks tube ", lacking),
            "a control, in the batch under visit: scored by the final model",
            "unlabelled: scored by the final model",
            "its group was not trained on: scored by the final model",
            "doubtful: misclassified in half of its splits or more",
        ],
        "",
    )
    return subjects
