import json

import numpy as np
import oracles
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

import levelgate as lg
from levelgate.density.binned import BinnedEstimate, binned_counts
from levelgate.density.error import Gaussians, held_out_error, integrated_squared_error
from levelgate.density.kernel import log_density
from levelgate.experiments import estimators
from levelgate.simulate.mixture import draw

seeds = st.integers(0, 999)


@given(st.integers(1, 100), st.integers(1, 5), st.integers(0, 2), seeds)
def test_exact_estimate_equals_its_definition(n, d, order, seed):
    rng = np.random.default_rng(seed)
    X, points, root = rng.normal(size=(n, d)), 2 * rng.normal(size=(11, d)), rng.normal(size=(d, d))
    H = root @ root.T + 0.1 * np.eye(d)
    expected = oracles.kernel_density(X, points, H, order)
    np.testing.assert_allclose(
        lg.kernel_density(X, points, H, order), expected, rtol=1e-9, atol=1e-14
    )


@given(st.sampled_from([1, 40, 1500, 40_000]), st.integers(1, 7), st.floats(0.05, 3), seeds)
def test_pruned_estimate_keeps_its_tolerance_even_far_out(n, d, h, seed):
    rng = np.random.default_rng(seed)
    X, points = rng.normal(size=(n, d)).round(seed % 4), rng.normal(size=(6, d))
    widening = rng.uniform(1, 2, 6)
    widths = (h * widening)[:, None]
    exponents = -oracles.squared_distances(points, X) / (2 * widths**2)
    expected = logsumexp(exponents - d * np.log(np.sqrt(2 * np.pi) * widths), axis=1) - np.log(n)
    np.testing.assert_allclose(log_density(X, points, h, widening), expected, atol=1e-3, rtol=1e-6)


@given(oracles.matrices())
def test_estimates_survive_awkward_values(X):
    h = np.abs(X).max() / 100 or 1
    assert not np.isnan(log_density(X, X[:5], h)).any()
    assert lg.kernel_density(X, X[:0], max(h, 1)).shape == (0,)


@pytest.mark.parametrize(
    "bandwidth", [0, -1, [1, 2, 3], [[1, 2], [2, 1]], [[1, 0], [0.5, 1]], np.nan, "wide"]
)
def test_bad_bandwidths_are_refused(bandwidth):
    with pytest.raises(lg.InputError, match="does not fit 2 channels"):
        lg.kernel_density(np.eye(2), np.eye(2), bandwidth)


@given(st.integers(1, 4), seeds)
def test_linear_binning_keeps_mass_and_mean(d, seed):
    X = np.random.default_rng(seed).uniform(size=(50, d))
    X[0], X[1] = 0, 1
    axes = [np.linspace(0, 1, 3 + axis) for axis in range(d)]
    counts = binned_counts(np.vstack([X, np.full(d, 1.01)]), axes)
    assert counts.sum() == pytest.approx(50)
    sums = [(counts * grid).sum() for grid in np.meshgrid(*axes, indexing="ij")]
    np.testing.assert_allclose(sums, X.sum(axis=0))


@pytest.mark.parametrize("H", [np.diag([0.2, 0.3]), np.array([[0.2, 0.12], [0.12, 0.3]])])
@pytest.mark.parametrize("along", [(), (1,), (0, 0), (0, 1)])
def test_binned_estimate_is_near_the_exact_one(H, along):
    X = np.random.default_rng(0).normal(size=(300, 2))
    axes = [np.linspace(-6, 6, 201), np.linspace(-6, 6, 161)]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    exact = lg.kernel_density(X, points, H, len(along))[:, *along]
    binned = BinnedEstimate(X, axes, H).derivative(*along).ravel()
    assert np.abs(binned - exact).max() < 0.015 * np.abs(exact).max()


@pytest.mark.parametrize(
    "make",
    [
        estimators.partition_estimate,
        estimators.regular_histogram,
        estimators.kernel_estimate,
        estimators.gaussian_mixture,
    ],
)
def test_integrated_error_equals_quadrature(make):
    truth = Gaussians(
        np.array([0.6, 0.4]), np.array([[0.0, 0], [3, 1]]), np.array([np.eye(2), np.diag([0.5, 2])])
    )
    rng = np.random.default_rng(0)
    estimate = make(draw(truth, 200, rng))
    axis = np.linspace(-8, 10, 700)
    points = np.reshape(np.meshgrid(axis, axis), (2, -1)).T
    quadrature = ((estimate.at(points) - truth.at(points)) ** 2).sum() * (axis[1] - axis[0]) ** 2
    assert integrated_squared_error(estimate, truth) == pytest.approx(quadrature, rel=0.02)
    unbiased = held_out_error(estimate, draw(truth, 100_000, rng)) + truth.squared()
    assert unbiased == pytest.approx(quadrature, abs=6e-4)


def test_derivatives_equal_the_reference(shared):
    cases = sorted(shared.glob("reference/*/kdde_*.csv"))
    assert cases
    for path in cases:
        X, points = (pd.read_csv(path.with_name(name)) for name in ("input.csv", "points.csv"))
        H = np.atleast_2d(
            json.loads(path.with_name("params.json").read_text())[f"H_{path.stem[5:]}"]
        )
        ours = np.hstack(
            [lg.kernel_density(X, points, H, order).reshape(len(points), -1) for order in range(3)]
        )
        theirs = pd.read_csv(path).to_numpy()
        assert (np.abs(ours - theirs) < 1e-11 * np.abs(theirs).max(axis=0)).all()


def test_estimate_at_cell_centres_equals_the_reference(shared):
    cases = sorted(shared.glob("reference/partition_*"))
    assert cases
    for case in cases:
        cells = pd.read_csv(case / "expected_cells.csv")
        centres = (
            cells.filter(regex=r"^lo\d").to_numpy() + cells.filter(regex=r"^hi\d").to_numpy()
        ) / 2
        h = json.loads((case / "params.json").read_text())["h"]
        ours = np.exp(log_density(pd.read_csv(case / "input.csv"), centres, h))
        np.testing.assert_allclose(ours, cells.kde_value, rtol=1e-3)


def test_bandwidths_are_within_a_tenth_of_the_reference(shared):
    compared = 0
    for path in shared.glob("reference/*/bandwidths.json"):
        X, stated = pd.read_csv(path.with_name("input.csv")), json.loads(path.read_text())
        for key, value in stated.items():
            selector, _, rest = key.partition("_r")
            # In 3-D ks bins so coarsely that it is over a tenth from its own exact answer.
            is_coarse = X.shape[1] == 3 and stated["default_is_binned"] and rest == "0"
            if selector in ("Hns", "hns"):
                ours, tolerance = lg.normal_scale_bandwidth(X, int(rest[0])), 1e-9
            elif (
                selector in ("Hpi", "Hpi.diag", "hpi")
                and isinstance(value, float | list)
                and not is_coarse
            ):
                stages = 1 if "nstage1" in rest else 2
                ours, tolerance = (
                    lg.plugin_bandwidth(X, int(rest[0]), diagonal="diag" in key, stages=stages),
                    0.1,
                )
            else:
                continue
            theirs = np.sqrt(np.diag(np.atleast_2d(value))) if key[0] == "H" else value
            np.testing.assert_allclose(
                np.sqrt(np.diag(ours)), theirs, rtol=tolerance, err_msg=f"{path} {key}"
            )
            compared += 1
    assert compared > 40
