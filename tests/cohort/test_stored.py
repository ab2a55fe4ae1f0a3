"""What users stored with a release still opens, and gives what it gave."""

import numpy as np
import pytest
from cohorts import ROOT

import levelgate as lg
from levelgate.cohort.model_file import load_model
from levelgate.io.archive import load_plain, save
from levelgate.io.tsv import read_table
from levelgate.stages.prediction import predict_sheet

STORED = ROOT / "tests/stored"


def test_a_model_of_format_1(tmp_path):
    """The files are simulated. `expected.tsv` is what the release that wrote the model gave."""
    predict_sheet(
        STORED / "model_format_1.npz", str(STORED / "sheet.csv"), None, tmp_path / "now.tsv"
    )
    now, then = read_table(tmp_path / "now.tsv"), read_table(STORED / "expected.tsv")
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
