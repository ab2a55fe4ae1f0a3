"""How much of the differences between samples goes with their batch."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from levelgate.cohort.tube import Tube

MARK = "made_by_batch"
# A batch made a population if it is so many times commoner in one batch than in another, if the
# batches explain so much of its log share, and if chance would seldom give that.
_FOLD, _EXPLAINED, _LEVEL = 9, 1 / 3, 0.01
_FEWEST_EVENTS = 50  # Of a sample whose quantiles are worth comparing.
_COLUMNS = ["tube", "kind", "population", "name", "explained_before", "explained", "p_value", MARK]
_COLUMNS += ["mean_share", "left_in_controls"]


def _of_subjects(
    values: pd.DataFrame, samples: pd.DataFrame, batches: Mapping[str, str]
) -> pd.DataFrame:
    """A mean for each batch and subject. Both tables have the files as their index."""
    own = values[values.index.isin(list(batches))]
    return own.groupby([own.index.map(batches), samples.subject[own.index]]).mean()


def explained(values: pd.DataFrame) -> pd.DataFrame:
    """The adjusted R² of each column, and its p-value. Columns of one name count together.

    The first level of the index is the batch.
    """
    n, k = len(values), values.index.get_level_values(0).nunique()
    residuals = values - values.groupby(level=0).transform("mean")
    within, total = (
        (one**2).sum().groupby(level=0, sort=False).sum()
        for one in (residuals, values - values.mean())
    )
    if not 1 < k < n:
        return pd.DataFrame({"explained": np.nan, "p_value": np.nan}, total.index)
    left = within / (n - k) / (total / (n - 1))
    ratio = (total - within) / (k - 1) / (within / (n - k))
    return pd.DataFrame(
        {"explained": (1 - left).clip(lower=0), "p_value": fdtrc(k - 1, n - k, ratio.clip(lower=0))}
    )


def populations_by_batch(counted: pd.DataFrame, batches: Mapping[str, str]) -> pd.DataFrame:
    """A row for each population, from a row for each file and population."""
    counted = counted[counted.of_events > 0]
    shares = counted.pivot(index="file", columns="population", values="share")
    shares = _of_subjects(shares, counted.groupby("file").first(), batches)
    means = shares.groupby(level=0).mean()
    # Shares far below a population's usual one are all much the same.
    table = explained(np.log(shares + 0.05 * means.max() + 1e-9)).add_prefix("batch_")
    table["largest_batch"] = means.idxmax() if len(means) else ""
    table["largest_batch_part"] = means.max() / means.sum()
    is_uneven = means.max() > _FOLD * means.min()
    table[MARK] = (
        is_uneven & (table.batch_explained >= _EXPLAINED) & (table.batch_p_value <= _LEVEL)
    )
    return table.rename_axis("population").reset_index()


def _quantiles(tube: Tube, key: str) -> pd.DataFrame:
    """Five of each marker, for each file."""
    notes = {file: own for file, own in tube.notes.items() if own["events_used"] >= _FEWEST_EVENTS}
    quantiles = [np.ravel(own[key][1:-1]) for own in notes.values()]
    return pd.DataFrame(quantiles, list(notes), tube.calibration.labels * 5, float)


def _markers(tube: Tube, batches: Mapping[str, str], controls: Mapping[str, str]) -> pd.DataFrame:
    samples = tube.samples().set_index("file")

    def by_batch(values: pd.DataFrame) -> pd.Series:
        return explained(_of_subjects(values, samples, batches)).explained

    def between_runs(values: pd.DataFrame) -> pd.Series:
        own = values[values.index.isin(list(controls))]
        gaps = own - own.groupby(own.index.map(controls)).transform("mean")
        return gaps.abs().sum().groupby(level=0).sum()

    after = _quantiles(tube, "summary")
    table = pd.DataFrame({"explained": by_batch(after)})
    if tube.calibration.is_aligned:
        before = _quantiles(tube, "summary_before")
        table["explained_before"] = by_batch(before)
        table["left_in_controls"] = between_runs(after) / between_runs(before).replace(0, np.nan)
    return table.rename_axis("name").reset_index()


def batches_table(
    tube: Tube, nodes: pd.DataFrame, batches: Mapping[str, str], controls: Mapping[str, str]
) -> pd.DataFrame:
    """Of a tube's markers and populations. `nodes` has the columns of `populations_by_batch`."""
    markers = _markers(tube, batches, controls).assign(kind="marker", **{MARK: False})
    populations = nodes.rename(columns=lambda name: name.removeprefix("batch_"))
    table = pd.concat([markers, populations.assign(kind="population")]).assign(tube=tube.name)
    return table.reindex(columns=_COLUMNS)


def made_by_batches(nodes: pd.DataFrame) -> list[str]:
    return nodes["name"][nodes[MARK]].tolist() if MARK in nodes else []
