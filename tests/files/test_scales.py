"""Compensation and scale, for each channel in each file."""

import numpy as np
import pytest
from fcs_files import data_set
from panels import FLOW, MARKERS, MASS, calibration_of, cleaned, noise, save, stains

import levelgate as lg
from levelgate.io.source import Source

SPILL = "2,FITC-A,PE-A,1,0.3,0,1"
LINEAR = {"kind": "none"}


def kinds(calibration):
    return {
        one.name: scale.kind
        for one, scale in zip(calibration.channels, calibration.transforms, strict=True)
    }


def transformed(columns, cofactor=150):
    return {key: np.arcsinh(values / cofactor) for key, values in columns.items()}


@pytest.mark.parametrize("name", ["FJComp-{}", "Comp-{}", "<{}>", "{}-Compensated"])
def test_raw_channels_beside_compensated_ones_are_still_raw(tmp_path, name):
    columns = {"FITC-A": [1000.0], "PE-A": [400], name.format("FITC-A"): [1000]}
    source = save(tmp_path / "a.fcs", columns | {name.format("PE-A"): [101]}, SPILL=SPILL)
    for settings, expected in [
        ({}, [1000, 101]),
        ({"channels": ["FITC-A", "PE-A"]}, [1000, 100]),
        ({"compensation": "none"}, [1000, 400]),
    ]:
        events = cleaned(calibration_of(source, transform=LINEAR, **settings), source).events
        np.testing.assert_allclose(events, [expected])


@pytest.mark.parametrize("keywords", [{}, {"TRANSFORMATION": "custom"}])
def test_transformed_values_are_neither_compensated_nor_transformed_again(tmp_path, keywords):
    columns = transformed(stains())
    source = save(
        tmp_path / "a.fcs", columns | {"BV605-A=CD56": noise(200)}, SPILL=SPILL, **keywords
    )
    calibration = calibration_of(source, channels=[*MARKERS, "CD56"])
    assert list(kinds(calibration).values()) == ["none"] * 4 + ["logicle"]
    np.testing.assert_allclose(
        cleaned(calibration, source).events.T[:4], [*columns.values()], rtol=1e-6
    )
    assert lg.read_sample(source).spillover is None


def test_a_setting_that_would_do_nothing_is_refused(tmp_path):
    source = save(tmp_path / "a.fcs", transformed(stains()))
    (matrix := tmp_path / "matrix.csv").write_text("FITC-A,PE-A\n1,0.3\n0,1\n")
    with pytest.raises(lg.InputError, match=r"`compensation` would do nothing.*transformed"):
        calibration_of(source, compensation=str(matrix))
    with pytest.raises(lg.InputError, match=r"`transform.cofactor` would do nothing"):
        calibration_of(source, transform={"cofactor": 5})
    assert set(kinds(calibration_of(source, transform={"input": "linear"})).values()) == {"logicle"}


@pytest.mark.parametrize("suffix", [".csv", ".fcs"])
def test_channel_values_stay_as_they_are(tmp_path, suffix):
    columns = {key: (240 + 100 * own).round() for key, own in transformed(stains(MARKERS)).items()}
    assert set(kinds(calibration_of(save(tmp_path / f"a{suffix}", columns))).values()) == {"none"}


@pytest.mark.parametrize("steps", [256, 4096])
def test_a_biexponential_axis_is_known_without_rounding(tmp_path, steps):
    columns = {key: steps * (0.2 + own / 8) for key, own in transformed(stains()).items()}
    calibration = calibration_of(source := save(tmp_path / "a.fcs", columns, SPILL=SPILL))
    np.testing.assert_allclose(
        cleaned(calibration, source).events[:, 1], columns[FLOW[0]], rtol=1e-6
    )


@pytest.mark.parametrize(("instrument", "top"), [("CytoFLEX S", 2**18), ("MACSQuant 10", 300)])
def test_a_flow_cytometer_s_own_floats_get_the_logicle(tmp_path, instrument, top):
    columns = {key: own * top / 2**18 for key, own in stains().items()}
    source = save(tmp_path / "a.fcs", columns, **{"$CYT": instrument})
    assert set(kinds(calibration_of(source)).values()) == {"logicle"}


@pytest.mark.parametrize("jitter", [0, 1])
def test_many_weak_mass_channels_are_still_counts(tmp_path, jitter):
    rng = np.random.default_rng(0)
    weak = {f"Er16{n}Di=pSTAT{n}": rng.poisson(2, 600) - jitter * rng.random(600) for n in range(6)}
    source = save(tmp_path / "a.fcs", stains(MASS, mass=True) | weak)
    assert set(kinds(calibration_of(source)).values()) == {"arcsinh"}


def test_one_transformed_mass_channel_is_left_as_it_is(tmp_path):
    columns = stains(MASS, mass=True)
    columns |= transformed({MASS[0]: columns[MASS[0]]}, 5)
    found = kinds(calibration_of(save(tmp_path / "a.fcs", columns)))
    assert found.pop("Pr141Di") == "none" and set(found.values()) == {"arcsinh"}


def test_a_weak_mass_channel_is_not_taken_for_transformed(tmp_path):
    columns = stains(MASS, mass=True) | {"La139Di=cPARP": np.abs(noise(0, 2))}
    assert set(kinds(calibration_of(save(tmp_path / "a.fcs", columns))).values()) == {"arcsinh"}
    assert kinds(calibration_of(Source(str(tmp_path / "a.fcs")), channels=["cPARP"])) == {
        "La139Di": "arcsinh"
    }
    assert set(
        kinds(calibration_of(save(tmp_path / "b.fcs", transformed(columns, 5)))).values()
    ) == {"none"}


@pytest.mark.parametrize("changed", [FLOW, FLOW[:1]])
def test_a_tube_that_mixes_scales_is_refused(tmp_path, changed):
    linear = [save(tmp_path / f"{seed}.fcs", stains(seed=seed)) for seed in range(2)]
    columns = stains(seed=2)
    odd = save(tmp_path / "odd.fcs", columns | transformed({key: columns[key] for key in changed}))
    with pytest.raises(lg.InputError, match=r"odd.fcs: .*FITC-A.* look transformed.*input: linear"):
        calibration_of(*linear, odd)


def test_a_range_far_too_high_does_not_hide_a_dim_population(tmp_path):
    level = np.repeat([0, 1000, 60_000], 200)
    columns = {"FITC-A=CD3": noise() + level * np.exp(noise(0, 0.2, seed=1))}
    source = save(tmp_path / "a.fcs", columns, **{"$P1R": 2**31})
    events = cleaned(calibration_of(source), source).events.reshape(3, 200)
    gaps = np.diff(events.mean(axis=1))
    assert gaps[0] > 0.3 * gaps[1]


def test_values_beyond_the_range_are_not_saturated(tmp_path):
    source = save(tmp_path / "a.fcs", stains(), **{"$P1R": 1024, "$P1E": "4,0"})
    calibration = calibration_of(source, drop_saturated=True, channels=["CD3"])
    found = cleaned(calibration, source)
    assert (found.notes["saturated"], len(found.events)) == (0, 600)
    assert found.events.max() <= 1


def test_scatter_gets_a_log_like_axis_where_it_needs_one(tmp_path):
    rng = np.random.default_rng(0)
    keywords = {"$P1E": "4,0", "$P1R": 1024, "$P2R": 1024}
    content = data_set(rng.integers(50, 900, (99, 2)), ["FSC-H", "SSC-H"], keywords=keywords)
    (tmp_path / "a.fcs").write_bytes(content)
    assert kinds(calibration_of(Source(str(tmp_path / "a.fcs")))) == {
        "FSC-H": "logicle",
        "SSC-H": "none",
    }

    bacteria = {"FSC-A": noise(500, 2000).clip(0), "FSC-H": noise(9000, 900)}
    bacteria |= {"FL1-A": noise(5000, seed=1), "FL1-H": noise(5000, seed=2)}
    assert kinds(calibration_of(save(tmp_path / "b.fcs", bacteria))) == dict.fromkeys(
        ["FSC-H", "FL1-H"], "logicle"
    )
