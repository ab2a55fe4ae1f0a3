"""One method's hold-outs, for each tube and for all together."""

from pathlib import Path

import pandas as pd

from levelgate.cohort.evaluation import Task
from levelgate.cohort.features import Features
from levelgate.cohort.members import Unit
from levelgate.io.archive import load
from levelgate.io.sheet import COMBINED
from levelgate.io.tsv import write_table
from levelgate.settings.methods import Svm
from levelgate.stages.progress import with_progress

_OTHER_COLUMNS = ["method", "tube", "split", "scored", "tp", "fp", "fn", "tn", "f1", "auc"]


def evaluate(
    method: str,
    tubes: list[str],
    features: list[Path],
    units: list[Unit],
    svm: Svm,
    repeats: int,
    seed: int,
    is_aml_release: bool,
    scores: Path,
    other_splits: Path,
    subjects: Path,
) -> None:
    each = [load(path, Features) for path in features]
    tables, others = [], []
    sets = list(zip([*tubes, COMBINED], [*each, Features.joined(each)], strict=True))
    for tube, own in with_progress(sets, f"Hold-outs of {method}, tubes"):
        if tube != COMBINED or len(each) > 1:  # A single tube is also all of them.
            task = Task.of(own, units, svm, seed)
            decisions = task.decisions(repeats)
            checks = list(task.other_splits(repeats, is_aml_release))
        named = {"method": method, "tube": tube}
        tables.append(pd.DataFrame(named | dict(task.scores(decisions).items())))
        others += [named | check for check in checks]
    write_table(pd.concat(tables), scores)
    write_table(pd.DataFrame(others, columns=_OTHER_COLUMNS), other_splits)
    write_table(task.by_unit(decisions), subjects)
