"""Counting many gates at once, against comparisons of the values themselves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from levelgate.gates.grid import LEVELS, WIDTH, Grid, as_gates, count, cut, inside
from levelgate.gates.neighbourhoods import neighbourhood_gates
from levelgate.scales import Transform

TRANSFORMS = [
    Transform(),
    Transform("arcsinh", {"cofactor": 150}),
    Transform("arcsinh", {"cofactor": 5}),
    Transform("logicle", {"top": 2**18, "width": 0.5, "decades": 4.5}),
    Transform("log", {"floor": 1}),
    Transform("box-cox", {"power": 0.3}),
]


@given(
    st.sampled_from([0, 1, 63, 64, 65, 2047, 2048, 2049, 4500, 9000]),
    st.integers(1, 6),
    st.integers(1, WIDTH),
    st.integers(0, 3),
)
def test_counts_are_those_of_plain_comparisons(n, d, width, decimals):
    rng = np.random.default_rng([n, d, width])
    grid = Grid.of(rng.normal(size=(300, d)).round(decimals))
    events = rng.normal(0, 2, (n, d)).round(decimals).astype(np.float32)
    markers, levels, is_below = (rng.integers(top, size=(40, width)) for top in (d, LEVELS, 2))
    reaches = events[:, markers] >= grid.thresholds[markers, levels - 1]
    expected = ((reaches != is_below) | (levels == 0)).all(axis=2)

    codes, gates = grid.codes(events), as_gates(cut(markers, levels, is_below))
    np.testing.assert_array_equal(count(codes, gates), expected.sum(axis=0))
    np.testing.assert_array_equal(inside(codes, gates[0]), expected[:, 0])


@pytest.mark.parametrize("transform", TRANSFORMS, ids=str)
def test_thresholds_part_whole_numbers_alike_before_and_after_the_transform(transform):
    rng = np.random.default_rng(0)
    linear = np.floor(rng.lognormal(4, 2, 5000)) * (rng.random(5000) > 0.4)
    events = transform(linear).astype(np.float32)[:, None]
    grid = Grid.of(events, [transform])
    codes = grid.codes(events)[:, 0]
    np.testing.assert_array_equal(codes, np.searchsorted(grid.linear[0], linear, "right"))
    assert codes[linear == 0].max() < codes[linear > 200].min() and len(set(codes)) > 15


def test_a_small_group_within_a_cloud_gets_a_gate_of_its_own():
    rng = np.random.default_rng(0)
    events = rng.normal(size=(20_000, 6)).astype(np.float32)
    events[:100, :4] = rng.normal(1.3, 0.1, (100, 4))
    codes = Grid.of(events).codes(events)
    gates = neighbourhood_gates(events, codes, 800, rng)
    f1 = 2 * count(codes[:100], gates) / (count(codes, gates) + 100)
    assert f1.max() > 0.8


def test_a_gate_on_a_missing_marker_is_refused():
    with pytest.raises(ValueError, match="lack"):
        count(np.zeros((5, 2), np.uint8), cut([[2]], 1, False))
