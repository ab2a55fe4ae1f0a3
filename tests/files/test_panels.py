"""Whether two files have the same panel."""

import numpy as np
import pandas as pd
import pytest
from fcs_files import data_set, two_data_sets
from panels import FLOW, MASS, calibration_of, cleaned, save, stains

import levelgate as lg
from levelgate.cohort.init import write_sheet_and_config
from levelgate.cohort.sheet import locate_sheet, read_sheet
from levelgate.errors import Problems
from levelgate.io.channels import Channel


def with_marker(path, marker, seed=0):
    return save(path, stains([*FLOW[:3], f"APC-A={marker}"], seed=seed))


def started(folder):
    printed = write_sheet_and_config(folder, folder / "out")
    return printed, pd.read_csv(folder / "out/samples.csv")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("CD45RA", "CD45RO"),
        ("CD11b", "CD11c"),
        ("CXCR3", "CXCR5"),
        ("IL-2", "IL-21"),
        ("pSTAT3", "pSTAT5"),
        ("CD16", "CD16/CD56"),
        ("Ly49-A", "Ly49-H"),
        ("IL-17", "IL-17-A"),
        ("CD19", ""),
    ],
)
def test_another_marker_is_refused_by_name_and_makes_another_tube(tmp_path, ours, theirs):
    one, other = with_marker(tmp_path / "a.fcs", ours), with_marker(tmp_path / "b.fcs", theirs, 1)
    with pytest.raises(
        lg.InputError, match=rf"b.fcs: .*APC-A is {theirs or 'unlabelled'}, not {ours}"
    ):
        cleaned(calibration_of(one), other)
    assert len(cleaned(calibration_of(one, check_markers=False), other).events) == 600
    assert started(tmp_path)[1].tube.tolist() == [1, 2]


@pytest.mark.parametrize("theirs", ["hla dr", "HLA_DR APC-Cy7", "BV421 HLADR", "174Yb_HLA-DR"])
def test_dye_isotope_case_and_punctuation_may_differ(tmp_path, theirs):
    one = with_marker(tmp_path / "a.fcs", "HLA-DR-APC")
    other = with_marker(tmp_path / "b.fcs", theirs, 1)
    assert len(cleaned(calibration_of(one), other).events) == 600
    assert started(tmp_path)[1].tube.tolist() == [1, 1]


def test_a_mass_beside_the_marker_is_no_part_of_it():
    labels = ["CD3-141", "141_CD3", "CD141", "CD 141"]
    assert [Channel("Pr141Di", label).stain for label in labels] == ["CD3", "CD3", *labels[2:]]


def test_the_alias_that_the_message_gives_joins_two_names(tmp_path):
    one, other = (
        save(
            tmp_path / f"{name}.fcs",
            stains([*MASS[:3], f"Nd142Di=142Nd_{name}"], seed=n, mass=True),
        )
        for n, name in enumerate(["BDCA2", "CD303"])
    )
    line = 'aliases: {"BDCA2": ["CD303"]}'
    assert line in started(tmp_path)[0]
    with pytest.raises(lg.InputError) as refusal:
        cleaned(calibration_of(one), other)
    assert line in str(refusal.value)
    calibration = calibration_of(one, aliases={"BDCA2": ["CD303"]}, channels=["CD303", "CD3"])
    assert cleaned(calibration, other).events.shape == (600, 2)


def test_columns_named_after_markers_follow_the_same_rule(tmp_path):
    one = save(tmp_path / "a.csv", stains(["CD3 FITC", "CD45RA PE"]))
    alike = save(tmp_path / "b.csv", stains(["cd3", "BV421.CD45RA"]))
    np.testing.assert_array_equal(
        *(cleaned(calibration_of(one), file).events for file in (one, alike))
    )
    with pytest.raises(lg.InputError, match="lacks the channel 'CD45RA PE'"):
        cleaned(calibration_of(one), save(tmp_path / "c.csv", stains(["CD3 FITC", "CD45RO PE"])))


def test_raw_and_compensated_exports_are_one_tube(tmp_path):
    true = stains(FLOW[:2])
    mixed = dict(zip(true, (np.column_stack([*true.values()]) @ [[1, 0.3], [0, 1]]).T, strict=True))
    raw = save(tmp_path / "a.fcs", mixed, SPILL="2,FITC-A,PE-A,1,0.3,0,1")
    exported = save(tmp_path / "b.fcs", {f"FJComp-{key}": own for key, own in true.items()})
    for order in (raw, exported), (exported, raw):
        calibration = calibration_of(*order)
        np.testing.assert_allclose(*(cleaned(calibration, one).events for one in order), atol=1e-4)
    assert started(tmp_path)[1].tube.tolist() == [1, 1]


def test_the_wells_of_a_plate_are_samples(tmp_path):
    wells = [{"rows": [[n, 2], [3, 4]], "names": ["FL1", "FL2"]} for n in (7, 8)]
    (tmp_path / "plate.fcs").write_bytes(two_data_sets(*wells))
    (tmp_path / "single.fcs").write_bytes(data_set([[9, 2]], ["FL1", "FL2"]))
    assert started(tmp_path)[1].subject.tolist() == ["plate_1", "plate_2", "single"]
    sheet = locate_sheet(str(tmp_path / "out/samples.csv"), str(tmp_path))
    rows = read_sheet(*sheet, problems := Problems()).rows
    assert not problems.found
    assert {row.file: lg.read_sample(row.source).values[0, 0] for row in rows} == {
        "plate.fcs#1": 7,
        "plate.fcs#2": 8,
        "single.fcs": 9,
    }
