"""Which populations are more or less common: tests of their shares, and fold changes."""

import numpy as np
import pandas as pd

from levelgate.inference.contrasts import Contrast
from levelgate.inference.engine import TOO_FEW, compare

_PADDING = 2.0  # Events, added so that a share of zero has a logarithm.
_FOLDS = ["fold_change", "fold_low", "fold_high"]
_UNSEEN = 0.25  # Events: what a population that is absent from a typical sample is taken to have.


def compare_shares(
    contrast: Contrast, shares: np.ndarray, events: np.ndarray, seed: int
) -> pd.DataFrame:
    """`shares` is (the contrast's samples, populations), each of a number of distinct `events`.

    `events` has one column, or one for each population. A share of no events is NaN.
    """
    if not contrast.varies:
        return pd.DataFrame(
            {"test": TOO_FEW} | dict.fromkeys([*_FOLDS, "p_value"], np.nan), range(shares.shape[1])
        )
    is_known, events = ~np.isnan(shares), np.maximum(events, 1)
    usual_events = np.median(events, axis=0)
    padding = _PADDING / _few_events(contrast, events)
    values = _log_odds(shares, events, padding)
    typical = np.clip(_share_at(_mean(values, is_known), padding), padding / 4, 1 - padding / 4)
    steepness = 1 / (typical + padding) + 1 / (1 - typical + padding)
    noise = steepness**2 * typical * (1 - typical) / events
    tests = compare(contrast, values, noise, seed)

    # The fitted line passes through the mean of the samples. Two groups lie at 0 and 1 on it.
    weights = is_known / (1 / events + 1 / usual_events)
    centre = _mean(values, weights)
    middle = _mean(contrast.x[:, None], weights) if contrast.comparison else 0.5

    def fold_change(
        slope: np.ndarray, least: np.ndarray | float = _UNSEEN / usual_events
    ) -> np.ndarray:
        ends = centre + np.array([-middle * slope, (1 - middle) * slope])
        before, after = np.clip(_share_at(ends, padding), least, 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            return after / before

    # Where the population may be absent on one side, the interval reaches 0 or infinity.
    slope, reach = tests.pop("slope").to_numpy(), tests.pop("reach").to_numpy()
    low = np.fmin(fold_change(slope - reach), fold_change(slope - reach, least=0))
    high = np.fmax(fold_change(slope + reach), fold_change(slope + reach, least=0))
    tests[_FOLDS] = np.column_stack([fold_change(slope), low, high])
    return tests


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of each column. A missing value has no weight."""
    return np.nansum(values * weights, axis=0) / np.maximum(weights.sum(axis=0), 1e-300)


def _few_events(contrast: Contrast, events: np.ndarray) -> np.ndarray:
    """The usual number of events at whichever end of the outcome has fewer."""
    x = contrast.x
    low, high = np.quantile(x, [0, 1] if contrast.comparison else [0.25, 0.75])
    ends = events[x <= low], events[x >= high]
    usual = [np.median(end, axis=0) for end in ends]
    fewest = np.minimum(usual[0], usual[1])
    return np.maximum(fewest, 2 * _PADDING)


def _log_odds(shares: np.ndarray, events: np.ndarray, padding: np.ndarray) -> np.ndarray:
    """With one padding for all samples, and less the bias that the curve gives a noisy share.

    A padding of so many events in each sample would make a rare population seem commoner in the
    smaller files.
    """
    variance = shares * (1 - shares) / events
    inside, outside = shares + padding, 1 - shares + padding
    return np.log((inside + variance / (2 * inside)) / (outside + variance / (2 * outside)))


def _share_at(log_odds: np.ndarray, padding: np.ndarray) -> np.ndarray:
    return (1 + 2 * padding) * (1 + np.tanh(log_odds / 2)) / 2 - padding
