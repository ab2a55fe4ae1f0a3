"""What users stored with a release still opens, and gives what it gave."""

import numpy as np
import pytest
from cohorts import ROOT

import levelgate as lg
from levelgate.cohort.model import load_model
from levelgate.io.archive import save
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
