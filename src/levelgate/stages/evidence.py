"""Where the classifier's evidence lies: how each population, added to a sample, moves its score."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from levelgate.arrays import thinned
from levelgate.cohort.features import Features
from levelgate.cohort.members import Unit
from levelgate.cohort.model import load_model
from levelgate.io.archive import load
from levelgate.io.tsv import read_table, write_table
from levelgate.stages.arguments import Tube

_SUBJECTS = 8
_ADDED = 0.1  # Of the events, once added.


def weigh_populations(
    tube: Tube,
    model: Path,
    features: list[Path],
    types: Path,
    events: Path,
    units: list[Unit],
    table: Path,
) -> None:
    trained, each = load_model(model), [load(path, Features) for path in features]
    joined, own = Features.joined(each), trained.tubes[tube.name]
    first = sum(one.values.shape[1] for one in each[: list(trained.tubes).index(tube.name)])
    negative = {unit.key for unit in units if unit.condition and not unit.is_positive}
    rows = np.flatnonzero([key in negative for key in joined.keys])
    rows = thinned(rows, _SUBJECTS, np.random.default_rng(own.selection.seed))
    members = {member.key: member for member in tube.members}
    hosts = list(
        replace(tube, members=[members[joined.keys[row]] for row in rows]).selected(own.selection)
    )

    shown = read_table(events)
    columns = [f"value {label}" for label in tube.channels]
    shifts = {}
    for population, examples in shown[~shown.background].groupby("population"):
        changed = joined.values[rows]
        for values, host in zip(changed, hosts, strict=True):
            count = round(len(host) * _ADDED / (1 - _ADDED))
            added = np.resize(examples[columns].to_numpy(np.float32), (count, len(columns)))
            mixed = own.classifier.features(np.concatenate([host, added]))
            values[first : first + len(mixed)] = mixed
        shifts[population] = (
            trained.machine.decide(changed) - trained.machine.decide(joined.values[rows])
        ).mean()
    weighed = read_table(types)[["tube", "population", "name", "mean_share"]]
    write_table(weighed.assign(score_shift=weighed.population.map(shifts)), table)
