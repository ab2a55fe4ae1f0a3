import numpy as np
import pandas as pd
import pytest
from cohorts import PANELS, classes_of, evaluation_of

from levelgate.evaluation.intervals import paired_interval
from levelgate.outliers.grubbs import grubbs
from levelgate.settings.workflow import Simulation
from levelgate.simulate.design import subjects
from levelgate.simulate.files import measure


def evaluation(values, is_positive, batches, first=1):
    subjects = range(first, first + len(values))
    return evaluation_of(values, classes_of(is_positive, batches, subjects))


def test_a_batch_effect_flatters_the_splits_but_not_a_batch_left_out():
    rng, batch = np.random.default_rng(0), np.arange(120) % 4
    is_positive = rng.random(120) < np.where(batch < 2, 0.8, 0.2)
    confounded = evaluation(
        rng.normal(size=(120, 4)) + 5 * np.eye(4)[batch], is_positive, batch.astype(str)
    )
    checks = pd.DataFrame(confounded.other_splits(10, False)).set_index("split")
    assert (
        confounded.scores(confounded.decisions(5)).auc.mean() > 0.65
        and checks.auc["batch alone"] > 0.7
    )
    assert checks.auc["leave one batch out"] < 0.55 and checks.scored["leave one batch out"] == 120


def test_flowcaps_split_tests_the_subjects_after_179():
    is_positive = np.arange(40) % 2 == 0
    (row,) = evaluation(is_positive[:, None] * 1.0, is_positive, [""] * 40, first=150).other_splits(
        1, True
    )
    assert (row["split"], row["scored"], row["f1"]) == ("FlowCAP-II split", 10, 1)


def test_repeats_that_share_subjects_do_not_narrow_the_interval():
    gains = np.tile([-1.0, 1.0], 5000)
    assert paired_interval(gains)[2] == pytest.approx(1.96, abs=0.01)
    assert paired_interval(gains, shared=False)[2] == pytest.approx(0.0196, abs=0.001)


def test_grubbs_at_its_tabulated_critical_value():
    """2.290 for ten values, two-sided at 5%."""
    for last, is_outlier in (4.0, False), (4.15, True):
        values = np.append(np.array([-1, 1] * 4 + [0.0]), last)
        assert ((last - values.mean()) / values.std(ddof=1) > 2.29) == is_outlier
        assert grubbs(values).tolist() == [False] * 9 + [is_outlier]
    assert not grubbs(np.array([1, 1, np.nan, 1, 1])).any()


def test_the_simulated_cohort_has_the_releases_design():
    patients = sorted(
        (one for one in subjects(Simulation(), 1) if one.blast_share),
        key=lambda one: one.blast_share,
    )
    assert len(patients) == 43 and patients[0].blast_share == 0.2 and patients[-1].blast_share > 0.8
    raw, names = measure(patients[30], "6", PANELS.loc["6"].tolist(), Simulation(), 1)
    assert raw.shape == (30_000, 8) and raw.max() == 2**20 - 32
    assert (names == "blasts").mean() == pytest.approx(patients[30].blast_share, abs=0.01)


def test_patients_can_be_given_few_blasts():
    cohort = subjects(Simulation(subjects=24, blasts=(0.001, 0.1)), 1)
    assert sorted(one.blast_share for one in cohort) == pytest.approx([0] * 21 + [0.001, 0.01, 0.1])


def test_the_simulated_channel_means_resemble_the_real_ones(shared):
    from benchmarks import aml_summaries, simulator

    summaries, is_aml = simulator.simulated_files(Simulation(events=1000), seed=2)
    ours = simulator.profile(np.hstack([one.means for one in summaries]), is_aml)
    real = aml_summaries.real_means_of_linear_files(), aml_summaries.real_means()[1]
    # Controls' real correlations have a median size of 0.23, and the shifts one of 0.7.
    limits = {"controls' correlations": 0.12, "shifts in AML": 0.5}
    for name, theirs in simulator.profile(*real).items():
        assert np.median(np.abs(ours[name] - theirs)) < limits.get(name, 0.25), name
