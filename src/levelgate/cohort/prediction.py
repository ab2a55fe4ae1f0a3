"""Scoring new subjects with a model."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from levelgate.cohort.members import Cohort, Key
from levelgate.cohort.model import Model
from levelgate.errors import listing
from levelgate.io.sheet import Row


def files_by_unit(rows: Sequence[Row]) -> dict[Key, dict[str, list[Row]]]:
    """Each subject and visit's rows, by tube."""
    files: dict[Key, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in Cohort(rows).rows:
        files[row.subject, row.visit][row.tube].append(row)
    return files


def predict(model: Model, key: Key, files: dict[str, list[Row]]) -> dict[str, object]:
    """One unit's score, call, warnings and population shares."""
    readings = {
        name: found for name, tube in model.tubes.items() if (found := tube.read(files[name]))
    }
    warnings = [warning for reading in readings.values() for warning in reading.warnings]
    score, call = np.nan, ""
    if lacking := [name for name in model.tubes if name not in readings]:
        warnings.append(f"no score, for lack of tube {listing(lacking)}")
    else:
        score = model.machine.decide(
            np.concatenate([one.features for one in readings.values()])[None]
        )[0]
        call = model.positive if score > 0 else model.negative
    shares = {
        f"share in tube {name} of {number}: {population}": readings[name].shares[number - 1]
        if name in readings
        else np.nan
        for name, tube in model.tubes.items()
        for number, population in tube.population_names.items()
    }
    if model.is_simulated:
        warnings.append("the model was trained on the simulated demo cohort")
    about = {"subject": key[0], "visit": key[1], "score": score, "call": call}
    return about | {"warning": "; ".join(warnings)} | shares
