"""Reasons to doubt a population, which stand beside its tests."""

import pandas as pd

UNSTABLE = 0.7  # A population whose stability is lower often comes out another way.


def with_caveats(tests: pd.DataFrame, nodes: pd.DataFrame) -> pd.DataFrame:
    """Beside each test, whether its population is stable, bounded by valleys, or a batch's."""
    caveats = ["population", "stability", "cut_of_continuum", "made_by_batch"]
    return tests.merge(nodes.filter(caveats), "left")
