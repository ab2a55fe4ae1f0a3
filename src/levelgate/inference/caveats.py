"""Reasons to doubt a population, which stand beside its tests."""

import pandas as pd

UNSTABLE = 0.7  # A population whose stability is lower often comes out another way.


def with_caveats(tests: pd.DataFrame, nodes: pd.DataFrame) -> pd.DataFrame:
    """Beside each test, whether its population is stable, and bounded by valleys."""
    return tests.merge(nodes[["population", "stability", "cut_of_continuum"]], "left")
