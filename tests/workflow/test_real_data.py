"""The workflow on the real cohorts."""

import pytest
from cohorts import ROOT, levelgate

from benchmarks.findings import Halves
from benchmarks.real_studies import start
from benchmarks.real_tubes import RealStudy
from levelgate.io.tsv import read_table

pytestmark = pytest.mark.slow


def test_the_thesis_settings_on_the_real_aml_files(shared, tmp_path):
    arguments = [
        "--configfile",
        ROOT / "config/aml.yaml",
        "--config",
        f"data={shared / 'data/aml'}",
    ]
    assert "2843 of its 2872 files are not in" in levelgate(tmp_path, "run", *arguments, fails=True)
    assert "FR-FCM-ZZYA" in levelgate(tmp_path, "run", *arguments[:2], fails=True)
    targets = ["scores", "control_quality", "count_kept"]
    levelgate(
        tmp_path,
        "run",
        *targets,
        *arguments,
        "samples=tube4.csv",
        "methods=[kmeans, lstc]",
        "thesis={neighbourhoods: [100]}",
    )
    qc, kept, scores = (
        read_table(tmp_path / f"results/aml/tables/{name}.tsv")
        for name in ("qc", "fig3_lof_retention", "scores")
    )
    assert (qc.dropped_saturated / qc.events_in_file).between(0.01, 0.18).all()
    assert kept.share[0] < 0.003 and 0.18 < kept.share[1] < 0.23 and 0.5 < kept.share[2] < 0.57
    assert scores[scores.method == "kmeans"].auc.mean() > 0.7


def test_crohns_disease(shared, tmp_path):
    settings = [
        "positive=CD",
        "channels=[FL1-H, FL3-H, FSC-H, SSC-H]",
        "transform={kind: arcsinh, cofactor: 1}",
        "methods=[kmeans, lstc, forest]",
    ]
    levelgate(
        tmp_path,
        "run",
        "join_scores",
        "control_quality",
        "--config",
        f"samples={shared / 'data/crohn/samples.csv'}",
        *settings,
    )
    f1 = read_table(tmp_path / "results/samples/tables/scores.tsv").groupby("method").f1.mean()
    assert 0.8 < f1["kmeans"] < 0.9 and f1["lstc"] > 0.8 and f1["forest"] > 0.86
    assert (
        read_table(tmp_path / "results/samples/tables/qc.tsv")["flags"]
        .str.contains("k = n - 1")
        .sum()
        == 5
    )


def test_real_blasts_are_found_at_one_in_a_thousand(shared, tmp_path):
    aml = RealStudy.read(start("aml", tmp_path, shared / "data"), 30_000)
    for patient in "7", "9":
        halves = Halves.of(aml, patient, 0.001, 0)
        differs = halves.ours()
        assert differs[halves.is_added].mean() >= 0.5 and differs.mean() < 0.003
