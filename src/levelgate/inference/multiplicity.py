"""Many tests as one, and each test allowing for the others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

ALL_GROUPS = "all groups"  # The contrast of the test across groups.


def simes(p_values: np.ndarray) -> np.ndarray:
    """Each row's p-value for "none of these differs". NaN is no test."""
    n = np.isfinite(p_values).sum(axis=-1, keepdims=True)
    return np.fmin.reduce(np.sort(p_values) * n / np.arange(1, p_values.shape[-1] + 1), axis=-1)


def across(tests: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The test across all groups. It holds for any mixture of paired and unpaired contrasts."""
    p_values = simes(np.column_stack([one.p_value for one in tests]))
    largest = pd.concat([one.effect_size.abs() for one in tests], axis=1).max(axis=1)
    name = np.where(np.isnan(p_values), tests[0].test, "Simes, over the contrasts")
    return pd.DataFrame({"test": name, "effect_size": largest, "p_value": p_values})


def adjusted(tubes: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """All tubes' tests, the clearest first, adjusted by Benjamini and Hochberg's rule.

    Their column `gap`, an effect on a common scale, only breaks ties in the order.
    """
    from scipy.stats import false_discovery_control  # Most that import this module do without it.

    table = pd.concat(tubes, ignore_index=True)
    table["p_value"] = table.pop("p_value")
    gaps = table.pop("gap").abs()
    tested = table.p_value.dropna()
    table["p_adjusted"] = pd.Series(false_discovery_control(tested), tested.index, float)
    return table.iloc[np.lexsort([-gaps, -table.effect_size.abs(), table.p_value])]
