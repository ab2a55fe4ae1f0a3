"""The table of quality control."""

from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.cohort.qc import qc_table
from levelgate.io.tsv import write_table
from levelgate.stages.arguments import Tube
from levelgate.stages.samples import read_recipe


def control_quality(tubes: list[Tube], lof: tuple[int, float] | None, table: Path) -> None:
    parts = []
    for tube in tubes:
        part = qc_table(
            tube.members, tube.store.notes, read_recipe(tube.recipe), lof[0] if lof else None
        )
        part.insert(3, "tube", tube.name)
        kept = [
            (tube.store.scores(file) <= np.float32(lof[1])).sum() if lof else np.nan
            for file in part.file
        ]
        part.insert(part.columns.get_loc("compensation"), "kept_by_lof", kept)
        parts.append(part)
    write_table(pd.concat(parts), table)
