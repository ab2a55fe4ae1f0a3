import numpy as np
import oracles
import pandas as pd
import pytest
from hypothesis import given
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import levelgate as lg
from levelgate.simulate.mixture import student_t

CENTRES = [[0, 0, 0], [6, 0, 0], [0, 20, 0], [6, 20, 0]]


@pytest.mark.parametrize("d", [2, 5, 20, 50])
@pytest.mark.parametrize("freedom", [3, 1e6])
def test_one_blob_is_one_population(d, freedom):
    rng = np.random.default_rng(d)
    assert {
        lg.LevelSetClustering().fit(student_t(2000, d, freedom, rng)).n_clusters_ for _ in range(4)
    } == {1}


@pytest.mark.parametrize("d", [1, 3, 40])
def test_blobs_are_found_whatever_the_units(d):
    X, truth = make_blobs(
        [1500, 600, 150], d, centers=np.array([[0], [9], [20]]) * np.ones(d), random_state=0
    )
    labels = lg.LevelSetClustering().fit_predict(X * 10.0 ** (np.arange(d) % 7) + 1e4)
    assert (labels == truth).mean() > 0.995


def test_a_few_markers_part_populations_among_many_of_noise():
    X, truth = make_blobs([4000, 2000, 1000, 300], centers=CENTRES, random_state=0)
    noise = np.random.default_rng(0).normal(0, 30, (len(X), 30))
    labels = lg.LevelSetClustering().fit_predict(np.hstack([noise, X]))
    assert adjusted_rand_score(truth, labels) > 0.98


def test_subsets_are_found_along_markers_that_vary_only_within_a_lineage():
    rng = np.random.default_rng(0)
    lineage, subset = rng.integers(10, size=20_000), rng.integers(2, size=20_000)
    X = rng.normal(0, 6, (10, 30))[lineage] + rng.normal(size=(20_000, 30))
    X[np.arange(20_000), lineage] += 6 * subset
    assert adjusted_rand_score(2 * lineage + subset, lg.LevelSetClustering().fit_predict(X)) > 0.9


def test_the_background_of_a_mass_cytometer_makes_no_population():
    rng = np.random.default_rng(0)
    means = np.exp(rng.uniform(-2, 3, 20) + rng.normal(0, 0.6, (10_000, 20)))
    counts = rng.poisson(means * np.exp(rng.normal(0, 0.3, (10_000, 1))))
    X = np.arcsinh((counts - rng.random(counts.shape)) / 5)
    assert lg.LevelSetClustering().fit(X).n_clusters_ == 1


def test_a_population_that_the_sample_misses_is_found_among_the_rest():
    X = np.random.default_rng(0).normal(size=(200_000, 10))
    X[:100, 0] += 9
    labels = lg.LevelSetClustering(max_events=4000).fit_predict(X)
    assert (labels[:100] == 1).mean() > 0.95 and (labels[100:] == 0).mean() > 0.9999


def test_a_few_wild_events_hide_no_population():
    centres = np.random.default_rng(0).normal(0, 4, (6, 8))
    X, truth = make_blobs(6000, centers=centres, random_state=0)
    X[np.arange(8), np.arange(8)] += 1e6
    assert adjusted_rand_score(truth, lg.LevelSetClustering().fit_predict(X)) > 0.98


def test_curved_populations_are_found():
    X, truth = make_moons(3000, noise=0.07, random_state=0)
    assert adjusted_rand_score(truth, lg.LevelSetClustering().fit_predict(X)) > 0.99


def test_one_event_in_a_thousand_is_found_among_a_million():
    X = np.random.default_rng(0).normal(size=(1_000_000, 4))
    X[:1000, 0] += 10
    labels = lg.LevelSetClustering().fit_predict(X)
    assert (labels[:1000] == 1).mean() > 0.98 and (labels[1000:] == 0).mean() > 0.9999


def test_rounding_a_pile_and_a_constant_channel_hide_no_population():
    X, truth = make_blobs(6000, centers=CENTRES, random_state=0)
    X = np.column_stack([np.maximum(np.round(2 * X), 0), np.full(6000, 7)])
    labels = lg.LevelSetClustering().fit_predict(np.vstack([X, np.full((900, 4), [60, 60, 60, 7])]))
    assert adjusted_rand_score(np.append(truth, [4] * 900), labels) > 0.97


def test_cuts_nest_and_predict_agrees_with_fit():
    X, truth = make_blobs(4000, centers=CENTRES, random_state=0)
    fitted = clone(lg.LevelSetClustering(n_jobs=2)).fit(X)
    assert fitted.n_clusters_ == 4 and (fitted.scores_ > fitted.significance).all()
    np.testing.assert_array_equal(fitted.predict(X), fitted.labels_)
    assert adjusted_rand_score(truth // 2, fitted.cut(n_clusters=2)) == 1
    assert not fitted.cut(significance=1e9).any()
    assert lg.LevelSetClustering(n_clusters=9).fit(X).labels_.max() == 8
    with pytest.raises(lg.InputError, match="only"):
        fitted.cut(n_clusters=5000)


@given(oracles.matrices())
def test_every_event_of_any_input_is_labelled(X):
    fitted = lg.LevelSetClustering().fit(X)
    assert len(fitted.labels_) == len(X)
    assert 0 <= fitted.labels_.min() <= fitted.labels_.max() < fitted.n_clusters_


@pytest.mark.parametrize(
    ("estimator", "method"), [(lg.LevelSetClustering, "predict"), (lg.AdaptivePartition, "apply")]
)
def test_a_data_frame_must_keep_its_columns_in_order(estimator, method):
    events = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["CD3", "CD4"])
    label = getattr(estimator().fit(events), method)
    assert len(label(events)) == 200
    with pytest.raises(lg.InputError, match="same order"):
        label(events[["CD4", "CD3"]])


@parametrize_with_checks([lg.LevelSetClustering(), lg.AdaptivePartition()])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learns_conventions(estimator, check):
    check(estimator)
