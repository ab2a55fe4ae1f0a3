"""What users stored with a release still opens, and gives what it gave."""

import json
import shutil

import numpy as np
import panels
import pytest
from cohorts import ROOT

import levelgate as lg
from levelgate.io.archive import build, load_plain, save
from levelgate.io.tsv import read_table
from levelgate.model.prediction import predict_sheet
from levelgate.model.storage import load_model
from levelgate.preprocess.calibration import Calibration

STORED = ROOT / "tests/stored"


@pytest.mark.parametrize("format", [1, 2])
def test_a_model_of_each_format(tmp_path, format):
    """The files are simulated. The table is what the release that wrote the model gave."""
    predict_sheet(
        STORED / f"model_format_{format}.npz", str(STORED / "sheet.csv"), None, tmp_path / "now.tsv"
    )
    now, then = (
        read_table(tmp_path / "now.tsv"),
        read_table(STORED / f"expected_format_{format}.tsv"),
    )
    assert now.call.tolist() == then.call.tolist() == ["aml", "normal"]
    numbers = then.select_dtypes(float).columns
    np.testing.assert_allclose(now[numbers], then[numbers], atol=1e-3)


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("classifier/method/trees/0/child", lambda child: child * 1000),
        ("classifier/method/trees/0/child", lambda child: child[:-4]),
        ("classifier/method/trees/0/axis", lambda axis: axis + 10**6),
        ("classifier/method/trees/0/axis", lambda axis: axis - 10**6),
        ("classifier/method/trees/0/cut", lambda cut: cut[:3]),
        ("classifier/columns", lambda columns: columns + 9),
        ("populations/method/hierarchy/prototypes", lambda points: points[:, :2]),
        ("populations/method/hierarchy/branch_of_prototype", lambda branch: branch[:-1]),
        ("populations/method/population_of_branch", lambda population: population + 99),
        ("recipe/transforms", lambda transforms: transforms[:-1]),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, part, damage):
    model = load_plain(STORED / "model_format_1.npz")
    holder, (*path, last) = next(iter(model["tubes"].values())), part.split("/")
    for step in path:
        holder = holder[int(step) if step.isdigit() else step]
    holder[last] = damage(holder[last])
    save(tmp_path / "damaged.npz", model)
    with pytest.raises(lg.InputError, match="damaged"):
        load_model(tmp_path / "damaged.npz")


def test_other_files_are_refused(tmp_path):
    save(tmp_path / "future.npz", {"format": 99})
    np.savez(tmp_path / "pickled.npz", json=np.array([{}]))
    (tmp_path / "cut.npz").write_bytes((STORED / "model_format_1.npz").read_bytes()[:5000])
    for name, message in {
        "future": "Upgrade",
        "pickled": "not a levelgate",
        "cut": "not a levelgate",
        "no": "cannot be read",
    }.items():
        with pytest.raises(lg.InputError, match=message):
            load_model(tmp_path / f"{name}.npz")


def test_a_renamed_marker_needs_an_alias(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    content = (STORED / "0006.fcs").read_bytes()
    (tmp_path / "0006.fcs").write_bytes(content.replace(b"CD117-PE", b"c-Kit-PE"))
    arguments = STORED / "model_format_1.npz", str(tmp_path / "sheet.csv"), None, tmp_path / "out"
    with pytest.raises(lg.InputError, match=r"(?s)FL2 is c-Kit-PE, not CD117-PE.*--alias"):
        predict_sheet(*arguments)
    for relaxed in {"aliases": ["CD117=cKit"]}, {"check_markers": False}:
        assert predict_sheet(*arguments, **relaxed).call.tolist() == ["aml", "normal"]


def test_a_calibration_of_format_1_reads_files_as_it_did(tmp_path):
    """It compensates transformed values, which a new calibration would not."""
    columns = {"FITC-A=CD3": np.linspace(0, 4, 99), "PE-A=CD4": np.linspace(3, 1, 99)}
    source = panels.save(tmp_path / "a.fcs", columns, SPILL="2,FITC-A,PE-A,1,0.3,0,1")
    stored = json.loads((STORED / "calibration_format_1.json").read_text())
    events = panels.cleaned(build(Calibration, stored["tubes"]["1"]), source).events
    np.testing.assert_allclose(events[-1], [4, 1 - 0.3 * 4], rtol=1e-6)
    np.testing.assert_allclose(
        panels.cleaned(panels.calibration_of(source), source).events[-1], [4, 1]
    )
