"""One run on a cohort with every awkward thing in it, and what comes of it."""

import os
import re
import shutil
import zipfile

import flowkit
import numpy as np
import pandas as pd
import pytest
import yaml
from cohorts import levelgate, write_cohort

import levelgate as lg
from levelgate.cohort.samples import SheetRow
from levelgate.io.archive import load
from levelgate.io.source import Source
from levelgate.io.tsv import read_table
from levelgate.methods.features import Features
from levelgate.model.storage import load_model

DATA = "it's {the} data [1]"
ODD = {"1": "001", "2": "=A1", "3": "<b>Zoë</b>", "4": "NA"}
SETTINGS = {
    "name": "own",
    "samples": "sheet.csv",
    "data": DATA,
    "positive": "AML",
    "repeats": 6,
    "methods": ["kmeans", "lstc", "levelset", "forest", "moments"],
    "lstc": {"minobs": 30},
    "export": {"fcs": True, "gatingml": True},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Subject 15 lacks tube 4, 16 has two files in it, 17 is unlabelled, and batch is condition."""
    path = tmp_path_factory.mktemp("own") / "a folder"
    sheet = write_cohort(path / DATA, range(1, 19))
    sheet = sheet[
        ((sheet.subject != "15") | (sheet.tube != "4"))
        & ((sheet.subject != "18") | (sheet.tube != "6"))
    ]
    sheet = sheet.assign(batch=sheet.condition, subject=sheet.subject.replace(ODD | {"18": "16"}))
    sheet.loc[sheet.subject == "17", "condition"] = ""
    sheet.to_csv(path / "sheet.csv", index=False)
    (path / "config.yaml").write_text(yaml.safe_dump(SETTINGS))
    (path / "printed.txt").write_text(levelgate(path, "run", "--cores", 2))
    return path


def table(folder, name):
    return read_table(folder / f"results/own/tables/{name}.tsv")


def jobs(folder, *arguments):
    """The rules that a run would start, and how many jobs of each."""
    printed = levelgate(folder, "run", "-n", *arguments)
    return {
        rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", printed, re.M) if rule != "total"
    }


def test_the_run_ends_with_its_answer_and_warnings(folder):
    printed = (folder / "printed.txt").read_text()
    for part in (
        "Subjects: normal: 8; aml: 8; unlabelled: 1.",
        "Used, logicle: SS, CD15, CD13, CD45, CD16, CD56",
        "No finding: this design cannot reach significance",
        "nothing can tell the conditions from batch",
        "mean F1",
        "Only 7 subjects in one class",
        "confounded",
        "Report: results/own/report.html",
    ):
        assert part in printed
    assert len(printed.splitlines()) < 50 and "jobid" not in printed
    assert re.search(r" (\d+)/\1 \d:\d\d:\d\d", printed).end() < printed.index("mean F1")
    assert "jobid" in min(folder.glob(".snakemake/log/*")).read_text()


def test_every_method_is_scored_on_the_same_subjects(folder):
    scores = table(folder, "scores")
    assert scores.groupby(["method", "tube"]).size().to_dict() == {
        (method, tube): 6
        for method in ("kmeans", "lstc", "levelset", "forest", "moments")
        for tube in ("4", "6", "all")
    }
    assert (scores.tp + scores.fn).groupby(scores.tube).agg(set).to_dict() == {
        "4": {3},
        "6": {4},
        "all": {3},
    }
    assert scores[scores.method == "forest"].f1.mean() > 0.75
    checks = (
        table(folder, "other_splits")
        .query("method == 'forest' and tube == 'all'")
        .set_index("split")
        .auc
    )
    assert checks["batch alone"] == 1 and np.isnan(checks["leave one batch out"])


def test_every_column_has_its_decision(folder):
    channels = table(folder, "channels").query("tube == '6'").set_index("channel")
    assert channels.use.to_dict() == {"TIME": "none"} | dict.fromkeys(
        ["FS", "SS", "FL1", "FL2", "FL3", "FL4", "FL5"], "populations"
    )
    assert channels.loc["FL2", ["marker", "compensation"]].tolist() == ["CD117", "file"]
    assert channels["transform"].str[:7].tolist()[:3] == ["none", "logicle", "logicle"]


def test_subjects_are_named_unchanged_with_their_notes(folder):
    subjects = table(folder, "subjects").set_index("subject")
    assert set(ODD.values()) < set(subjects.index)
    assert "\n=A1" not in (folder / "results/own/tables/subjects.tsv").read_text()
    assert "lacks tube 4" in subjects.note["15"] and np.isnan(subjects.mean_score["15"])
    assert (subjects.call["17"], subjects.note["17"][:10]) == ("aml", "unlabelled")
    assert table(folder, "qc").query("files_pooled == 2").subject.tolist() == ["16", "16"]


def test_differences_and_evidence_point_at_the_blasts(folder):
    populations = table(folder, "populations")
    assert set(populations.groupby("file")["count"].sum()) == {600}
    evidence = table(folder, "evidence").query("tube == '6'")
    # Each patient's blasts are its own, so they make several populations.
    tests = table(folder, "differences").query("tube == '6'")
    blasts = tests[tests["name"].str.contains("CD34+", regex=False)]
    assert blasts.positive_mean_share.sum() > 0.15 > 5 * blasts.negative_mean_share.sum()
    assert (blasts.effect_size > 0).all()
    strongest = populations.merge(evidence.nlargest(1, "score_shift")[["tube", "population"]])
    shares = strongest.groupby("condition").share.mean()
    assert shares["aml"] > 5 * shares["normal"]


def test_the_model_reproduces_the_workflow(folder):
    model = load_model(folder / "results/own/model.npz")
    features = load(folder / "results/own/intermediate/features/forest/6.npz", Features)
    row = SheetRow("0038.fcs", "5", "", "6", "", "", Source(str(folder / DATA / "0038.fcs")))
    np.testing.assert_array_equal(
        model.tubes["6"].read([row]).features, features.values[features.keys.index(("5", ""))]
    )
    levelgate(
        folder, "predict", "results/own/model.npz", "sheet.csv", "--data", DATA, "-o", "again.tsv"
    )
    again, subjects = (
        read_table(folder / "again.tsv").set_index("subject"),
        table(folder, "subjects").set_index("subject"),
    )
    assert again.score["17"] == pytest.approx(subjects.mean_score["17"])
    assert "lack of tube 4" in again.warning["15"] and again.call["15"] == ""


def test_new_subjects_are_scored_and_strange_ones_noticed(folder):
    sheet = write_cohort(folder / "new", range(31, 37))
    sheet.drop(columns="condition").to_csv(folder / "new/sheet.csv", index=False)
    write_cohort(folder / "new", [32], ["4"], events=200)
    content = (
        folder / "new/0286.fcs"
    ).read_bytes()  # Subject 36, tube 6: now on a scale 8 times lower.
    (folder / "new/0286.fcs").write_bytes(content.replace(b"$P1E|0,0|", b"$P1G|8.0|"))
    assert "subject 36" in levelgate(
        folder, "predict", "results/own/model.npz", "new/sheet.csv", "-o", "new.tsv"
    )
    scored = read_table(folder / "new.tsv")
    assert scored.call.tolist()[:2] == ["aml", "normal"]
    assert scored.score[[0, 2, 4]].min() > scored.score[[1, 3]].max()
    assert scored.probability[0] > 0.5 > scored.probability[1] > 0
    assert "unlike any training sample, most of all in FS" in scored.warning[5]
    assert "0252.fcs has under half the events" in scored.warning[1]
    np.testing.assert_allclose(scored.filter(like="tube 6").sum(axis=1), 1, atol=1e-5)

    sheet.assign(tube=sheet.tube[::-1].to_numpy()).to_csv(folder / "new/swapped.csv", index=False)
    refusal = levelgate(
        folder, "predict", "results/own/model.npz", "new/swapped.csv", "-o", "no.tsv", fails=True
    )
    assert "CD13-PE, not CD117-PE" in refusal and not (folder / "no.tsv").exists()
    assert "is an input" in levelgate(
        folder,
        "predict",
        "results/own/model.npz",
        "new/sheet.csv",
        "-o",
        "new/sheet.csv",
        fails=True,
    )


def test_exported_files_and_gates_give_the_populations_back(folder):
    exported = folder / "results/own/export/6"
    sample = lg.read_sample(exported / "0038.fcs")
    np.testing.assert_array_equal(
        sample.values[:, :-1], lg.read_sample(folder / DATA / "0038.fcs").values
    )
    counts = table(folder, "populations").query("file == '0038.fcs' and count > 0")
    assert sample.events.population.value_counts().to_dict() == dict(
        zip(counts.population.astype(int), counts["count"], strict=True)
    )
    strategy = flowkit.parse_gating_xml(str(exported / "0038.xml"))
    gated = strategy.gate_sample(flowkit.Sample(exported / "0038.fcs"))
    names = [name for name, _ in strategy.get_gate_ids() if "box" not in name]
    agreeing = (
        sum(
            gated.get_gate_membership(name)[sample.events.population == int(name[10:])].sum()
            for name in names
        )
        / 600
    )
    stated = read_table(exported / "index.tsv").set_index("file").gates_agree["0038.fcs"]
    assert agreeing == pytest.approx(stated, abs=1e-6) and agreeing > 0.95


def test_the_report_is_offline_sortable_and_keeps_text_as_text(folder, browser):
    browser.get((folder / "results/own/report.html").as_uri())
    assert "mean F1" in browser.find_element("class name", "answer").text
    assert not browser.find_elements("css selector", "td b, [src]:not([src^='data:'])")
    assert browser.execute_script(
        "return [...document.images].every(image => image.naturalWidth > 0)"
    )
    browser.find_element("xpath", "//summary[.='Every subject']").click()
    everyone = browser.find_element("xpath", "//summary[.='Every subject']/..")
    assert "<b>Zoë</b>" in everyone.text
    everyone.find_element("xpath", ".//button[.='Mean score']").click()
    scores = [
        float(cell.get_attribute("data-value"))
        for cell in everyone.find_elements("css selector", "td.number:nth-child(5)")
    ]
    assert len(scores) > 10 and scores == sorted(scores)
    assert not browser.get_log("browser")


def test_remarks_are_text_even_when_there_are_none(tmp_path):
    (tmp_path / "quiet.tsv").write_text("subject\tnote\tflags\n1\t\t\n")
    assert read_table(tmp_path / "quiet.tsv").iloc[0].tolist() == ["1", "", ""]


def test_snakemakes_own_report(folder):
    levelgate(folder, "run", "--report", "provenance.zip")
    assert any(
        name.endswith("methods_f1.png")
        for name in zipfile.ZipFile(folder / "provenance.zip").namelist()
    )


def test_a_changed_setting_reruns_what_it_affects(folder):
    assert jobs(folder) == {}
    clusters = jobs(folder, "scores", "--config", "kmeans={k: 9}")
    assert clusters.items() >= {"fit": 2, "evaluate": 1}.items()
    assert "prepare" not in jobs(folder, "scores", "--config", "seed=2")
    assert jobs(folder, "scores", "--config", "transform={kind: log}")["prepare"] == 2
    cutoff = jobs(folder, "scores", "--config", "lof_cutoff=1.1")
    assert cutoff["fit"] == 4 and "score_outliers" not in cutoff


def test_an_edited_sheet_or_a_replaced_file_leaves_nothing_stale(folder):
    """Last, because it changes the cohort."""
    sheet = pd.read_csv(folder / "sheet.csv", dtype=str, keep_default_na=False)
    sheet.loc[sheet.subject == "17", "condition"] = "aml"
    sheet[::-1].to_csv(folder / "sheet.csv", index=False)
    edited = jobs(folder, "scores")
    assert edited["evaluate"] == 5 and "fit" not in edited
    write_cohort(folder / "other", [40], ["6"])
    os.utime(other := folder / "other/0318.fcs", (0, 0))
    shutil.copy2(other, folder / DATA / "0038.fcs")  # As large, and older.
    assert jobs(folder, "scores").items() >= {"calibrate": 1, "prepare": 1, "fit": 5}.items()
