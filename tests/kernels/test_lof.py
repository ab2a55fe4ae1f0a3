import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import LocalOutlierFactor

import levelgate as lg
from levelgate.neighbours.search import NeighbourIndex
from levelgate.outliers import lof
from levelgate.preprocess.outlier_scores import outlier_scores


@given(oracles.matrices(most=200, widest=9), st.integers(1, 40))
def test_search_finds_the_k_nearest_and_their_ties(X, k):
    index = NeighbourIndex(X)
    near = index.around(slice(0, len(X)), k)
    squared = oracles.squared_distances(index.points, index.points)
    radii = np.sort(squared, axis=1)[:, min(k, len(X)) - 1]
    np.testing.assert_allclose(near.squared_radii, radii, rtol=1e-13)
    for row, found in enumerate(np.split(near.positions, near.starts[1:-1])):
        assert len(set(found)) == len(found) >= min(k, len(X))
        assert set(np.flatnonzero(squared[row] < radii[row] * (1 - 1e-13))) <= set(found)
        assert squared[row, found].max() <= radii[row] * (1 + 1e-13)


@given(oracles.matrices(least=2), st.integers(1, 30))
def test_lof_equals_its_definition(X, k):
    k = min(k, len(X) - 1)
    np.testing.assert_allclose(
        lg.local_outlier_factor(X, k), oracles.local_outlier_factor(X, k), rtol=1e-9
    )


@pytest.mark.parametrize("d", [2, 7, 40])
def test_lof_equals_scikit_learn(d):
    X = np.random.default_rng(d).standard_t(4, (2500, d))
    expected = -LocalOutlierFactor(100).fit(X).negative_outlier_factor_
    np.testing.assert_allclose(lg.local_outlier_factor(X), expected, rtol=1e-7)


def test_threads_and_the_memory_limit_change_no_bit(monkeypatch):
    X = np.random.default_rng(0).normal(size=(9000, 3)).round(1)
    expected = lof.local_outlier_factors(X, [5, 20])
    np.testing.assert_allclose(expected[0], lg.local_outlier_factor(X, 5), rtol=1e-12)
    monkeypatch.setattr(lof, "_STORED_NEIGHBOURS", 100_000)
    np.testing.assert_array_equal(lof.local_outlier_factors(X, [5, 20], n_jobs=2), expected)


def test_a_huge_pile_is_not_compared_pair_by_pair():
    X = np.vstack([np.zeros((300_000, 2)), np.random.default_rng(0).normal(size=(500, 2))])
    assert np.isfinite(lg.local_outlier_factor(X)).all()


def test_a_small_sample_uses_all_its_other_events():
    X = np.random.default_rng(0).normal(size=(30, 2)) * [1, 1000]
    expected = oracles.local_outlier_factor(X / X.std(axis=0), 29)
    np.testing.assert_allclose(outlier_scores(X, [100])[0], expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.eye(100), "too few for k = 100"),
        (np.empty((0, 3)), "shape"),
        ([[1, np.nan]] * 200, "nan at row 0, column 1"),
        ([[1e300]] * 200, "finite and within"),
        ([["a"]], "only numbers"),
    ],
)
def test_bad_arrays_are_refused(X, message):
    with pytest.raises(lg.InputError, match=message):
        lg.local_outlier_factor(X)


def test_a_file_is_exact_at_the_thesiss_size_and_close_beyond_the_limit(monkeypatch):
    rng = np.random.default_rng(0)
    X = np.float32(rng.standard_t(4, (30_000, 3)) + 6 * (rng.random((30_000, 1)) < 0.3))
    exact = lg.local_outlier_factor((X - X.mean(axis=0, dtype=float)) / X.std(axis=0, dtype=float))
    monkeypatch.setattr("levelgate.preprocess.outlier_scores._EXACT_VALUES", 0)
    np.testing.assert_allclose(outlier_scores(X, [100])[0], exact, rtol=1e-6)
    monkeypatch.setattr("levelgate.preprocess.outlier_scores._EXACT_EVENTS", 10_000)
    in_parts = outlier_scores(X, [100])[0]
    np.testing.assert_allclose(outlier_scores(X, [100], is_exact=True)[0], exact, rtol=1e-6)
    assert np.mean((in_parts <= 1) == (exact <= 1)) > 0.75
    assert 0.9 < np.corrcoef(np.log(in_parts), np.log(exact))[0, 1] < 0.9999
