"""Event tables of subjects seen before and after, with the settings that are off by default."""

import numpy as np
import pandas as pd
import pytest
import yaml
from cohorts import levelgate

from levelgate.io.tsv import read_table

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("visits")]
SETTINGS = {
    "samples": "sheet.csv",
    "methods": ["gmm", "kmeans"],
    "gmm": {"components": [1, 2, 3], "threshold": 0.6},
    "kmeans": {"k": 4, "choose_k": "bic", "form": "fuzzy", "events": "random"},
    "transform": {"kind": "box-cox"},
    "normalisation": "landmarks",
    "svm": {"kernel": "polynomial"},
    "exclude_empty": True,
    "repeats": 4,
}
MARKERS = ["=A1", "<b>$x$细胞"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Afterwards 30% more of the events are bright. P8's second file is empty."""
    path, rng, rows = tmp_path_factory.mktemp("visits"), np.random.default_rng(0), []
    for subject in range(1, 9):
        for visit, condition in enumerate(["before", "after"]):
            n = 0 if (subject, visit) == (8, 1) else 500
            is_bright = rng.random((n, 1)) < 0.1 + 0.01 * subject + 0.3 * visit
            events = pd.DataFrame(rng.lognormal(4 + 2 * is_bright, 0.25, (n, 2)), columns=MARKERS)
            events = events.assign(Flat=7, Time=range(n)).iloc[:, :: 1 if subject % 2 else -1]
            events.to_csv(path / f"{subject}_{visit}.csv", sep=";", decimal=",")
            rows.append((f"{subject}_{visit}.csv", f"P{subject}", condition))
    pd.DataFrame(rows, columns=["file", "subject", "condition"]).to_csv(path / "sheet.csv")
    (path / "config.yaml").write_text(yaml.safe_dump(SETTINGS))
    assert "missing from font" not in levelgate(path, "run", "--cores", 2)
    return path / "results/sheet"


def test_visits_stay_with_their_subject_and_are_tested_in_pairs(results):
    held_out = read_table(results / "tables/subjects.tsv").groupby("subject").held_out
    assert (held_out.nunique() == 1).all() and held_out.size().sum() == 16
    assert read_table(results / "tables/scores.tsv").groupby("method").f1.mean().min() > 0.9
    rise = read_table(results / "tables/differences.tsv").query("effect_size == 1").iloc[0]
    assert (rise.test, rise.positive_subjects) == ("paired moderated t", 7)
    assert rise.positive_mean_share - rise.negative_mean_share == pytest.approx(0.3, abs=0.03)
    assert rise.fold_low < 0.44 / 0.14 < rise.fold_high and rise.p_adjusted < 0.001


def test_the_empty_file_and_the_constant_channel_are_named(results):
    flags = read_table(results / "tables/qc.tsv").set_index("file")["flags"]
    assert "no usable event" in flags["8_1.csv"]
    assert flags.drop("8_1.csv").str.contains("Flat is constant in the whole tube").all()


def test_markers_stay_text(results):
    page = (results / "report.html").read_text()
    assert "&lt;b&gt;$x$" in page and "<b>$x$" not in page
    for table in results.glob("tables/*"):
        assert "\t=" not in table.read_text()
