"""A small seeded run of the null benchmarks."""

import pandas as pd
import pytest

from benchmarks import findings
from benchmarks.null_designs import null_runs
from benchmarks.nulls import KEPT, METHODS, null_results
from benchmarks.real_studies import start
from benchmarks.real_tubes import RealStudy

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def studies(shared, tmp_path_factory):
    names = "covid", "hvtn"
    configs = [start(name, tmp_path_factory.mktemp(name), shared / "data") for name in names]
    return [RealStudy.read(config, 400) for config in configs]


@pytest.mark.parametrize("kept", KEPT)
def test_nothing_is_found_in_real_studies_with_shuffled_conditions(studies, kept):
    """Unmatched, a tenth gives AUCs up to 1. The margin is three standard errors."""
    found = pd.concat(null_results(study, kept, 8, METHODS, 0) for study in studies)
    assert (found[METHODS].mean() - 0.5).abs().max() < 0.09
    assert found.drop(columns=METHODS).sum().max() <= 3


@pytest.mark.parametrize("place", [0, 1])
def test_nothing_is_found_under_any_design(studies, place):
    """The margin is three standard errors."""
    least = null_runs(studies[place], "kmeans", 10, 0)[["abundance", "parents", "state"]]
    assert (least.count() > 60).all() and ((least <= 0.05).sum() / len(least) < 0.105).all()


def test_no_gate_is_found_under_any_design(studies):
    """The margin is three standard errors."""
    runs = pd.DataFrame(findings.null_runs(studies[1], 4, 0))
    assert len(runs) > 50 and runs.finds.mean() < 0.14
