"""Facts about how the samples were measured, which could pass for a difference in their cells.

Dates, instruments and voltages are read from the headers here, and only their keywords and the
names of the files go any further.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from natsort import natsorted

from levelgate.cohort.classes import Classes
from levelgate.cohort.samples import Key
from levelgate.errors import listing
from levelgate.io.sample import Acquisition

BATCH, EVENT_COUNT = "batch", "event count"
COVARIATE = "covariate "  # And then its header.
_OTHER_TRANSFORM = 1.25  # As between the cofactors 5 and 15.
_OTHER_GAIN = 1.05  # Voltages this far apart change a photomultiplier's gain by about 40%.


@dataclass
class Measured:
    """How one file was measured."""

    file: str
    key: Key
    tube: str
    events: int
    compensation: str
    acquisition: Acquisition
    detectors: list[str]  # Of the channels that are used.
    height: float = np.nan  # How high its markers reach, if another program transformed them.


@dataclass
class Nuisance:
    name: str
    values: np.ndarray  # (visits, columns), each from 0 to 1.
    differing: str = ""  # The keywords and files, where a setting of the instrument differs.
    changes_scale: bool = False  # Enough to move populations, whatever the conditions.


def of_batches(classes: Classes) -> Nuisance:
    return Nuisance(BATCH, pd.get_dummies(classes.batches).to_numpy(float))


def _of_covariates(classes: Classes) -> Iterator[Nuisance]:
    for name, column in classes.covariates.items():
        if (column.isna() | (column == "")).groupby(classes.labels).all().any():
            continue  # Only its absence would predict the class.
        if column.dtype == float:
            yield Nuisance(
                f"{COVARIATE}{name}", column.rank(pct=True).fillna(-1).to_numpy()[:, None]
            )
        elif (column != classes.batches).any():
            yield Nuisance(f"{COVARIATE}{name}", pd.get_dummies(column).to_numpy(float))


def nuisances(classes: Classes, files: Sequence[Measured]) -> Iterator[Nuisance]:
    """Each nuisance that varies among the visits."""
    keys = set(classes.keys)
    files = [one for one in files if one.key in keys]

    def by_visit(by_file: pd.DataFrame, how: str = "mean") -> pd.DataFrame:
        index = pd.MultiIndex.from_tuples([(*one.key, one.tube) for one in files])
        joined = by_file.set_axis(index).astype(float).groupby(level=[0, 1, 2]).agg(how)
        return joined.unstack().reindex(classes.keys)

    def categories(names: list[str]) -> np.ndarray:
        return by_visit(pd.get_dummies(names)).fillna(0).to_numpy()

    def ranks(by_file: pd.DataFrame, how: str = "mean") -> np.ndarray:
        values = by_visit(by_file, how)
        return values.loc[:, values.nunique() > 1].rank(pct=True).fillna(0.5).to_numpy()

    found = [
        of_batches(classes),
        *_of_covariates(classes),
        Nuisance(EVENT_COUNT, ranks(pd.DataFrame([one.events for one in files]), "sum")),
        Nuisance("run date", ranks(_days([one.acquisition.date for one in files]))),
        Nuisance("instrument", categories([one.acquisition.instrument for one in files])),
        Nuisance("compensation", categories([one.compensation for one in files])),
    ]
    for name, keyword, apart in ("voltages", "voltages", _OTHER_GAIN), ("range", "ranges", 1.5):
        stated = [getattr(one.acquisition, keyword) for one in files]
        values = _settings(files, stated)
        values = _detector_ranges(values) if name == "range" else values
        if values.size:
            by_tube = values.groupby([one.tube for one in files])
            is_far = bool((by_tube.max() > apart * by_tube.min()).any(axis=None))
            found.append(Nuisance(name, ranks(values), _differing(files, stated, values), is_far))
    heights = pd.DataFrame([one.height for one in files])
    by_tube = heights.groupby([one.tube for one in files])
    if (by_tube.max() > _OTHER_TRANSFORM * by_tube.min()).any(axis=None):
        found.append(Nuisance("earlier transform", ranks(heights)))
    yield from (one for one in found if np.ptp(one.values, axis=0).any())


def _days(dates: list[str]) -> pd.DataFrame:
    """Dates as numbers. If some cannot be read, equal ones still get equal numbers."""
    with warnings.catch_warnings(action="ignore"):
        parsed = pd.to_datetime(pd.Series(dates), format="mixed", errors="coerce", utc=True)
    if parsed.notna().sum() < sum(map(bool, dates)):
        return pd.DataFrame(np.unique(dates, return_inverse=True)[1])
    return pd.DataFrame(parsed.rank(method="dense"))


def _settings(
    files: Sequence[Measured], stated: Sequence[dict[str, tuple[str, float]]]
) -> pd.DataFrame:
    rows = [
        {detector: own[detector][1] for detector in one.detectors if detector in own}
        for one, own in zip(files, stated, strict=True)
    ]
    return pd.DataFrame(rows, index=range(len(files)), dtype=float)


def _detector_ranges(ranges: pd.DataFrame) -> pd.DataFrame:
    """Many programs write a file's largest value as its range. A detector's is a round number."""
    powers = [base ** np.round(np.log(ranges) / np.log(base)) for base in (2.0, 10.0)]
    rounded = powers[0].where((powers[0] / ranges - 1).abs() < 0.005, powers[1])
    is_round = ((rounded / ranges - 1).abs() < 0.005) | ranges.isna()
    return rounded.loc[:, is_round.all()]


def _differing(
    files: Sequence[Measured], stated: Sequence[dict[str, tuple[str, float]]], values: pd.DataFrame
) -> str:
    by_tube = values.groupby([one.tube for one in files])
    usual = by_tube.transform(lambda own: own.mode().min())
    rows, columns = np.nonzero(((values != usual) & values.notna()).to_numpy())
    places = zip(rows.tolist(), values.columns[columns], strict=True)
    keywords = {stated[row][detector][0] for row, detector in places}
    names = [files[row].file for row in np.unique(rows)]
    return f"{listing(natsorted(keywords), 6)} in {listing(names, 12)}" if names else ""
