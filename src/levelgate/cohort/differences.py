"""Which populations differ between the conditions, with the subject as the unit."""

import numpy as np
import pandas as pd
from scipy import stats

_FEWEST_PAIRS = 3


def differences(populations: pd.DataFrame, positive: str) -> pd.DataFrame:
    """One test for each population of each tube, adjusted by Benjamini and Hochberg's rule."""
    labelled = populations[populations.condition != ""]
    labelled = labelled.assign(is_positive=labelled.condition == positive)
    keys = ["tube", "population", "name", "mostly_one_subject"]
    visits = labelled.groupby([*keys, "subject", "is_positive", "visit"], sort=False)[
        ["count", "of_events"]
    ].sum()
    shares = (
        (visits["count"] / visits.of_events)
        .groupby([*keys, "subject", "is_positive"], sort=False)
        .mean()
    )
    rows = [
        dict(zip(keys, key, strict=True)) | _compare(own.droplevel(keys).unstack())
        for key, own in shares.groupby(keys, sort=False)
    ]
    table = pd.DataFrame(rows)
    table["p_adjusted"] = stats.false_discovery_control(table.p_value)
    return table.sort_values("p_value", kind="stable")


def _compare(shares: pd.DataFrame) -> dict[str, object]:
    """`shares` has a row for each subject, and the columns True and False.

    Subjects seen in both conditions are tested in pairs, if they are at least as many as the
    smaller group of the others. Otherwise the others are compared, and these are left out.
    """
    paired = shares.dropna()
    positive, negative = (shares.drop(paired.index)[side].dropna() for side in (True, False))
    if len(paired) >= max(min(len(positive), len(negative)), _FEWEST_PAIRS) or not min(
        len(positive), len(negative)
    ):
        positive, negative, test = paired[True], paired[False], "Wilcoxon signed-rank"
        changes = (positive - negative)[positive != negative]
        ranks = changes.abs().rank()
        effect = (ranks * np.sign(changes)).sum() / max(ranks.sum(), 1)
        p_value = stats.wilcoxon(changes).pvalue if len(changes) else 1.0
    else:
        test, (wins, p_value) = "Mann-Whitney", stats.mannwhitneyu(positive, negative)
        if (positive == 0).sum() + (negative == 0).sum() > 1:
            p_value = _p_with_zeros(positive, negative, wins)
        effect = 2 * wins / (len(positive) * len(negative)) - 1
    return {
        "test": test,
        "positive_subjects": len(positive),
        "negative_subjects": len(negative),
        "positive_mean_share": positive.mean(),
        "negative_mean_share": negative.mean(),
        "effect_size": effect,  # Rank-biserial correlation: 1 if every positive subject has more.
        "p_value": np.nan_to_num(p_value, nan=1.0),
    }


def _p_with_zeros(positive: pd.Series, negative: pd.Series, wins: float) -> float:
    """Mann-Whitney's p-value for a population that many subjects lack.

    The normal approximation would then call a single subject significant. So count exactly how
    those who have it could fall into the groups, and approximate only their ranks.
    """
    n, total = len(positive), len(positive) + len(negative)
    present = (positive > 0).sum() + (negative > 0).sum()
    k = np.arange(max(n + present - total, 0), min(n, present) + 1)
    absent_negatives = len(negative) - (present - k)
    expected = k * (present - k) / 2 + (n + k) * absent_negatives / 2
    spread = np.sqrt(k * (present - k) * (present + 1) / 12) + 1e-9
    chances = stats.hypergeom.pmf(k, total, present, n)
    tails = [
        chances @ stats.norm.cdf((side * (wins - expected) + 0.25) / spread) for side in (1, -1)
    ]
    return min(2 * min(tails), 1.0)
