"""The tables of figures 3 and 4."""

from pathlib import Path

import pandas as pd

from levelgate.cohort.selection import Selection
from levelgate.experiments.outlier_removal import CUTOFFS, kmeans_sweep, retention
from levelgate.experiments.protocol import Protocol
from levelgate.io.tsv import write_table
from levelgate.stages.arguments import Tube
from levelgate.stages.matched import MatchedTube
from levelgate.stages.progress import with_progress


def count_kept(tube: Tube, ks: list[int], table: Path) -> None:
    kept = retention(
        map(tube.store.events, with_progress(tube.store.notes, "Figure 3, files")), sorted(set(ks))
    )
    kept.insert(0, "tube", tube.name)
    write_table(kept, table)


def sweep_kmeans(tube: MatchedTube, counts: list[int], protocol: Protocol, table: Path) -> None:
    each = {
        (tube.name, cutoff): kmeans_sweep(
            tube.selected(Selection("lof", cutoff)), sorted(set(counts)), protocol
        )
        for cutoff in with_progress(CUTOFFS, f"Figure 4, tube {tube.name}, cutoffs")
    }
    write_table(pd.concat(each, names=["tube", "cutoff"]).reset_index(["tube", "cutoff"]), table)
