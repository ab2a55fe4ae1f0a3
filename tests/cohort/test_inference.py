"""The tests of abundance and state, against libraries and on cohorts with a known answer."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import Template
from scipy import stats

from benchmarks.null_designs import design_of
from benchmarks.real_tubes import Counted
from levelgate.inference import wording
from levelgate.inference.confounding import design_warnings
from levelgate.inference.contrasts import contrasts
from levelgate.inference.engine import CONFOUNDED, TOO_FEW, compare
from levelgate.inference.moderation import Prior
from levelgate.inference.multiplicity import ALL_GROUPS, adjusted
from levelgate.inference.regression import Projection
from levelgate.inference.tables import differences
from levelgate.populations.levels import Levels
from levelgate.populations.tallies import Tally
from levelgate.report import pages

SHARES = np.array([0.04, 0.3, 0.25, 0.2, 0.11, 0.1])


def cohort(rises, events=5000, spread=0.15, seed=0, shares=SHARES):
    """Each sample's first population is `rises` times as common, before the shares add up to 1."""
    rng, n, k = np.random.default_rng(seed), len(rises), len(shares)
    own = shares * rng.lognormal(0, spread, (n, k))
    own[:, 0] *= rises
    counts = rng.multinomial(np.broadcast_to(events, n), own / own.sum(axis=1, keepdims=True))
    noise = np.sqrt(0.01 + 1 / np.maximum(counts, 1))[..., None]
    markers = pd.DataFrame({"population": np.repeat(np.arange(k) + 1, 2), "marker": ["A", "B"] * k})
    markers = markers.assign(column=["mean M0", "mean M1"] * k, spread=1.0, tube="1", name="")
    return Counted(counts, noise * rng.normal(size=(n, k, 2)), markers)


def first(counted, design):
    return counted.differences(design).query("population == 1").iloc[0]


@given(st.integers(6, 30), st.integers(1, 3), st.integers(0, 99))
def test_the_projection_is_weighted_least_squares(n, k, seed):
    rng = np.random.default_rng(seed)
    Z, (x, y), weights = rng.normal(size=(n, k)), rng.normal(size=(2, n)), rng.lognormal(size=n)
    weights[0] = 0
    projection = Projection.of(weights[None], np.column_stack([Z, 2 * Z[:, 0]])[None])
    residuals = projection.rest(projection.roots * y)
    without, within = (sm.WLS(y, X, projection.roots[0] ** 2).fit() for X in (Z, np.c_[Z, x]))
    assert projection.explained(residuals, x[None]) == pytest.approx(without.ssr - within.ssr)
    assert projection.degrees_of_freedom == n - 1 - k


def test_a_lone_feature_gets_the_t_interval():
    y, side = np.random.default_rng(0).normal(size=(8, 1)), np.arange(8) % 2
    for subjects, test in (None, stats.ttest_ind), (np.arange(8) // 2, stats.ttest_rel):
        (contrast,) = contrasts(design_of(side, subjects), pd.Series(list("01234567")))
        found = compare(contrast, y, np.full((8, 1), 1e-9), 0).iloc[0]
        expected = test(y[1::2, 0], y[::2, 0]).confidence_interval()
        assert (found.slope - found.reach, found.slope + found.reach) == pytest.approx(expected)


def test_the_prior_is_recovered():
    rng, degrees = np.random.default_rng(0), np.full(20_000, 4.0)
    squares = 2 * 3 / rng.chisquare(3, 20_000) * rng.chisquare(degrees)
    prior = Prior.fit(squares, degrees, rng.uniform(1e-6, 2e-6, 20_000))
    assert (prior.degrees, prior.variance.mean()) == pytest.approx((3, 2), rel=0.05)


def test_three_against_three_show_a_large_effect_and_two_against_two_say_that_they_cannot():
    side = np.arange(6) % 2
    found = first(cohort(1 + 3 * side), design_of(side))
    assert found.p_adjusted < 0.01 and found.effect_size == 1
    tests = cohort(1 + 3 * side[:4]).differences(design_of(side[:4]))
    assert (
        set(tests.test) == {TOO_FEW}
        and tests.p_value.isna().all()
        and tests.fold_change.max() > 2.5
    )
    assert (
        "too few subjects to reach significance"
        in wording.of_abundance(tests, design_of(side[:4])).finding
    )
    assert (
        "no evidence of none"
        in wording.of_state(cohort(side + 1).states(design_of(side)), design_of(side)).finding
    )


def test_the_interval_holds_the_fold_change():
    side, true = np.arange(12) % 2, 2 / 1.04
    found = pd.DataFrame(first(cohort(1 + side, seed=seed), design_of(side)) for seed in range(40))
    assert found.fold_change.median() == pytest.approx(true, rel=0.05)
    assert ((found.fold_low < true) & (true < found.fold_high)).sum() >= 35
    assert (found.fold_high / found.fold_low).median() < 1.7


def test_the_effect_size_is_the_rank_biserial_correlation():
    side = np.arange(20) < 8
    counted = cohort(1 + 0.2 * side)
    wins = stats.mannwhitneyu(counted.counts[side, 0], counted.counts[~side, 0]).statistic
    assert first(counted, design_of(side.astype(int))).effect_size == pytest.approx(wins / 48 - 1)


def test_a_tiny_file_weighs_little():
    side = np.arange(8) % 2
    counted = cohort(1 + side, 17_000)
    clean = first(counted, design_of(side))
    counted.counts[0] = [5, 10, 8, 6, 3, 3]
    assert first(counted, design_of(side)).fold_change == pytest.approx(clean.fold_change, rel=0.15)
    counted.counts[0] *= 486
    assert first(counted, design_of(side)).fold_change < 0.8 * clean.fold_change


def test_a_rare_population_does_not_differ_by_being_missed_in_small_files():
    side, shares = np.arange(40) % 2, np.r_[[0.0005] * 60, 0.97]
    counted = cohort(np.ones(40), np.where(side, 500, 20_000), shares=shares)
    plain = counted.counts / counted.counts.sum(axis=1, keepdims=True)
    assert (stats.mannwhitneyu(plain[1::2], plain[::2]).pvalue < 0.05).mean() > 0.5
    assert (counted.differences(design_of(side)).p_value < 0.05).mean() < 0.1


def test_a_level_that_follows_the_share_does_not_differ_in_small_files():
    side = np.arange(200) % 2
    counted = cohort(np.ones(200), np.where(side, 60, 20_000), spread=0.8)
    counted.means += (
        0.2
        * np.log(counted.counts.clip(1) / np.where(side, 60, 20_000)[:, None]).clip(-2.5)[..., None]
    )
    assert counted.states(design_of(side)).p_adjusted.min() > 0.05


def test_visits_and_replicates_are_no_more_subjects():
    side, again = np.arange(8) % 2, np.repeat(np.arange(8), 6)
    counted = cohort(1 + 0.3 * side, 10**7)
    once, often = (
        first(counted, design_of(side)),
        first(counted.of_rows(again), design_of(side[again], again)),
    )
    assert often.subjects == 8 and often.p_value == pytest.approx(once.p_value, rel=0.05)


def test_pairs_show_what_the_subjects_own_levels_hide():
    side, subject = np.arange(12) % 2, np.arange(12) // 2
    counted = cohort(1.8**subject * (1 + 0.5 * side) / 4, spread=0.05)
    assert first(counted, design_of(side)).p_value > 0.3
    paired = first(counted, design_of(side, subject))
    assert (paired.test, paired.subjects, paired.effect_size) == ("paired moderated t", 6, 1)
    assert paired.p_adjusted < 0.01


def test_each_contrast_is_paired_or_not_by_itself():
    """Patients are seen before and after, and donors once."""
    group, subject = np.r_[[0] * 6, [1, 2] * 6], np.r_[:6, np.repeat(np.arange(6, 12), 2)]
    tests = cohort(1 + 2 * (group == 2)).differences(design_of(group, subject))
    own = tests.query("population == 1").set_index("contrast")
    assert own.test.str.startswith("paired").to_dict() == {
        "1 vs 0": False,
        "2 vs 0": False,
        "2 vs 1": True,
        ALL_GROUPS: False,
    }
    assert own.index[own.p_adjusted > 0.01].tolist() == ["1 vs 0"]
    np.testing.assert_allclose(tests.p_adjusted, stats.false_discovery_control(tests.p_value))


def test_a_third_group_changes_no_other_contrast_and_is_named_if_too_small():
    group = np.r_[[0, 1] * 3, 2]
    counted, design = cohort(np.array([1, 3, 20])[group]), design_of(group)
    tests, two = (
        counted.differences(design),
        first(counted.of_rows(np.arange(6)), design_of(group[:6])),
    )
    assert tests.query("contrast == '1 vs 0'").p_value.min() == two.p_value
    types = tests[["tube", "population"]].drop_duplicates().assign(phenotype="")
    assert [one[:19] for one in wording.table_warnings(tests, types)] == [
        "2 vs 0 cannot reach",
        "2 vs 1 cannot reach",
    ]


def test_a_small_group_that_only_varies_more_is_seldom_called_higher():
    side = np.arange(28) < 8
    values = np.random.default_rng(0).normal(size=(28, 2000)) * (1 + side[:, None])
    (contrast,) = contrasts(design_of(side.astype(int)), pd.Series(np.arange(28).astype(str)))
    assert (stats.ttest_ind(values[side], values[~side]).pvalue < 0.05).mean() > 0.13
    assert (compare(contrast, values, np.full(values.shape, 1e-9), 0).p_value < 0.05).mean() < 0.1


def test_a_covariate_that_nobody_has_leaves_nothing_to_test():
    design = design_of(np.arange(8.0), seen=np.ones(8), age=np.full(8, np.nan))
    counted = cohort(np.ones(8))
    assert set(counted.differences(design).test) == set(counted.states(design).test) == {TOO_FEW}


def test_a_covariate_is_no_difference_and_hides_none():
    rng = np.random.default_rng(0)
    age = rng.normal(size=60)
    side = (age + 0.7 * rng.normal(size=60) > 0).astype(int)
    for covariate in age, (age > 0).astype(int):
        counted, design = cohort(1.6**covariate), design_of(side, covariate=covariate)
        assert first(counted, design_of(side)).p_adjusted < 0.01
        assert counted.differences(design).p_adjusted.min() > 0.05
        assert first(cohort(1.6**covariate * (1 + side)), design).fold_change == pytest.approx(
            1.9, rel=0.1
        )


def test_an_outcome_that_a_covariate_gives_away_is_not_tested():
    side = np.arange(12) % 2
    design = design_of(side, sex=np.arange(12) // 6, pen=np.arange(12) % 4)
    tests = cohort(1 + 3 * side).differences(design)
    assert set(tests.test) == {CONFOUNDED} and tests[["p_value", "fold_change"]].isna().all(
        axis=None
    )
    assert "confounded with pen," in design_warnings(design)[0]
    paired = design_of(side, np.arange(12) // 2, day=side)
    assert set(cohort(1 + 3 * side).differences(paired).test) == {CONFOUNDED}


def test_a_number_is_tested_between_subjects_or_within_them():
    dose = np.tile([0.0, 10, 20, 30], 5)
    counted = cohort(1.3 ** (dose / 10))
    for subjects, n in (None, 20), (np.arange(20) // 4, 5):
        found = first(counted, design_of(dose, subjects))
        assert (found.contrast, found.subjects) == (
            "outcome, per 10",
            n,
        ) and found.p_adjusted < 0.01
        assert found.fold_low < 1.28 < found.fold_high and found.effect_size > 0.7


def test_a_censored_time():
    rng = np.random.default_rng(0)
    doublings = rng.normal(size=150)
    event, last_visit = rng.exponential(2**-doublings), rng.exponential(size=150)
    times, seen = np.minimum(event, last_visit), event < last_visit
    found = first(cohort(2**doublings), design_of(times, seen=seen))
    assert found.hazard_low < 2 < found.hazard_high < 3 and found.p_adjusted < 1e-3
    design = design_of(times, seen=seen)
    (counted := cohort(np.ones(150))).means[:, 0, 0] += doublings
    said = wording.of_state(counted.states(design).assign(defines_population=False), design)
    assert "higher in subjects with an earlier event" in said.clearest
    (contrast,) = contrasts(design_of(times, seen=seen), pd.Series(np.arange(150).astype(str)))
    cox = sm.PHReg(times, doublings[:, None], seen)
    assert contrast.x @ doublings == pytest.approx(cox.score(np.zeros(1))[0])
    # Subjects with a large share only leave the study sooner.
    event, last_visit = rng.exponential(size=150), rng.exponential(2**-doublings)
    design = design_of(np.minimum(event, last_visit), seen=event < last_visit)
    assert first(cohort(2**doublings), design).p_value > 0.05


def test_a_state_is_found_in_its_own_units_where_there_are_events():
    side = np.arange(12) % 2
    counted = cohort(np.ones(12))
    counted.means[:, 0, 1] += side
    counted.means[..., 1] *= 1000
    counted.markers.loc[counted.markers.marker == "B", "spread"] = 1000
    counted.counts[1, 0], counted.means[1, 0] = 4, -1e6
    tests = counted.states(design_of(side))
    (found,) = tests[tests.p_adjusted < 0.05].itertuples()
    assert (found.population, found.marker, found.positive_subjects) == (1, "B", 5)
    assert found.difference_low < 1000 < found.difference_high


def test_tubes_are_adjusted_together():
    side = np.arange(12) % 2
    one = differences(cohort(1 + side).table(), design_of(side), 0)
    other = differences(cohort(np.ones(12), seed=1).table().assign(tube="2"), design_of(side), 0)
    assert adjusted([one, other]).p_adjusted.min() == pytest.approx(12 * one.p_value.min())


def test_levels_are_means_and_the_bounding_markers_are_marked():
    rng, labels = np.random.default_rng(0), np.r_[[0] * 300, [1] * 300, [2] * 4]
    events = rng.normal(size=(604, 3)) + np.array([[0, 0, 0], [6, 0, 0], [0, 6, 0]])[labels]
    levels = Levels(Tally.stacked([Tally.of(events, labels, 3)]))
    np.testing.assert_allclose(levels.means[0, 1], events[300:600].mean(axis=0))
    assert np.isnan(levels.means[0, 2]).all()
    markers = levels.markers(np.arange(3), list("ABC"), 3)
    np.testing.assert_allclose(markers.spread[:3], events[:300].std(axis=0, ddof=1))
    bounding = markers[markers.defines_population].groupby("population").marker.sum()
    assert bounding.tolist() == ["A", "A", "AB"]
    assert set(levels.markers(np.arange(3), list("ABC"), 2).marker) == {"C"}


def test_a_population_that_one_side_lacks_has_an_open_interval_which_the_report_shows():
    side = np.arange(12) % 2
    found = first(cohort(side), design_of(side))
    assert 10 < found.fold_low < found.fold_change < found.fold_high == np.inf
    macros = (Path(pages.__file__).parent / "templates/report.html").read_text().split("{# ")[0]
    assert ">inf<" in Template(macros).module.cell(found.fold_high)


def test_populations_that_trade_events_are_pointed_out():
    side = np.arange(12) % 2
    counted = cohort(np.ones(12))
    counted.counts[side == 1] = counted.counts[side == 1][:, [1, 0, 2, 3, 4, 5]]
    tests = counted.differences(design_of(side))
    types = tests[["tube", "population"]]
    for second, warnings in ("CD3+ CD4+", 1), ("CD3+ CD8+", 0):
        phenotypes = types.population.map({1: "CD3+ CD4+", 2: second}).fillna("")
        assert len(wording.table_warnings(tests, types.assign(phenotype=phenotypes))) == warnings


def test_a_share_that_never_varies_has_no_hazard_ratio():
    counted = cohort(np.ones(12))
    counted.counts[:, 0] = 0
    tests = counted.differences(design_of(np.arange(12.0), seen=np.ones(12))).set_index(
        "population"
    )
    assert tests.index[tests.hazard_ratio.isna()].tolist() == [1]
