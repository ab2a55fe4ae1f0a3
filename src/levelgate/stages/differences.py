"""Joining the populations to the conditions."""

from pathlib import Path

import pandas as pd

from levelgate.cohort.differences import differences
from levelgate.cohort.members import Unit
from levelgate.io.tsv import read_table, write_table


def compare(
    parts: list[Path], units: list[Unit], positive: str, seed: int, populations: Path, tests: Path
) -> None:
    table = pd.concat([read_table(part) for part in parts])
    of_key = {unit.key: unit for unit in units}
    own = [of_key[key] for key in zip(table.subject, table.visit, strict=True)]
    table.insert(4, "condition", [unit.condition for unit in own])
    write_table(table.drop(columns="distinct_events"), populations)
    table["batch"] = [unit.batch for unit in own]
    write_table(differences(table, positive, seed), tests)
