"""Which markers change within a population: tests of their mean levels."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from levelgate.inference.contrasts import Contrast
from levelgate.inference.engine import compare


def compare_levels(
    contrast: Contrast,
    levels: np.ndarray,
    events: np.ndarray,
    totals: np.ndarray,
    spreads: np.ndarray,
    seed: int,
) -> pd.DataFrame:
    """`levels` and `events` are (the contrast's samples, markers of populations).
    `totals` are all of each sample's events.

    `spreads` are the standard deviations among a population's events. Levels are tested in those
    units, in which markers of any scale can lend each other their variance. They are means, since
    the median of a skewed marker depends on the number of events.
    """
    units = np.where(spreads > 0, spreads, 1)
    kept = _evened_out(contrast, totals)
    noise = 1 / (np.maximum(events, 1) * kept[:, None])
    tests = compare(contrast, levels / units, noise, seed, feigned=1 - kept)
    slope, reach = tests.pop("slope") * units, tests.pop("reach") * units
    return tests.assign(
        difference=slope, difference_low=slope - reach, difference_high=slope + reach
    )


def _evened_out(contrast: Contrast, totals: np.ndarray) -> np.ndarray:
    """The share of each sample's events to reckon with, so that no end of the outcome has more.

    In small files, subjects who have much of a population carry its level, and in large files all
    subjects do. Where a level follows the share, that alone would make a difference.
    """
    if contrast.is_paired or not contrast.varies:
        return np.ones(len(totals))
    ranks = rankdata(contrast.x)
    usual = np.polyfit(ranks, np.log(totals), 1)[0] * ranks
    return np.exp(usual.min() - usual)
