"""The tables of tests: every contrast, for one tube."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign
from levelgate.inference.abundance import compare_shares
from levelgate.inference.contrasts import Contrast, contrasts
from levelgate.inference.effects import plain_effects
from levelgate.inference.hazards import hazard_ratios
from levelgate.inference.multiplicity import ALL_GROUPS, across
from levelgate.inference.states import compare_levels

_POPULATION = ["tube", "population", "name", "mostly_one_subject"]


def _by_file(populations: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The samples that have events, and all columns with a level for each population."""
    having = populations[populations.of_events > 0].set_index(["file", "population"])
    files = having.groupby("file", sort=False)[["of_events", "distinct_events"]].first()
    return files, having.select_dtypes("number").unstack().loc[files.index]


def differences(populations: pd.DataFrame, design: StudyDesign, seed: int) -> pd.DataFrame:
    """One tube's tests of abundance. `populations` has a row for each file and population."""
    return _tests_of_shares(populations, _POPULATION, "of_events", design, seed)


def parent_differences(
    populations: pd.DataFrame, parents: pd.DataFrame, design: StudyDesign, seed: int
) -> pd.DataFrame:
    """The same for each one's share of its parent, in the samples that have that parent.

    A population with no parent but all events has had its test in `differences`.
    """
    within = populations.loc[populations.parent.isin(parents["name"]), parents.columns]
    described = ["tube", "population", "name", "parent", "mostly_one_subject"]
    return _tests_of_shares(pd.concat([parents, within]), described, "of_parent", design, seed)


def _tests_of_shares(
    populations: pd.DataFrame, described: list[str], whole: str, design: StudyDesign, seed: int
) -> pd.DataFrame:
    types = populations[described].drop_duplicates()
    counted = populations[["file", "population", "count", "of_events", "distinct_events"]]
    files, wide = _by_file(counted.assign(whole=populations[whole]))
    wholes = wide["whole"][types.population]
    shares = (wide["count"][types.population] / wholes).to_numpy()
    events = wholes.mul(files.distinct_events / files.of_events, axis=0).to_numpy()

    def test(contrast: Contrast) -> pd.DataFrame:
        own = shares[contrast.rows]
        table = compare_shares(contrast, own, events[contrast.rows], seed)
        if design.events and table.p_value.notna().any():
            names = files.index.to_series().iloc[contrast.rows]
            outcome = design.outcome.of(names).to_numpy(), design.events.of(names).to_numpy()
            padded = own + 1 / np.maximum(np.median(events, axis=0), 1)
            table = table.join(hazard_ratios(contrast, padded, *outcome))
        return plain_effects(contrast, own, "share").join(
            table.assign(gap=np.log(table.fold_change))
        )

    return _under_each_contrast(types, design, files, test)


def states(
    populations: pd.DataFrame, markers: pd.DataFrame, design: StudyDesign, seed: int
) -> pd.DataFrame:
    """One tube's tests of state. `markers` has a row for each population and tested marker."""
    files, wide = _by_file(populations)
    levels = wide[list(zip(markers.column, markers.population, strict=True))].to_numpy()
    distinct = files.distinct_events / files.of_events
    events = wide["count"][markers.population].mul(distinct, axis=0).to_numpy()

    def test(contrast: Contrast) -> pd.DataFrame:
        own, spreads = levels[contrast.rows], markers.spread.to_numpy()
        totals = files.distinct_events.to_numpy()[contrast.rows]
        table = compare_levels(contrast, own, events[contrast.rows], totals, spreads, seed)
        return plain_effects(contrast, own, "level").join(
            table.assign(gap=table.difference / spreads)
        )

    return _under_each_contrast(markers.drop(columns=["column", "spread"]), design, files, test)


def _under_each_contrast(
    features: pd.DataFrame,
    design: StudyDesign,
    files: pd.DataFrame,
    test: Callable[[Contrast], pd.DataFrame],
) -> pd.DataFrame:
    each = contrasts(design, files.index.to_series())
    tests = {contrast.name: test(contrast) for contrast in each}
    if len(tests) > 1:
        tests[ALL_GROUPS] = across(list(tests.values()))
    features = features.reset_index(drop=True)
    table = pd.concat(features.assign(contrast=name).join(own) for name, own in tests.items())
    table.insert(features.shape[1] + 1, "test", table.pop("test"))
    return table
