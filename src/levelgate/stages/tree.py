"""The table behind the pictures of a level set tree."""

from pathlib import Path

import pandas as pd

from levelgate.cohort.features import standard_pool
from levelgate.cohort.methods.lstc import partition_and_tree
from levelgate.cohort.selection import Selection
from levelgate.io.tsv import write_table
from levelgate.settings.methods import Lstc
from levelgate.stages.arguments import Tube


def tabulate_tree(
    tube: Tube, options: Lstc, selection: Selection, most_events: int, table: Path
) -> None:
    X, columns, centre, spread = standard_pool(
        tube.selected(selection), most_events, selection.seed
    )
    _, tree = partition_and_tree(X, options)
    names = [list(tube.channels)[at] for at in columns]
    nodes = pd.DataFrame(tree.table(names))
    nodes[[f"centre {name}" for name in names]] = tree.centre * spread + centre
    write_table(nodes, table)
