"""The kernels and steps behind LevelSetClustering, each against a plain version."""

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levelgate.levelset._valleys import anywhere, between
from scipy.stats import multivariate_t

from levelgate.levelset.axes import Axes, telling_channels
from levelgate.levelset.divisions import best_cut
from levelgate.levelset.ellipsoids import Ellipsoids
from levelgate.levelset.groups import Group, groups_of

SEEDS = st.integers(0, 2**32 - 1)


@given(SEEDS, st.integers(1, 100), st.integers(1, 12), st.integers(1, 6))
def test_each_event_gets_its_nearest_ellipsoid(seed, n, d, k):
    rng = np.random.default_rng(seed)
    X, roots = rng.normal(size=(n, d)), np.tril(rng.normal(size=(k, d, d)))
    shifts, floors = rng.normal(size=(k, d)), rng.random(k)
    values = floors + ((np.einsum("kij,nj->nki", roots, X) + shifts) ** 2).sum(axis=2)
    ellipsoids = Ellipsoids(*(np.float32(part) for part in (roots, shifts, floors)))
    places, least = ellipsoids.nearest(np.float32(X))
    np.testing.assert_allclose(least, values.min(axis=1), rtol=1e-3, atol=1e-5)
    np.testing.assert_allclose(values[np.arange(n), places], least, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("d", [24, 25])
def test_leaving_the_ellipsoids_that_have_lost_changes_no_answer(d):
    rng, k = np.random.default_rng(d), 16
    centres = rng.normal(0, 1.5, (k, d))
    X = np.float32(centres[rng.integers(k, size=3000)] + rng.standard_t(5, (3000, d)))
    roots = np.tril(rng.normal(0, 0.1, (k, d, d))) + np.eye(d)
    parts = [np.float32(part) for part in (roots, -np.matvec(roots, centres), 1 + rng.random(k))]
    for part in parts:
        part[-1] = part[3]  # Of two that are equal, the first wins.
    alone = [Ellipsoids(*(part[[at]] for part in parts)).nearest(X)[1] for at in range(k)]
    places, least = Ellipsoids(*parts).nearest(X)
    np.testing.assert_array_equal(places, np.argmin(alone, axis=0))
    np.testing.assert_array_equal(least, np.min(alone, axis=0))


def test_the_nearest_ellipsoid_is_the_likeliest_students_t():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 60_000, p=[0.7, 0.2, 0.1])
    X = np.float32(rng.normal(size=(60_000, 3)) * (1 + labels[:, None]) + 2 * np.eye(3)[labels])
    groups = groups_of(X, labels)
    shapes = [np.cov(group.events.T) * 3 / 5 for group in groups]
    densities = [
        group.n * multivariate_t(group.mean, shape, df=5).pdf(X)
        for group, shape in zip(groups, shapes, strict=True)
    ]
    assert (Ellipsoids.of(groups).nearest(X)[0] == np.argmax(densities, axis=0)).mean() > 0.998


@given(SEEDS, st.integers(1, 300), st.integers(1, 300))
def test_joined_groups_have_the_moments_of_their_events(seed, n, m):
    X = np.float32(np.random.default_rng(seed).normal(size=(n + m, 3)))
    joined = Group.of(X[:n]) + Group.of(X[n:])
    np.testing.assert_allclose(joined.mean, X.mean(axis=0), atol=1e-5)
    np.testing.assert_allclose(joined.scatter, np.cov(X.T) * (n + m - 1), atol=1e-2)


@given(SEEDS, st.integers(1, 400), st.floats(0.05, 1), st.booleans())
def test_a_valleys_score_equals_its_definition(seed, n, spread, shoulders):
    rng = np.random.default_rng(seed)
    one, other = np.float32(rng.normal(0, spread, 500)), np.float32(rng.normal(1, spread, n))
    expected = oracles.valley_score(one, other, 0.9, shoulders)
    assert between(one, other, 0.9, shoulders) == pytest.approx(expected, abs=1e-6)


def test_a_valley_is_found_anywhere_in_a_channel():
    rng = np.random.default_rng(0)
    blob = rng.normal(0.5, 0.08, 5000)
    assert anywhere(blob, 0.7) < 2 < 5 < anywhere(np.append(blob, rng.normal(0.95, 0.02, 200)), 0.7)


@given(oracles.matrices(least=2))
def test_axes_follow_their_curves_and_keep_the_order(X):
    axes = Axes.fit(X, 0.06)
    for at, (values, found) in enumerate(zip(X.T, axes.of(X).T, strict=True)):
        places, curve = (values - axes.starts[at]) * axes.rates[at], axes.curves[at]
        np.testing.assert_allclose(
            found, np.interp(places, np.arange(len(curve)), curve), atol=1e-5
        )
        assert (np.diff(found[np.argsort(values)]) >= -1e-6).all()


def test_only_channels_with_a_valley_or_a_relative_tell():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 6))
    X[:, 1] += X[:, 0]
    X[:1000, 2] += 7
    X[:, 3], X[:, 4] = rng.random(5000), rng.exponential(size=5000)
    assert telling_channels(Axes.fit(X, 0.06).of(X), 3.5).tolist() == [0, 1, 2]


@given(SEEDS, st.integers(2, 40))
def test_the_best_cut_of_one_channel_explains_most(seed, n):
    X = np.random.default_rng(seed).normal(size=(n, 1)).round(1)

    def explained(threshold):
        sides = X[threshold < X], X[threshold >= X]
        return sum(len(side) * (side.mean() - X.mean()) ** 2 for side in sides if len(side))

    gain, _, threshold = best_cut(X)
    assert gain == pytest.approx(max(map(explained, X.ravel())), abs=1e-9)
    assert gain == pytest.approx(explained(threshold), abs=1e-9)
