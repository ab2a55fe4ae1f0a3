"""The table of a tube's evidence."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from levelgate.arrays import thinned
from levelgate.cohort.evidence import score_shifts
from levelgate.cohort.features import Features
from levelgate.cohort.members import Unit
from levelgate.cohort.model_file import load_model
from levelgate.cohort.selection import Selected
from levelgate.io.archive import load
from levelgate.io.tsv import read_table, write_table
from levelgate.stages.arguments import Tube

_SUBJECTS = 24  # Of each class.


def weigh_populations(
    tube: Tube, model: Path, features: list[Path], types: Path, units: list[Unit], table: Path
) -> None:
    trained, each = load_model(model), [load(path, Features) for path in features]
    joined, own = Features.joined(each), trained.tubes[tube.name]
    is_positive = {unit.key: unit.is_positive for unit in units if unit.condition}

    def some(side: bool) -> Selected:
        members = [one for one in tube.members if is_positive.get(one.key) is side]
        drawn = thinned(
            np.arange(len(members)), _SUBJECTS, np.random.default_rng(own.selection.seed)
        )
        return replace(tube, members=[members[at] for at in drawn]).selected(own.selection)

    # The other tubes are those of the median negative subject, so that only this one can tell.
    negatives = joined.values[[is_positive.get(key) is False for key in joined.keys]]
    host = negatives[np.argsort(trained.machine.decide(negatives))[len(negatives) // 2]]
    first = sum(one.values.shape[1] for one in each[: list(trained.tubes).index(tube.name)])

    def score(rows: np.ndarray) -> np.ndarray:
        whole = np.tile(host, (len(rows), 1))
        whole[:, first : first + rows.shape[1]] = rows
        return trained.machine.decide(whole)

    shifts = score_shifts(own, some(True), some(False), score)
    weighed = read_table(types)[["tube", "population", "name", "mean_share"]]
    write_table(
        weighed.assign(score_shift=shifts[weighed.population.astype(int) - 1].round(9)), table
    )
