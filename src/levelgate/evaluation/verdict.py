"""The scores in brief: a table, and what the headline says of the classifier."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from levelgate.cohort.classes import Classes
from levelgate.cohort.samples import COMBINED
from levelgate.cohort.shuffling import LEVEL
from levelgate.errors import listing
from levelgate.evaluation.intervals import paired_interval
from levelgate.evaluation.nuisances import BATCH, COVARIATE, EVENT_COUNT

BASELINE = "moments"
_CONFOUNDED = 0.6  # The AUC of the batch alone above which the headline carries a warning.
_TELLING = 0.9  # The same for another nuisance, in a study too small for it to be significant.


def summary(scores: pd.DataFrame, warning: str) -> pd.DataFrame:
    """For each method and tube: F1 over the splits, and its paired gain on the baseline."""
    rows = []
    for (method, tube), own in scores.groupby(["method", "tube"], sort=False):
        low, median, high = own.f1.quantile([0.025, 0.5, 0.975])
        baseline = scores.f1[(scores.method == BASELINE) & (scores.tube == tube)].to_numpy()
        compared = len(baseline) and method != BASELINE
        gain = paired_interval(own.f1.to_numpy() - baseline) if compared else [np.nan] * 3
        row = {"method": method, "tube": tube, "mean_f1": own.f1.mean(), "median_f1": median}
        row |= {"f1_2.5%": low, "f1_97.5%": high}
        row |= dict(own[["auc", "sensitivity", "specificity"]].mean())
        row |= zip(["gain_on_moments", "gain_low", "gain_high"], gain, strict=True)
        rows.append(row | {"warning": warning})
    return pd.DataFrame(rows)


@dataclass
class Verdict:
    """How the method chosen beforehand, and not the best one, stands to chance."""

    p_value: float  # NaN if the design allows no finding.
    finding: str
    scores: str
    warnings: list[str]
    is_in_doubt: bool  # Something other than the cells predicts the condition.


def verdict(
    brief: pd.DataFrame, other_splits: pd.DataFrame, chance: pd.DataFrame, classes: Classes
) -> Verdict:
    test, nuisances = chance.iloc[0], chance.iloc[1:]
    method, adjusted = test.predictor, listing(classes.covariates.columns)
    combined = brief[brief.tube == COMBINED].set_index("method")
    own = combined.loc[method]
    checks = other_splits[(other_splits.method == method) & (other_splits.tube == COMBINED)]
    across = checks.auc[checks.split == "leave one batch out"].mean()
    warnings = [_warning(nuisance, across) for _, nuisance in nuisances.iterrows()]
    warnings = [warning for warning in warnings if warning]
    if own.auc == test.chance_auc == 0.5:
        warnings.append(
            f"{method} gave every subject the same score, as when it finds only one cluster, so "
            "this says nothing about the conditions. Try another `classifier`."
        )

    # Event counts were matched, so they cannot be behind the score.
    rivals = nuisances[nuisances.predictor != EVENT_COUNT]
    is_in_doubt = any(_predicts(nuisance) for _, nuisance in rivals.iterrows())

    if len(classes.names) == 2:
        task = f"'{classes.names[1]}' against '{classes.names[0]}'"
    else:
        task = f"Averaged over {len(classes.names)} groups"
    sentences = [
        f"{task}, on held-out subjects: mean F1 {own.mean_f1:.2f} with {method} (95% of splits: "
        f"{own['f1_2.5%']:.2f} to {own['f1_97.5%']:.2f}; AUC {own.auc:.2f})."
    ]
    if test.least_p < 1:
        where = f" among subjects alike in {adjusted}" if adjusted else ""
        shuffled = f"F1 {test.chance_f1:.2f}, AUC {test.chance_auc:.2f}"
        sentences.append(f"With the conditions shuffled{where}: {shuffled}.")
    if method != BASELINE and BASELINE in combined.index:
        sentences.append(f"The baseline, channel moments: F1 {combined.mean_f1[BASELINE]:.2f}.")
    if apart := sorted({one.condition for one in classes.visits} - {*classes.class_of, ""}):
        sentences.append(f"Not trained on: {listing(apart, 12)}.")
    p_value = np.nan if test.least_p > LEVEL else test.p_value if test.auc > 0.5 else 1
    warnings = [*filter(None, [own.warning]), *warnings]
    return Verdict(p_value, _finding(test, adjusted), " ".join(sentences), warnings, is_in_doubt)


def _finding(test: pd.Series, adjusted: str) -> str:
    p_value = f"permutation p = {test.p_value:.2g}"
    if _beats_chance(test):
        return f"the conditions can be told apart ({p_value})."
    if test.least_p >= 1:
        return f"nothing can tell the conditions from {adjusted}."
    if test.least_p > LEVEL:
        alike = f" alike in {adjusted}" if adjusted else ""
        return (
            f"with so few subjects{alike}, no score can be told from chance ({p_value}; the least "
            f"possible is {test.least_p:.2g})."
        )
    return f"the score is no better than chance ({p_value})."


def _beats_chance(predictor: pd.Series) -> bool:
    return predictor.p_value <= LEVEL and predictor.auc > 0.5


def _predicts(nuisance: pd.Series) -> bool:
    enough = _CONFOUNDED if nuisance.predictor == BATCH else _TELLING
    return _beats_chance(nuisance) or nuisance.auc >= enough


def _warning(nuisance: pd.Series, auc_across_batches: float) -> str:
    name, evidence = nuisance.predictor, f"AUC {nuisance.auc:.2f} (p = {nuisance.p_value:.2g})"
    predicts = _predicts(nuisance)
    differing = f" The odd ones out: {nuisance.differing}." if nuisance.differing else ""
    if predicts and name == BATCH:
        across = "it cannot be tested"
        if not np.isnan(auc_across_batches):
            across = f"the AUC is {auc_across_batches:.2f}"
        return (
            "Batch and condition are confounded: the batch alone predicts the condition with "
            f"{evidence}, so this score may reflect the batches. On batches left out of training "
            f"{across}."
        )
    if predicts and name == EVENT_COUNT:
        return (
            f"The event count alone predicts the condition, with {evidence}. Counts were matched "
            "before scoring and testing, but the samples may have been handled differently."
        )
    if predicts and name.startswith(COVARIATE):
        return (
            f"The {name} alone predicts the condition, with {evidence}. The p-values allow for "
            "that, but F1 and AUC do not."
        )
    if predicts:
        return (
            f"The files' {name} alone can predict the condition, with {evidence}, so any "
            f"difference may come from the measurement and not from the cells.{differing}"
        )
    if nuisance.changes_scale:
        return f"The files differ in {name}, which can split one population in two.{differing}"
    return ""
