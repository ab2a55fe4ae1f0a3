"""What the samples show before any adjustment: subjects, means and effect sizes by rank."""

from dataclasses import replace

import numpy as np
import pandas as pd

from levelgate.inference.contrasts import Contrast


def plain_effects(contrast: Contrast, values: np.ndarray, quantity: str) -> pd.DataFrame:
    """A row for each column of `values`. `quantity`, such as "share", ends the means' names."""
    own = pd.DataFrame(values)
    subject, x = contrast.subject, contrast.x
    table = pd.DataFrame({"subjects": own.groupby(subject).mean().count()})
    if not contrast.comparison:
        return table.assign(effect_size=_rank_correlation(contrast, own))
    positive, negative = (own[x == side].groupby(subject[x == side]).mean() for side in (1, 0))
    table["positive_subjects"], table["negative_subjects"] = positive.count(), negative.count()
    table[f"positive_mean_{quantity}"] = positive.mean()
    table[f"negative_mean_{quantity}"] = negative.mean()
    if contrast.is_paired:
        return table.assign(effect_size=_paired_rank_biserial(positive - negative))
    return table.assign(effect_size=_rank_biserial(positive, negative))


def subject_effects(contrast: Contrast, values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The effect sizes among some subjects, from each one's values or, in pairs, its changes."""
    own, x = pd.DataFrame(values[among]), contrast.tested[among]
    if contrast.is_paired:
        return _paired_rank_biserial(own).to_numpy()
    if contrast.comparison:
        return _rank_biserial(own[x == 1], own[x == 0]).to_numpy()
    each = np.arange(len(x))
    return _rank_correlation(replace(contrast, subject=each, x=x), own).to_numpy()


def _rank_biserial(positive: pd.DataFrame, negative: pd.DataFrame) -> pd.Series:
    """1 if every positive subject has more than every other, and -1 if less."""
    ranks, n = pd.concat([positive, negative]).round(12).rank(), positive.count()
    wins = ranks.iloc[: len(positive)].sum() - n * (n + 1) / 2
    return 2 * wins / (n * negative.count()).replace(0, np.nan) - 1


def _paired_rank_biserial(changes: pd.DataFrame) -> pd.Series:
    """A pair with no change has no rank."""
    changes = changes.round(12)
    ranks = changes.abs().replace(0, np.nan).rank()
    sizes = (ranks * np.sign(changes)).sum() / ranks.sum().clip(lower=1)
    return sizes.where(changes.count() > 0)


def _rank_correlation(contrast: Contrast, values: pd.DataFrame) -> pd.Series:
    """Spearman's, between subjects or else within them."""
    x = pd.DataFrame(np.where(values.isna(), np.nan, contrast.x[:, None]))
    ranks = []
    for part in values, x:
        by_subject = part.groupby(contrast.subject)
        own = (
            part - by_subject.transform("mean") if contrast.is_paired else by_subject.mean()
        ).rank()
        ranks.append(own - own.mean())
    lengths = np.sqrt((ranks[0] ** 2).sum() * (ranks[1] ** 2).sum())
    return (ranks[0] * ranks[1]).sum() / lengths.replace(0, np.nan)
