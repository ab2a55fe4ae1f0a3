"""The search for events that are already in memory."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from natsort import natsorted
from numpy.typing import ArrayLike

from levelgate.arrays import LARGEST, MAX_CHANNELS, as_count
from levelgate.cohort.conditions import is_baseline, spellings
from levelgate.cohort.design import Column, Comparison, StudyDesign
from levelgate.errors import InputError, listing
from levelgate.findings.describing import Markers
from levelgate.findings.search import TubeSearch
from levelgate.findings.table import findings_table, listed
from levelgate.findings.units import Samples
from levelgate.inference.confounding import design_warnings
from levelgate.repeats import original_rows

_MOST_GROUPS = 12


def find_differences(
    samples: Sequence[pd.DataFrame],
    outcome: ArrayLike,
    subjects: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    seed: int = 0,
    *,
    covariates: pd.DataFrame | None = None,
    observed: ArrayLike | None = None,
) -> pd.DataFrame:
    """The gates whose shares differ most with the outcome, significant or not, best first.

    `samples` are tables of transformed events with the same columns, and the other arguments have
    an entry for each sample. An `outcome` of text, or of two numbers, is groups, and every pair is
    compared. Text is read as in a sheet, with a name such as "control" as the baseline; a
    `pd.Categorical` starts with its baseline. Other numbers are a numeric outcome or, with
    `observed` (false where censored), a time. A subject who appears under
    several outcomes is paired. The result is like a run's findings.tsv, with each gate's limits
    in `gate` and each sample's share of events in `shares`.
    """
    columns, events = _events(samples)
    design = _design(len(events), outcome, subjects, batches, covariates, observed)
    if design.why_no_tests:
        raise InputError(f"There is nothing to compare: {design.why_no_tests}.")
    having = {str(at): own for at, own in enumerate(events) if len(own)}
    distinct = {at: own[original_rows(own)] for at, own in having.items()}
    sizes = np.array([len(own) for own in distinct.values()])
    known = Samples(list(having), sizes, having.__getitem__, distinct.__getitem__)
    markers = Markers.as_given([" ".join(map(str, np.atleast_1d(one))).strip() for one in columns])
    search = TubeSearch("1", known, markers, lambda _: {}, as_count(seed, "seed", 0))
    if not (searches := search.under(design)):
        reasons = design_warnings(design) or ["Too few of the samples have events."]
        raise InputError(f"Nothing can be compared. {' '.join(reasons)}")
    found = listed(searches)

    table = findings_table(found).drop(columns=["population", "population_gate"])
    gates = [
        {columns[one.channel]: tuple(one.linear.tolist()) for one in each.finding.own}
        for each in found
    ]
    shares = np.full((len(found), len(events)), np.nan)
    for row, each in zip(shares, found, strict=True):
        row[list(map(int, having))] = each.finding.shares
    return table.assign(gate=gates, shares=list(shares))


def _events(samples: Sequence[pd.DataFrame]) -> tuple[list[Any], list[np.ndarray]]:
    is_listed = isinstance(samples, Sequence) and len(samples)
    if not is_listed or not all(isinstance(one, pd.DataFrame | np.ndarray) for one in samples):
        raise InputError("samples must be a list with one DataFrame of events for each sample.")
    tables = list(map(pd.DataFrame, samples))
    columns, events = tables[0].columns, []
    if not 0 < len(columns) <= MAX_CHANNELS or columns.has_duplicates:
        raise InputError(f"samples[0] needs 1 to {MAX_CHANNELS:,} columns with different names.")
    for at, table in enumerate(tables):
        if len(odd := columns.symmetric_difference(table.columns, sort=False)):
            raise InputError(f"samples[{at}] and samples[0] differ in the columns {listing(odd)}.")
        values = table[columns].apply(pd.to_numeric, errors="coerce").to_numpy(float)
        if len(bad := columns[~(np.abs(values) < LARGEST).all(axis=0)]):
            raise InputError(f"samples[{at}] needs finite numbers in {listing(bad)}.")
        events.append(np.ascontiguousarray(values, np.float32))
    if not any(map(len, events)):
        raise InputError("No sample has an event.")
    return columns.tolist(), events


def _design(
    n: int,
    outcome: ArrayLike,
    subjects: ArrayLike | None,
    batches: ArrayLike | None,
    covariates: pd.DataFrame | None,
    observed: ArrayLike | None,
) -> StudyDesign:
    def entries(name: str, given: object) -> pd.Series:
        if np.ndim(given) != 1 or len(values := pd.Series(given)) != n:
            raise InputError(f"{name} must have one entry for each of the {n} samples.")
        return values.set_axis(map(str, range(n))).dropna()

    def column(name: str, values: pd.Series, is_numeric: bool) -> Column:
        if is_numeric and not (_is_number(values) and np.isfinite(values.astype(float)).all()):
            raise InputError(f"{name} must hold only finite numbers.")
        return Column(name, values.astype(float if is_numeric else str).to_dict(), is_numeric)

    names = entries("subjects", range(n) if subjects is None else subjects)
    if len(names) < n:
        raise InputError("subjects lacks an entry. Name the subject of every sample.")
    adjusted = [] if batches is None else [column("batch", entries("batches", batches), False)]
    for name, given in pd.DataFrame(covariates).items():
        values = entries(f"The covariate {name}", given)
        adjusted.append(column(f"covariate {name}", values, _is_number(values)))

    values, seen, groups = entries("outcome", outcome).infer_objects(), None, []
    if observed is None and values.dtype == object:
        values = values.astype(str).map(spellings(values.astype(str))).replace("", None).dropna()
    if observed is not None:
        seen = column("observed", entries("observed", observed), True)
        if len(seen.values) < n or not set(seen.values.values()) <= {0, 1}:
            raise InputError("observed must be True or False for every sample.")
    elif not _is_number(values) or values.nunique() <= 2:
        groups = _groups(values)
    comparisons = [Comparison(later, [first]) for first, later in combinations(groups, 2)]
    tested = column("outcome", values, not groups)
    return StudyDesign(names.astype(str).to_dict(), tested, seen, groups, comparisons, adjusted)


def _is_number(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values.infer_objects())


def _groups(values: pd.Series) -> list[str]:
    if values.nunique() > _MOST_GROUPS:
        raise InputError(f"outcome has {values.nunique()} groups; the limit is {_MOST_GROUPS}.")
    if isinstance(values.dtype, pd.CategoricalDtype):
        return list(map(str, values.sort_values().unique()))
    groups = list(map(str, natsorted(values.unique())))
    return sorted(groups, key=lambda group: not is_baseline(group))
