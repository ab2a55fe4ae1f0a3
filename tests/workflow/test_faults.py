"""Bad input, killed runs, and what must not change a result."""

import os
import re
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
from cohorts import LEVELGATE, levelgate, tables, write_cohort
from fcs_files import data_set

SETTINGS = ["positive=aml", "repeats=3", "methods=[kmeans]"]


def scores(*settings, cores=2):
    return ["run", "join_scores", "--cores", str(cores), "--config", *SETTINGS, *settings]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A cohort, and in results/sheet its undisturbed run."""
    path = tmp_path_factory.mktemp("faults")
    write_cohort(path / "data", range(1, 11), ["6"], 400).to_csv(
        path / "data/sheet.csv", index=False
    )
    levelgate(path, *scores("samples=data/sheet.csv"))
    return path


def test_a_killed_run_resumes_to_the_same_tables_on_other_cores_and_chunks(folder):
    arguments = scores("samples=data/sheet.csv", "name=killed", "batch_size=6", cores=1)
    running = subprocess.Popen(
        [*LEVELGATE, *arguments], cwd=folder, start_new_session=True, stderr=subprocess.DEVNULL
    )
    while running.poll() is None and not list(folder.glob("results/killed/intermediate/lof/*/*")):
        time.sleep(0.01)
    os.killpg(running.pid, signal.SIGSTOP)
    try:
        assert "another run is writing" in levelgate(folder, *arguments, fails=True)
    finally:
        os.killpg(running.pid, signal.SIGKILL)
    assert running.wait() == -signal.SIGKILL
    levelgate(folder, *arguments)
    assert tables(folder / "results/killed") == tables(folder / "results/sheet")


def test_a_zip_gives_the_same_tables_and_cannot_overwrite_another_cohort(folder):
    shutil.make_archive(folder / "release", "zip", folder, "data")
    zipped = scores("samples=sheet.csv", "data=release.zip")
    assert "holds the results of data/sheet.csv" in levelgate(folder, *zipped, "seed=2", fails=True)
    levelgate(folder, *zipped, "name=zipped")
    assert tables(folder / "results/zipped") == tables(folder / "results/sheet")


@pytest.mark.slow
def test_with_a_pinned_calibration_a_new_subject_costs_one_chunk(folder):
    levelgate(folder, "run", "gather_calibration", *scores("samples=data/sheet.csv")[2:])
    shutil.copy(folder / "results/sheet/calibration.json", folder / "pinned.json")
    sheet = write_cohort(folder / "growing", range(1, 12), ["6"], 400)
    sheet[1:].to_csv(folder / "growing/sheet.csv", index=False)
    arguments = scores(
        "samples=growing/sheet.csv",
        "name=growing",
        "calibration=pinned.json",
        "batch_size=1",
        "methods=moments",
    )
    levelgate(folder, *arguments)
    sheet.to_csv(folder / "growing/sheet.csv", index=False)
    printed = levelgate(folder, *arguments, "-p")
    assert re.search(r"^prepare +1$", printed, re.M) and "calibrate" not in printed
    assert "another `transform`" in levelgate(
        folder, *arguments, "transform={kind: log}", fails=True
    )


def test_a_used_folder_gives_the_same_tables_as_a_fresh_one(folder):
    """It is first run with other settings and with another file in one place."""
    shutil.copytree(folder / "data", folder / "reused")
    write_cohort(folder / "reused", [1], ["6"], 300)
    arguments = scores("samples=reused/sheet.csv", "name=reused")
    levelgate(folder, *arguments, "transform={kind: log}")
    assert tables(folder / "results/reused") != tables(folder / "results/sheet")
    shutil.copy2(folder / "data/0006.fcs", folder / "reused/0006.fcs")
    levelgate(folder, *arguments)
    assert tables(folder / "results/reused") == tables(folder / "results/sheet")


def test_faults_of_settings_sheet_and_files_come_in_one_message(folder):
    shutil.copytree(folder / "data", folder / "bad")
    (folder / "bad/0006.fcs").write_bytes((folder / "data/0006.fcs").read_bytes()[:-100])
    (folder / "bad/0014.fcs").write_bytes(data_set([[1, 2]], ["FS", "SS"]))
    (folder / "bad/0022.fcs").unlink()
    printed = levelgate(
        folder,
        *scores("samples=bad/sheet.csv", "name=bad", "repeets=3", "positive=AMl2"),
        fails=True,
    )
    for part in (
        "Did you mean 'repeats'",
        "which nobody has",
        "0022.fcs (line 4)",
        "0006.fcs: $TOT claims 400",
        "0014.fcs: lacks the channel 'FL1'",
    ):
        assert part in printed
    assert not (folder / "results/bad").exists()

    shutil.copy(folder / "data/0022.fcs", folder / "bad")
    printed = levelgate(folder, *scores("samples=bad/sheet.csv", "name=bad"), fails=True)
    assert "InputError: 2 problems" in printed[-1500:]
    assert not list(folder.glob("results/bad/tables/*")) and not list(
        folder.glob("results/bad/intermediate/events/*")
    )


def test_a_file_copied_under_another_name_is_refused(folder):
    shutil.copytree(folder / "data", folder / "copied")
    content = (folder / "data/0014.fcs").read_bytes()
    (folder / "copied/0006.fcs").write_bytes(content.replace(b"FCS3.1", b"FCS3.0"))
    printed = levelgate(folder, *scores("samples=copied/sheet.csv", "name=copied"), fails=True)
    assert "0006.fcs and 0014.fcs hold the same events" in printed


def test_a_dotted_key_on_the_command_line_is_explained(folder):
    assert "svm={folds: 3}" in levelgate(folder, *scores("svm.folds=3"), fails=True)


def test_a_configuration_that_is_not_utf_8_is_named(folder):
    (folder / "windows.yaml").write_bytes("positive: Sjögren".encode("cp1252"))
    printed = levelgate(folder, "run", "--configfile", "windows.yaml", fails=True)
    assert "windows.yaml: is not UTF-8" in printed


@pytest.mark.parametrize(
    ("settings", "message"),
    [(["samples=nowhere.csv"], "no such sample sheet"), (["data=data"], "give no sample sheet")],
)
def test_missing_real_data_never_falls_back_to_the_demo(folder, settings, message):
    assert message in levelgate(folder, *scores(*settings), fails=True)


@pytest.mark.slow
def test_from_a_folder_and_a_workbook_to_figure_5(tmp_path):
    truth = write_cohort(tmp_path / "files", range(1, 9), ["4", "8"], 300)
    for row in truth.itertuples():
        (tmp_path / "files" / row.file).rename(tmp_path / f"files/P{row.subject}_T{row.tube}.fcs")
    (tmp_path / "files/broken.fcs").write_text("no")
    assert "broken.fcs: is not an FCS file" in levelgate(tmp_path, "init", "files")
    assert "already there" in levelgate(tmp_path, "init", "files", fails=True)
    assert "no sample has a condition" in levelgate(tmp_path, "run", "scores", fails=True)
    sheet = pd.read_csv(tmp_path / "samples.csv")
    assert (
        sheet.subject.tolist() == [f"P{n}" for n in truth.subject]
        and sheet.tube.tolist() == [1, 2] * 8
    )
    sheet.assign(condition=truth.condition).to_excel(tmp_path / "filled.xlsx", index=False)
    config = (
        (tmp_path / "config.yaml")
        .read_text()
        .replace("# gates:", "gates:")
        .replace("#   - {", "  - {")
    )
    assert "viability" in config
    (tmp_path / "config.yaml").write_text(
        config.replace("samples.csv", "filled.xlsx").replace("positive:\n", "positive: aml\n")
    )
    levelgate(tmp_path, "run", "scores", "--config", "methods=moments", "repeats=2")
    assert (tmp_path / "results/files/figures/fig5_f1.pdf").read_bytes().startswith(b"%PDF")
