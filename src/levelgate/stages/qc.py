"""The tables of quality control, and of what was made of each channel."""

from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.cohort.channel_table import channel_table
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


def list_channels(tubes: list[Tube], table: Path) -> None:
    parts = []
    for tube in tubes:
        compensation = [about["compensation_by_channel"] for about in tube.store.notes.values()]
        parts.append(channel_table(read_recipe(tube.recipe), compensation))
        parts[-1].insert(0, "tube", tube.name)
    write_table(pd.concat(parts), table)
