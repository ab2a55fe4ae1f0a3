import json

import numpy as np
import oracles
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import levelgate as lg
from levelgate.levelset.tree import tree_with_shortcuts


def check_against_oracle(lower, upper, values):
    tree = lg.level_set_tree(lower, upper, values)
    np.testing.assert_array_equal(tree.parent, oracles.tree_parents(lower, upper, values))
    modes = oracles.plateau_modes(lower, upper, values)
    assert len(tree.modes) == len(modes)
    assert all(len(mode & set(tree.modes)) == 1 for mode in modes)
    assert all(len(set(tree.labels[list(mode)])) == 1 for mode in modes)
    assert (values[tree.modes][tree.labels] >= values).all()
    np.testing.assert_array_equal(tree.labels[tree.modes], np.arange(len(modes)))


@given(st.integers(1, 150), st.integers(1, 4), st.sampled_from([2, 5, 10**6]), st.integers(0, 999))
def test_tree_equals_its_definition_on_any_boxes(n, d, levels, seed):
    rng = np.random.default_rng(seed)
    lower = rng.integers(0, 12, (n, d)).astype(float)
    check_against_oracle(lower, lower + rng.integers(0, 3, (n, d)), rng.integers(0, levels, n))


def test_tree_of_a_partition_three_levels_of_boxes_deep():
    rng = np.random.default_rng(0)
    cells = lg.AdaptivePartition(3).fit(rng.normal(size=(2200, 2)))
    assert len(cells.counts_) > 32**2
    check_against_oracle(cells.lower_, cells.upper_, rng.random(len(cells.counts_)))


def test_a_cell_below_a_merge_climbs_its_steepest_neighbour():
    lower, upper = [0, 10, 11], [10, 11, 12]
    tree = lg.level_set_tree(lower, upper, [9, 1, 5])
    assert tree.modes.tolist() == [0, 2]
    assert tree.labels.tolist() == [0, 1, 1]
    assert (tree.volume[1], tree.centre[1, 0]) == (12, 6)


def test_a_shortcut_joins_a_mode_to_a_higher_cell_at_its_own_level():
    lower, level = np.arange(5.0)[:, None], np.array([9.0, 1, 5, 2, 7])
    tree = tree_with_shortcuts(lower, lower + 1, level, np.int32([-1, -1, 0, -1, -1]))
    assert tree.modes.tolist() == [0, 4]
    assert tree.parent.tolist() == [2, -1, 3, 1, 3]
    assert tree.labels.tolist() == [0, 0, 0, 1, 1]


def test_mismatched_cells_are_refused():
    with pytest.raises(lg.InputError, match="2, 2 and 1 rows"):
        lg.level_set_tree([0, 1], [1, 2], [1])
    with pytest.raises(lg.InputError, match="Cell 1"):
        lg.level_set_tree([0, 3], [1, 2], [1, 1])


def test_trees_equal_the_reference(shared):
    cases = sorted(shared.glob("reference/lst_*"))
    assert cases
    for case in cases:
        cells, expected = (
            pd.read_csv(case / name, float_precision="round_trip")
            for name in ("cells.csv", "expected_tree.csv")
        )
        tree = lg.level_set_tree(cells.filter(regex="^lo"), cells.filter(regex="^hi"), cells.value)
        np.testing.assert_array_equal(tree.parent, expected.parent)
        np.testing.assert_allclose(tree.volume, expected.volume, rtol=1e-10)
        np.testing.assert_allclose(tree.centre, expected.filter(regex="^centre"), atol=1e-10)
        modes = json.loads((case / "expected.json").read_text())["mode_cells"]
        assert sorted(len(set(tree.modes) & set(mode)) for mode in modes) == [1] * len(tree.modes)
