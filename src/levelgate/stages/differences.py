"""Joining the populations to the conditions."""

from pathlib import Path

import pandas as pd

from levelgate.cohort.differences import differences
from levelgate.cohort.members import Unit
from levelgate.io.tsv import read_table, write_table


def compare(
    parts: list[Path], units: list[Unit], positive: str, populations: Path, tests: Path
) -> None:
    table = pd.concat([read_table(part) for part in parts])
    condition = {unit.key: unit.condition for unit in units}
    table.insert(
        4, "condition", [condition[key] for key in zip(table.subject, table.visit, strict=True)]
    )
    write_table(table, populations)
    write_table(differences(table, positive), tests)
