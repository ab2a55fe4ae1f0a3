import json

import numpy as np
import oracles
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

import levelgate as lg
from levelgate.density.growth import grow

criteria = st.sampled_from(["loglik", "l2"])


@given(oracles.matrices(most=300), st.integers(1, 20), criteria)
def test_exact_and_naive_searches_agree_on_any_input(X, minobs, criterion):
    exact, naive = (grow(X, minobs, search, criterion=criterion) for search in ("exact", "naive"))
    for ours, theirs in zip(exact.cells(), naive.cells(), strict=True):
        np.testing.assert_array_equal(ours, theirs)


@given(st.integers(0, 1000), st.integers(1, 3), criteria)
def test_partition_equals_its_definition(seed, d, criterion):
    X = np.random.default_rng(seed).lognormal(size=(40, d))
    lower, upper, counts = grow(X, 6, criterion=criterion).cells()
    found = set(zip(map(tuple, lower), map(tuple, upper), counts, strict=True))
    assert found == oracles.partition(X, 6, criterion)


@given(oracles.matrices(), st.integers(1, 20), st.sampled_from(["exact", "nelder-mead"]))
def test_every_event_is_in_its_cell_and_every_cell_has_width(X, minobs, splitter):
    fitted = lg.AdaptivePartition(minobs, splitter).fit(X)
    cell = fitted.apply(X)
    np.testing.assert_array_equal(np.bincount(cell), fitted.counts_)
    assert fitted.counts_.min() > 0
    assert (fitted.upper_[cell] >= X).all()
    assert ((fitted.lower_[cell] < X) | (X.min(axis=0) == X)).all()
    assert (fitted.upper_ > fitted.lower_)[:, np.ptp(X, axis=0) > 0].all()


def test_nelder_mead_snaps_to_candidates_where_values_are_tied():
    X = np.random.default_rng(0).poisson(8, (3000, 3)).astype(float)
    tree = lg.AdaptivePartition(30, "nelder-mead").fit(X).tree_
    inner = tree.child > 0
    for axis, values in enumerate(map(np.unique, X.T)):
        assert np.isin(tree.cut[inner & (tree.axis == axis)], (values[1:] + values[:-1]) / 2).all()


def test_nelder_mead_finds_a_clear_edge_and_gains_with_iterations():
    rng = np.random.default_rng(0)
    X = np.concatenate([rng.uniform(0, 1, 3000), rng.uniform(1, 4, 1000)])
    assert grow(X, 3999, "nelder-mead").tree.cut[0] == pytest.approx(1, abs=0.02)
    grown = grow(rng.normal(size=(2000, 3)), 50, rivals=[2, 10, 100])
    assert (np.diff(grown.gains[grown.tree.child > 0, 1:]) >= 0).all()


def test_a_likelihood_stop_leaves_uniform_data_whole():
    X = np.random.default_rng(0).uniform(size=(5000, 2))
    assert len(lg.AdaptivePartition(1, min_gain=15).fit(X).counts_) == 1
    assert len(lg.AdaptivePartition(1, min_gain=15).fit(X**3).counts_) > 5


def test_scikit_learn_conventions_and_refusals():
    fitted = clone(lg.AdaptivePartition(minobs=2)).fit(np.arange(8.0)[:, None])
    assert fitted.lower_[fitted.apply([[-99]])] == 0
    assert fitted.apply(np.empty((0, 1))).shape == (0,)
    with pytest.raises(lg.InputError, match="has 2 features"):
        fitted.apply([[1, 2]])
    with pytest.raises(lg.InputError, match="Did you mean 'nelder-mead'"):
        lg.AdaptivePartition(splitter="neldermead").fit([[1], [2]])


@pytest.mark.parametrize("splitter", ["exact", "naive"])
def test_partitions_equal_the_reference(shared, splitter):
    cases = sorted(shared.glob("reference/partition_*/all_events_cells.csv"))
    assert cases
    for path in cases:
        X = pd.read_csv(path.with_name("input.csv")).to_numpy()
        minobs = json.loads(path.with_name("params.json").read_text())["minobs"]
        ours = np.column_stack(grow(X, minobs, splitter).cells())
        theirs = pd.read_csv(path).filter(regex=r"^(lo\d|hi\d|count$)").to_numpy()
        ours, theirs = (cells[np.lexsort(cells.round(9).T)] for cells in (ours, theirs))
        np.testing.assert_allclose(ours, theirs, atol=1e-11)
