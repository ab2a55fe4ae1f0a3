"""Training on all labelled subjects, and keeping everything that new subjects need."""

from importlib.metadata import version

import numpy as np
import pandas as pd

from levelgate.cohort.classes import Classes
from levelgate.cohort.matching import MatchedStore
from levelgate.cohort.tube import Tube
from levelgate.evaluation.holdouts import Evaluation
from levelgate.methods.fitting import FittedMethod
from levelgate.methods.selection import Selection
from levelgate.model.trained import FORMAT, Model, TrainingSummary, TubeModel


def tube_model(
    tube: Tube,
    classifier: FittedMethod,
    clustering: FittedMethod,
    population_types: pd.DataFrame,
    classes: Classes,
    selection: Selection,
    lof_k: int,
) -> TubeModel:
    notes = tube.notes.values()
    summaries = np.array([one["summary"] for one in notes], float)
    numbers = population_types.population.astype(int).tolist()
    return TubeModel(
        tube.calibration,
        lof_k,
        selection,
        classifier,
        clustering,
        dict(zip(numbers, population_types["name"], strict=True)),
        TrainingSummary.of(summaries, np.array([one["events_used"] for one in notes])),
        MatchedStore(tube, classes, lof_k, selection.seed).usual_count,
        sorted({one["compensation"] for one in notes}),
    )


def train_model(tubes: dict[str, TubeModel], evaluation: Evaluation, is_simulated: bool) -> Model:
    labels = evaluation.classes.outcome, evaluation.classes.names
    return Model(FORMAT, version("levelgate"), is_simulated, *labels, tubes, evaluation.trained())
