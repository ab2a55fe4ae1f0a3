"""Describing a tube's populations."""

from pathlib import Path

from levelgate.cohort.features import Fitted
from levelgate.cohort.populations import describe
from levelgate.io.archive import load
from levelgate.io.tsv import write_table
from levelgate.stages.arguments import Tube


def describe_tube(
    tube: Tube, fitted: Path, seed: int, by_sample: Path, types: Path, events: Path
) -> None:
    found = describe(tube.selected(), tube.store, load(fitted, Fitted), tube.channels, seed)
    for table, path in (found.by_sample, by_sample), (found.types, types), (found.events, events):
        table.insert(0, "tube", tube.name)
        write_table(table, path)
