"""The table behind the pictures of a level set tree."""

import pandas as pd

from levelgate.cohort.tube import Tube
from levelgate.methods.fitting import standard_pool
from levelgate.methods.lstc import LstcOptions, partition_and_tree
from levelgate.methods.selection import SelectedEvents, Selection


def tree_table(
    tube: Tube, options: LstcOptions, selection: Selection, most_events: int
) -> pd.DataFrame:
    selected = SelectedEvents.of(tube, selection)
    X, columns, centre, spread = standard_pool(selected, most_events, selection.seed)
    _, tree = partition_and_tree(X, options)
    names = [tube.calibration.labels[at] for at in columns]
    nodes = pd.DataFrame(tree.table(names))
    nodes[[f"centre {name}" for name in names]] = tree.centre * spread + centre
    return nodes
