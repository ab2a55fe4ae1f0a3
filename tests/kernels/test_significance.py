import json

import numpy as np
import pandas as pd
import pytest

import levelgate as lg
from levelgate.significance.scale_space import persistence
from levelgate.significance.wald import hochberg


def mixture(d, k, seed, n=10_000):
    rng = np.random.default_rng(seed)
    centres = 6 * np.arange(k)[:, None] * np.ones(d) / np.sqrt(d)
    return centres[rng.integers(k, size=n)] + rng.normal(size=(n, d)), centres


@pytest.mark.parametrize("d", [1, 2, 3, 4])
@pytest.mark.parametrize("k", [1, 3])
def test_defaults_find_the_true_modes_in_any_units(d, k):
    X, centres = mixture(d, k, d)
    units = np.array([1e5, 1e-4, 1, 30])[:d]
    regions = lg.feature_significance(X * units).regions
    peaks = sorted((region.peak / units).tolist() for region in regions)
    np.testing.assert_allclose(peaks, centres, atol=0.6)
    for region in regions:
        assert region.p_value < 1e-6
        assert np.linalg.norm(X[region.events] - region.peak / units, axis=1).max() < 3


def test_a_wild_event_changes_nothing():
    X, _ = mixture(3, 2, 0)
    assert len(lg.feature_significance(np.vstack([X, [1e7, -1e6, 1e5]])).regions) == 2


def test_a_full_bandwidth_follows_a_shear():
    X, _ = mixture(2, 2, 0)
    shear = np.array([[1, 0.7], [0, 1]])
    plain, sheared = (
        lg.feature_significance(X, 0.6),
        lg.feature_significance(X @ shear, 0.36 * shear.T @ shear),
    )
    for one, other in zip(plain.regions, sheared.regions, strict=True):
        assert len(np.intersect1d(one.events, other.events)) > 0.88 * len(
            np.union1d(one.events, other.events)
        )


def test_flat_only_shrinks_regions_and_flat_density_has_none():
    X, _ = mixture(2, 1, 0)
    wide, narrow = (
        lg.feature_significance(X, flat_only=flat).regions[0].events for flat in (False, True)
    )
    assert set(narrow) < set(wide)
    flat = lg.feature_significance(np.random.default_rng(0).uniform(size=(10_000, 2)), 0.03)
    interior = np.ix_(*((axis > 0.15) & (axis < 0.85) for axis in flat.axes))
    assert not flat.curvature[interior].any() and not flat.gradient[interior].any()


def test_hochberg_steps_up():
    np.testing.assert_allclose(
        hochberg(np.array([0.04, 0.03, 0.001, 0.045])), [0.045, 0.045, 0.004, 0.045]
    )
    np.testing.assert_allclose(hochberg(np.array([0.5, 0.02, 0.03])), [0.5, 0.06, 0.06])


def test_the_lesser_mode_persists_for_fewer_scales():
    rng = np.random.default_rng(0)
    X = np.concatenate([rng.normal(0, 0.4, 5000), rng.normal(2, 0.4, 2000)])
    table = persistence(lg.scale_space(X, 0.25, [1, 2, 4, 8]), ["x"])
    assert table.to_factor.tolist()[0] == 8 > table.to_factor.tolist()[1]
    np.testing.assert_allclose(table.x, [0, 2], atol=0.1)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.eye(5), {}, "at most 4"),
        ([[1, 2], [1, 3]], {}, "Channel 1 of 2 is constant"),
        ([0, 100], {"bandwidth": 1, "gridsize": 50}, "step is 2.19 bandwidths"),
        (np.eye(4)[:, :3], {"gridsize": 1000}, "past the limits"),
        (
            np.random.default_rng(0).normal(size=(999, 4)),
            {"bandwidth": 0.02},
            "Raise the bandwidth",
        ),
        ([0, 1], {"alpha": 5}, "alpha"),
    ],
)
def test_what_cannot_give_a_true_picture_is_refused(X, options, message):
    with pytest.raises(lg.InputError, match=message):
        lg.feature_significance(X, **options)


def test_masks_equal_the_reference(shared):
    cases = sorted(shared.glob("reference/feature_*"))
    assert cases
    for case in cases:
        given, X = json.loads((case / "params.json").read_text()), pd.read_csv(case / "input.csv")
        grid = pd.read_csv(
            case / ("corrected_grid.csv" if X.shape[1] == 4 else "expected_grid.csv")
        )
        found = lg.feature_significance(X, given["bw"], given["gridsize"], given["signifLevel"])
        at = grid["index"].to_numpy()
        np.testing.assert_allclose(
            found.density.flat[at], grid.density, atol=1e-9 * grid.density.max()
        )
        tested = found.effective_events.flat[at] >= 5
        for mask, column in (found.gradient, grid.grad), (found.curvature, grid.curv):
            np.testing.assert_array_equal(np.flatnonzero(mask), at[tested & (column > 0)])
