"""Summing up the scores."""

from pathlib import Path

from levelgate.cohort import verdict
from levelgate.io.tsv import read_table, write_table


def summarise(scores: Path, warning: str, table: Path) -> None:
    write_table(verdict.summary(read_table(scores), warning), table)


def write_headline(
    scores: Path,
    other_splits: Path,
    chance: Path,
    positive: str,
    is_simulated: bool,
    warning: str,
    headline: Path,
) -> None:
    brief = verdict.summary(read_table(scores), warning)
    checks = read_table(other_splits), read_table(chance)
    lines = verdict.headline(brief, *checks, positive, is_simulated)
    headline.write_text("\nWarning: ".join(lines), "utf-8")
