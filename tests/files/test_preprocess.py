import numpy as np
import pytest
from fcs_files import data_set
from flowutils.transforms import logicle

import levelgate as lg
from levelgate.gates.cleanup import live_limits, singlet_limits
from levelgate.io.source import Source
from levelgate.preprocess.calibrate import calibrate
from levelgate.preprocess.normalisation import Reference
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.settings.preparation import Preparation

LINEAR = {"kind": "none"}
SPILL = "2,FL2,FL1,1,0.1,0.2,1"


@pytest.fixture
def write(tmp_path):
    def writer(rows, names=None, name="one", **keywords):
        path = tmp_path / f"{name}.fcs"
        path.write_bytes(data_set(rows, names, "F", 32, keywords=keywords))
        return Source(str(path))

    return writer


def clean(*sources, **settings):
    """The last file, under a calibration made from the others if there are any."""
    calibration = calibrate(Preparation(**settings), "1", sources[:-1] or sources)
    return calibration.clean(calibration.read(sources[-1]), "file"), calibration


@pytest.mark.parametrize("key", ["SPILL", "$SPILL", "$SPILLOVER", "$spillover"])
def test_compensation_from_the_file(write, key):
    cleaned, _ = clean(write([[105, 70, 9]], **{key: SPILL}), transform=LINEAR)
    np.testing.assert_allclose(cleaned.events, [[100, 50, 9]])
    assert cleaned.notes["compensation"] == "file"


def test_compensation_from_a_matrix_or_not_at_all_and_never_twice(write, tmp_path):
    (matrix := tmp_path / "matrix.csv").write_text("FL1,FL2\n1,0.2\n0.1,1\n")
    for keywords, setting, events, said in [
        ({}, str(matrix), [100, 50], "given matrix"),
        ({"SPILL": SPILL}, "none", [105, 70], "none"),
        ({"$DFC1TO2": 20}, "file", [105, 70], "already compensated"),
        ({"$DFC1TO2": 0}, str(matrix), [100, 50], "given matrix"),
    ]:
        cleaned, _ = clean(write([[105, 70]], **keywords), transform=LINEAR, compensation=setting)
        np.testing.assert_allclose(cleaned.events, [events])
        assert cleaned.notes["compensation"] == said
    with pytest.raises(lg.InputError, match=r"would do nothing \(already compensated"):
        clean(write([[105, 70]], **{"$DFC1TO2": 20}), compensation=str(matrix))


def test_an_unchosen_channel_still_unmixes_a_chosen_one(write):
    cleaned, _ = clean(write([[105, 70]], SPILL=SPILL), transform=LINEAR, channels=["FL2"])
    np.testing.assert_allclose(cleaned.events, [[50]])


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ("2,FL1,FL2,1,1,1,1", "inverted"),
        ("2,FL1,FL9,1,0,0.1,1", "needs the channel 'FL9'"),
        ("2,FL1,FL2,1", "fields"),
    ],
)
def test_a_useless_matrix_is_named(write, matrix, message):
    with pytest.raises(lg.InputError, match=f"one.fcs: .*{message}"):
        clean(write([[105, 70]], SPILL=matrix))


@pytest.mark.parametrize("unstained", [False, True])
def test_spillover_from_single_stain_controls(write, unstained):
    rng, truth = np.random.default_rng(0), np.array([[1, 0.2], [0.1, 1]])

    def control(name, dye):
        bright = (rng.random((4000, 1)) < 0.3) * rng.lognormal(9, 0.3, (4000, 1))
        return write(bright * dye + rng.normal(200, 30, (4000, 2)), name=name).path

    controls = {"FL1": control("a", truth[0]), "FL2": control("b", truth[1])}
    if unstained:
        controls["unstained"] = control("c", 0)
    _, calibration = clean(write([[105, 70]]), controls=controls)
    np.testing.assert_allclose(calibration.spillover.rows, truth, atol=0.005)
    with pytest.raises(lg.InputError, match="no events clearly brighter"):
        clean(write([[105, 70]]), controls=controls | {"FL1": control("d", 0)})


def test_default_transforms_come_from_the_cohort(write):
    rows = np.column_stack([np.arange(101.0), -np.arange(1, 102.0) * 10, np.full(101, 5e4)])
    ranges = {f"$P{n}R": 2**18 for n in (1, 2, 3)}
    other = write([[7, 1000, 1000]], ["FSC-A", "A", "B"], "other")
    first = write(rows, ["FSC-A", "A", "B"], **ranges)
    cleaned, calibration = clean(first, other, channels=["FSC-A", "A", "B"])
    width = (4.5 - np.log10(2**18 / 960)) / 2
    expected = [7, *(logicle(np.array([1000.0]), None, 2**18, 4.5, w)[0] for w in (width, 0))]
    np.testing.assert_allclose(cleaned.events[0], expected, rtol=1e-4)
    assert [transform.kind for transform in calibration.transforms] == [
        "none",
        "logicle",
        "logicle",
    ]


@pytest.mark.parametrize(
    ("names", "row", "transform", "expected"),
    [
        (["FSC", "A"], [30, 40], {"kind": "arcsinh", "cofactor": 10}, np.arcsinh([3, 4])),
        (["FSC", "A"], [-3, 100], {"kind": "log"}, [0, 2]),
        (["FSC", "A"], [-4, 100], {"kind": "box-cox", "power": 0.5}, [-6, 18]),
        (["FSC", "A"], [5, 100], {"kind": "log", "channels": {"FSC": LINEAR}}, [5, 2]),
        (["FSC", "A"], [5, 100], {"kind": "log", "channels": {"FSC": {"kind": "auto"}}}, [5, 2]),
        (["Nd142Di", "Sm147Di"], [5, 100], {}, np.arcsinh([1, 20])),
        (["A", "B"], [-0.5, 4.2], {}, [-0.5, 4.2]),
    ],
)
def test_transforms(write, names, row, transform, expected):
    np.testing.assert_allclose(
        clean(write([row], names), transform=transform)[0].events[0], expected, rtol=1e-6
    )


def test_box_cox_power_is_estimated(write):
    squares = np.random.default_rng(0).normal(30, 7, (5000, 1)) ** 2
    assert clean(write(squares), transform={"kind": "box-cox"})[1].transforms[0].parameters[
        "power"
    ] == pytest.approx(0.5, abs=0.1)


def test_channels_are_matched_by_name_or_alias(write):
    first = write([[1, 2]], ["A", "B"], "first")
    assert clean(first, write([[2, 1]], ["b", "A"]))[0].events.tolist() == [[1, 2]]
    assert clean(first, write([[2, 1]], ["C", "A"]), aliases={"B": ["C"]})[0].events.tolist() == [
        [1, 2]
    ]
    with pytest.raises(lg.InputError, match=r"one\.fcs: lacks the channel 'B'"):
        clean(first, write([[2, 1]], ["C", "A"]))


def test_spellings_may_vary_but_panels_may_not(write):
    first = write([[1, 2]], name="first", **{"$P1S": "HLA-DR-FITC", "$P2S": "CD4-PE"})
    assert len(clean(first, write([[1, 2]], **{"$P1S": "HLA DR", "$P2S": "cd4 PE"}))[0].events) == 1
    with pytest.raises(lg.InputError, match="FL2 is CD8-PE, not CD4-PE"):
        clean(first, write([[1, 2]], **{"$P2S": "CD8-PE"}))


def test_bad_and_saturated_events_are_counted(write):
    rows = [
        [1, 1, np.nan],
        [np.nan, 1, 1],
        [1, np.inf, 1],
        [1023, 1, 1],
        [1022, 1, 1],
        [1, 2000, 1],
    ]
    source, options = write(rows, **{"$P1R": 1024, "$P2R": 1024}), {"channels": ["FL1", "FL2"]}
    kept, dropped = (clean(source, **options, drop_saturated=drop)[0] for drop in (False, ["FL1"]))
    assert (kept.rows.tolist(), dropped.rows.tolist()) == ([0, 3, 4, 5], [0, 4, 5])
    assert [dropped.notes[key] for key in ("not_finite", "saturated", "dropped_saturated")] == [
        2,
        2,
        1,
    ]


def test_equal_numbers_of_events_and_empty_files(write):
    full, empty = write(np.arange(50.0)[:, None], name="full"), write(np.empty((0, 1)))
    assert len(set(clean(full, events_per_sample=20)[0].rows)) == 20
    assert len(clean(full, empty, exclude_empty=True)[0].events) == 0
    with pytest.raises(lg.InputError, match=r"one\.fcs: has no events"):
        clean(full, empty)


@pytest.mark.parametrize("way", ["scaled", "registered"])
def test_normalisation_undoes_a_shift_and_keeps_a_new_population(way):
    rng = np.random.default_rng(0)

    def sample(shift, blasts=0):
        return np.concatenate(
            [
                rng.normal(at + shift, 0.03, n)
                for at, n in ((0.2, 3000), (0.7, 2000), (0.45, blasts))
            ]
        )

    reference = Reference.of([sample(shift) for shift in (-0.02, 0, 0.02)])
    aligned = getattr(reference, way)(sample(0.06, blasts=800))
    np.testing.assert_allclose(
        [part.mean() for part in np.split(aligned, [3000, 5000])], [0.2, 0.7, 0.45], atol=0.012
    )


def test_singlet_and_viability_gates():
    rng = np.random.default_rng(0)
    is_bad = np.arange(5000) < 400
    ratio, dye = (
        rng.normal(1.2, 0.04, 5000) * (1 + 0.7 * is_bad),
        rng.normal(0.2 + 0.5 * is_bad, 0.05),
    )
    assert ((ratio > singlet_limits(ratio)[1]) == is_bad).mean() > 0.998
    assert ((dye > live_limits(dye)[1]) == is_bad).mean() > 0.998
    assert live_limits(alive := rng.normal(size=5000))[1] > alive.max()


def test_real_aml_files_keep_a_fifth_and_their_csv_form_is_not_transformed_again(shared):
    thesis = {
        "transform": {"kind": "logicle", "top": 2**20, "width": 0.75, "channels": {"FS": LINEAR}},
        "drop_saturated": ["FS"],
    }
    fcs, csv = (
        clean(Source(str(shared / "data/aml" / name)), **thesis)[0]
        for name in ("fcs/0004.FCS", "0004.head10.CSV")
    )
    assert 0.17 < (outlier_scores(fcs.events, [100]) <= 1).mean() < 0.24
    np.testing.assert_allclose(csv.events[0, :2], [343, 0.460435], rtol=1e-5)
    np.testing.assert_allclose(fcs.events[:10, 0] // 1024, csv.events[:, 0])
