"""The tables of the transforms against their formulas."""

import numpy as np
from flowutils import transforms
from hypothesis import example, given
from hypothesis import strategies as st

from levelgate.scales import Transform


def values_up_to(reach, seed):
    rng = np.random.default_rng(seed)
    sizes = reach * np.append(10 ** rng.uniform(-14, 0, 2000), 0.5 ** np.arange(1, 40))
    return np.append(sizes * rng.choice([-1, 1], len(sizes)), 0)


@given(st.floats(1, 2**32), st.floats(1, 12), st.floats(0, 0.5), st.sampled_from([1, 1e2, 1e5]))
@example(1024, 6.29, 0.5, 1)  # FlowUtils's own solver fails on this one.
def test_the_logicle_undoes_the_biexponential(top, decades, part, reach):
    shape = {"top": top, "decades": decades, "width": part * decades}
    places = np.linspace(-6, 6, 5001)
    values = transforms.logicle_inverse(places[:, None], [0], *shape.values())[:, 0]
    is_within = np.abs(values) <= reach * top
    ours = Transform("logicle", shape)(values[is_within])
    np.testing.assert_allclose(ours, places[is_within], rtol=0, atol=1e-10)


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
