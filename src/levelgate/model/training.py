"""Keeping everything that new subjects need, with a classifier trained on all labelled ones."""

from importlib.metadata import version

import numpy as np

from levelgate.cohort.classes import Classes
from levelgate.cohort.matching import MatchedStore
from levelgate.cohort.tube import Tube
from levelgate.evaluation.holdouts import Evaluation
from levelgate.methods.fitting import FittedMethod
from levelgate.methods.selection import Selection
from levelgate.model.trained import FORMAT, Model, TrainingSummary, TubeFeatures, TubeModel
from levelgate.populations.tree import PopulationTree


def tube_features(
    tube: Tube, fitted: FittedMethod, classes: Classes, selection: Selection, lof_k: int
) -> TubeFeatures:
    usual_count = MatchedStore(tube, classes, lof_k, selection.seed).usual_count
    return TubeFeatures(fitted, lof_k, selection, usual_count)


def tube_model(tube: Tube, tree: PopulationTree, features: TubeFeatures | None) -> TubeModel:
    notes = tube.notes.values()
    summaries = np.array([one["summary"] for one in notes], float)
    summary = TrainingSummary.of(summaries, np.array([one["events_used"] for one in notes]))
    compensations = sorted({one["compensation"] for one in notes})
    return TubeModel(tube.calibration, tree, features, summary, compensations)


def train_model(
    tubes: dict[str, TubeModel], evaluation: Evaluation | None, is_simulated: bool
) -> Model:
    about = FORMAT, version("levelgate"), is_simulated
    if not evaluation:
        return Model(*about, "condition", [], tubes, None)
    classes = evaluation.classes
    trained = evaluation.trained(), evaluation.probabilities()
    return Model(*about, classes.outcome, classes.names, tubes, *trained)
