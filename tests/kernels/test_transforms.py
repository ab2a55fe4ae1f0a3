"""The tables of the transforms against their formulas."""

import numpy as np
from flowutils import transforms
from hypothesis import given
from hypothesis import strategies as st

from levelgate.scales import Transform


def values_up_to(reach, seed):
    rng = np.random.default_rng(seed)
    sizes = reach * np.append(10 ** rng.uniform(-14, 0, 2000), 0.5 ** np.arange(1, 40))
    return np.append(sizes * rng.choice([-1, 1], len(sizes)), 0)


@given(st.floats(1, 2**32), st.floats(0.5, 12), st.floats(0, 0.5), st.sampled_from([1, 1e3, 1e6]))
def test_the_logicle_is_flowutils(top, decades, part, reach):
    values = values_up_to(reach * top, 0)
    width = min(round(part * decades / 1.001, 4), 3)  # Beyond that, FlowUtils's solver fails.
    ours = Transform("logicle", {"top": top, "decades": decades, "width": width})(values)
    theirs = transforms.logicle(values[:, None], [0], top, decades, width)[:, 0]
    np.testing.assert_allclose(ours, theirs, rtol=1e-10, atol=1e-11)


@given(st.floats(1e-3, 1e5), st.sampled_from([1e3, 1e9, 1e20]), st.integers(0, 9))
def test_the_arcsinh_is_numpys_and_keeps_the_order(cofactor, reach, seed):
    values = np.sort(values_up_to(reach * cofactor, seed))
    ours = Transform("arcsinh", {"cofactor": cofactor})(values)
    np.testing.assert_allclose(ours, np.arcsinh(values / cofactor), rtol=0, atol=1e-12)
    assert (np.diff(ours) >= 0).all() and not ours[values == 0].any()


def test_no_values_and_those_that_are_not_finite():
    arcsinh = Transform("arcsinh", {"cofactor": 5})
    assert not len(arcsinh(np.empty(0)))
    for odd in np.nan, np.inf, -np.inf:
        np.testing.assert_equal(arcsinh(np.array([0, odd])), [0, odd])
