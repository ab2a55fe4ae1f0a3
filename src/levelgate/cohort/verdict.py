"""The scores in brief: a table, and the few sentences that a run ends with."""

import numpy as np
import pandas as pd

from levelgate.cohort.evaluation import paired_interval
from levelgate.io.sheet import COMBINED

BASELINE = "moments"
_CONFOUNDED = 0.6  # The AUC of the batch alone above which the headline carries a warning.


def summary(scores: pd.DataFrame, warning: str) -> pd.DataFrame:
    """For each method and tube: F1 over the splits, and its paired gain on the baseline."""
    rows = []
    for (method, tube), own in scores.groupby(["method", "tube"], sort=False):
        low, median, high = own.f1.quantile([0.025, 0.5, 0.975])
        baseline = scores.f1[(scores.method == BASELINE) & (scores.tube == tube)].to_numpy()
        compared = len(baseline) and method != BASELINE
        gain = paired_interval(own.f1.to_numpy() - baseline) if compared else [np.nan] * 3
        rows.append(
            {"method": method, "tube": tube, "mean_f1": own.f1.mean(), "median_f1": median}
            | {"f1_2.5%": low, "f1_97.5%": high}
            | dict(own[["auc", "sensitivity", "specificity"]].mean())
            | dict(zip(["gain_on_moments", "gain_low", "gain_high"], gain, strict=True))
            | {"warning": warning}
        )
    return pd.DataFrame(rows)


def headline(
    brief: pd.DataFrame, other_splits: pd.DataFrame, method: str, positive: str, is_simulated: bool
) -> list[str]:
    """The score of the method chosen beforehand, not of whichever came out best. Then warnings."""
    combined = brief[brief.tube == COMBINED].set_index("method")
    own = combined.loc[method]
    sentence = (
        f"{'Simulated cohort. ' * is_simulated}'{positive}' against the rest, "
        "on held-out subjects: "
        f"mean F1 {own.mean_f1:.2f} with {method} (95% of splits: {own['f1_2.5%']:.2f} to "
        f"{own['f1_97.5%']:.2f}; AUC {own.auc:.2f})."
    )
    if method != BASELINE and BASELINE in combined.index:
        sentence += f" The baseline, channel moments: {combined.mean_f1[BASELINE]:.2f}."
    lines = [sentence, own.warning]
    checks = other_splits[(other_splits.method == method) & (other_splits.tube == COMBINED)]
    checks = checks.set_index("split")
    if "batch alone" in checks.index and checks.auc["batch alone"] >= _CONFOUNDED:
        across = checks.auc["leave one batch out"]
        lines.append(
            "Batch and condition are confounded: the batch alone predicts the condition with AUC "
            f"{checks.auc['batch alone']:.2f}, so this score may reflect the batches. "
            "On batches left "
            + (
                "out of training it cannot be tested."
                if np.isnan(across)
                else f"out of training the AUC is {across:.2f}."
            )
        )
    return [line for line in lines if line]
