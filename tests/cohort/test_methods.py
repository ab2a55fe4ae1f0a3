import subprocess
import sys

import numpy as np
import pytest
from cohorts import ROOT
from scipy.stats import skew
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from levelgate.io.archive import load, save
from levelgate.methods.fitting import FittedMethod, fit, pool
from levelgate.methods.lstc import LstcOptions
from levelgate.methods.selection import Selection

X, TRUTH = make_blobs([3000, 2000, 1000], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
X = X.astype(np.float32)
CLUSTERINGS = [
    ("kmeans", {"k": 3}),
    ("kmeans", {"k": 8, "choose_k": "bic"}),
    ("kmeans", {"k": 8, "choose_k": "normality"}),
    ("kmeans", {"k": 3, "form": "mahalanobis"}),
    ("kmeans", {"k": 3, "form": "fuzzy"}),
    ("lstc", {}),
    ("lstc", {"minobs": 100, "bandwidth": "normal"}),
    ("lstc", {"minobs": 100, "bandwidth": "partition", "bandwidth_factor": 4}),
    ("lstc", {"minobs": 100, "splitter": "exact", "bandwidth": "partition"}),
    (
        "lstc",
        {
            "minobs": 1,
            "min_gain": 10,
            "splitter": "exact",
            "bandwidth": "normal",
            "criterion": "l2",
        },
    ),
    ("gmm", {"components": [1, 2, 3, 5]}),
    ("levelset", {}),
]
EVERY = [*CLUSTERINGS, ("lstc", {"bandwidth": "per-cell"}), ("forest", {}), ("moments", {})]


def fitted(name, options, events=X):
    return fit([events], name, options, 10**6, 1)


@pytest.mark.parametrize(("name", "options"), CLUSTERINGS, ids=str)
def test_each_clustering_recovers_the_shares(name, options):
    method = fitted(name, options)
    np.testing.assert_allclose(np.sort(method.features(X))[-3:], [1 / 6, 1 / 3, 1 / 2], atol=0.02)
    assert adjusted_rand_score(TRUTH, method.labels(X)) > 0.9


@pytest.mark.parametrize(("name", "options"), EVERY, ids=str)
def test_each_method_survives_storage_and_degenerate_pools(name, options, tmp_path):
    method = fitted(name, options, X[:500])
    save(tmp_path / "fitted.npz", method)
    np.testing.assert_array_equal(
        load(tmp_path / "fitted.npz", FittedMethod).features(X), method.features(X)
    )
    assert not method.features(X[:0]).any()
    for events in X[:0], X[:2], np.ones_like(X[:50]):
        assert np.isfinite(fitted(name, options, events).features(X[:9])).all()


# Past three channels, §8's bandwidth is so narrow that the estimate itself has chance bumps.
SMOOTH = {"bandwidth": "normal", "bandwidth_factor": 1.5}


@pytest.mark.parametrize(
    ("d", "options"), [(1, {}), (2, {}), (3, {}), (4, SMOOTH), (7, SMOOTH)], ids=str
)
def test_thin_cells_do_not_split_a_blob(d, options):
    for seed in range(3):
        blob = np.random.default_rng(seed).normal(size=(20_000, d)).astype(np.float32)
        assert fitted("lstc", options, blob).features(blob).max() > 0.95


def test_lstc_keeps_two_blobs_apart_across_a_shallow_valley():
    side = np.arange(20_000) % 2
    events = np.random.default_rng(0).normal(size=(20_000, 2)) + np.outer(side, [3, 0])
    events = events.astype(np.float32)
    assert adjusted_rand_score(side, fitted("lstc", {}, events).labels(events)) > 0.65


def test_the_default_minobs_follows_the_pool():
    assert [LstcOptions().minobs_for(n) for n in (1, 20_000, 2_000_000)] == [1, 100, 1000]
    assert LstcOptions(minobs=7).minobs_for(20_000) == 7


def test_a_constant_channel_changes_nothing():
    wider = np.insert(X, 1, 5, axis=1)
    np.testing.assert_array_equal(
        fitted("lstc", {"minobs": 99}, wider).features(wider),
        fitted("lstc", {"minobs": 99}).features(X),
    )


def test_moments_are_mean_spread_and_skew():
    Z = (X[:700] - X.mean(axis=0)) / X.std(axis=0)
    np.testing.assert_allclose(
        fitted("moments", {}).features(X[:700]),
        [*Z.mean(axis=0), *Z.std(axis=0), *skew(Z)],
        atol=1e-4,
    )


def test_mahalanobis_form_follows_long_clusters():
    rng, side = np.random.default_rng(0), np.arange(4000) % 2
    along, across = rng.normal(size=(2, 4000))
    events = np.column_stack([along + 2 * side, along + 0.1 * across + side]).astype(np.float32)
    plain, shaped = (
        fitted("kmeans", {"k": 2, "form": form}, events).labels(events)
        for form in ("euclidean", "mahalanobis")
    )
    assert adjusted_rand_score(side, plain) < 0.5 < 0.95 < adjusted_rand_score(side, shaped)


def test_fuzzy_shares_and_mixture_outliers_between_clusters():
    middle = np.float32([[4.5, 0]])
    assert np.sort(fitted("kmeans", {"k": 3, "form": "fuzzy"}).features(middle))[1] > 0.3
    assert (
        fitted("gmm", {"components": [3], "threshold": 0.99})
        .labels(np.float32([[4.5, 0], [0, 0]]))
        .tolist()
        .index(3)
        == 0
    )


def test_no_member_dominates_the_pool():
    members = [np.full((n, 1), at) for at, n in enumerate([100, 100, 50, 0, 10**6])]
    assert np.bincount(pool(members, 10**7, 0).ravel()).tolist() == [100, 100, 50, 0, 400]
    assert np.bincount(pool(members, 230, 0).ravel()).tolist() == [60, 60, 50, 0, 60]


def test_selections():
    scores = np.linspace(0.9, 1.3, 5, dtype=np.float32)
    assert len(Selection("lof", 1.1).of("a", X[:5], lambda: scores)) == 3
    drawn = [
        Selection("random", 0.1).of(file, X, list) for file in ("a.fcs", "moved/a.fcs", "b.fcs")
    ]
    assert len(drawn[0]) == 600 and (drawn[0] == drawn[1]).all() and (drawn[0] != drawn[2]).any()


def test_a_method_is_one_file_and_one_line(tmp_path):
    """In a process of its own, since the settings are built when they are imported."""
    moments = (ROOT / "src/levelgate/methods/moments.py").read_text()
    (tmp_path / "other.py").write_text(moments.replace("Moments", "Other"))
    program = f"""
import levelgate.methods.registry
levelgate.methods.__path__.append({str(tmp_path)!r})
levelgate.methods.registry.METHODS.append("other")
from levelgate.pipeline.settings import Settings
settings = Settings(methods="other", other={{"events": "lof"}})
assert settings.classifier_method == "other" and settings.lof_k_for("other") == 100
"""
    subprocess.run([sys.executable, "-c", program], check=True)
