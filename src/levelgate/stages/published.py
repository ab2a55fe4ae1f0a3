"""The table of published numbers beside ours."""

from pathlib import Path

from levelgate.experiments.published import Likeness, Results, beside
from levelgate.io.tsv import read_table, write_table


def compare(published: Path, results: list[Path], likeness: Likeness, table: Path) -> None:
    write_table(beside(read_table(published), Results(*map(read_table, results)), likeness), table)
