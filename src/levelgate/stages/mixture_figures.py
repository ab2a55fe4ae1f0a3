"""The tables of figures 1 and 2."""

from pathlib import Path

from levelgate.experiments.splitters import figure_1, figure_2
from levelgate.io.tsv import write_table


def compare_splitters(n: int, seed: int, table: Path) -> None:
    write_table(figure_1(n, seed), table)


def measure_mise(n: int, replications: int, seed: int, mise: Path, cpu_time: Path) -> None:
    errors, times = figure_2(n, replications, seed)
    write_table(errors, mise)
    write_table(times, cpu_time)
