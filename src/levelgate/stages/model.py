"""Training on all labelled subjects, and storing everything that new subjects need."""

from importlib.metadata import version
from pathlib import Path

import numpy as np

from levelgate.cohort.evaluation import Task
from levelgate.cohort.features import Features, Fitted
from levelgate.cohort.matching import MatchedStore
from levelgate.cohort.members import Unit
from levelgate.cohort.model import FORMAT, Familiar, Model, TubeModel
from levelgate.cohort.selection import Selection
from levelgate.io.archive import load, save
from levelgate.io.tsv import read_table
from levelgate.settings.methods import Svm
from levelgate.stages.arguments import Tube
from levelgate.stages.samples import read_recipe


def train_model(
    tubes: list[Tube],
    classifiers: list[Path],
    features: list[Path],
    clusterings: list[Path],
    types: list[Path],
    selection: Selection,
    lof_k: int,
    units: list[Unit],
    svm: Svm,
    is_simulated: bool,
    model: Path,
) -> None:
    parts = {}
    for tube, classifier, clustering, table in zip(
        tubes, classifiers, clusterings, types, strict=True
    ):
        names = read_table(table)
        notes = [tube.store.notes[file] for one in tube.members for file in one.files]
        summaries = np.array([about["summary"] for about in notes], float)
        parts[tube.name] = TubeModel(
            read_recipe(tube.recipe),
            lof_k,
            selection,
            load(classifier, Fitted),
            load(clustering, Fitted),
            dict(zip(map(int, names.population), names["name"], strict=True)),
            Familiar.of(summaries, np.array([about["events_used"] for about in notes])),
            MatchedStore(tube.store, tube.members, units, lof_k, selection.seed).usual_count,
            sorted({about["compensation"] for about in notes}),
        )
    task = Task.of(
        Features.joined([load(path, Features) for path in features]), units, svm, selection.seed
    )
    positive = next(unit.condition for unit in task.units if unit.is_positive)
    others = {unit.condition for unit in task.units} - {positive}
    negative = others.pop() if len(others) == 1 else f"not {positive}"
    save(
        model,
        Model(
            FORMAT, version("levelgate"), is_simulated, positive, negative, parts, task.machine()
        ),
    )
