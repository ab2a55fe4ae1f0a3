"""No run may give an old answer, or repeat work that still holds."""

import json
import os
import shutil
import signal
import subprocess
import time
from glob import glob

import pandas as pd
import psutil
import pytest
import yaml
from cohorts import LEVELGATE, jobs_in, levelgate, write_cohort

from levelgate.io.tsv import read_table
from levelgate.pipeline.environment import RUN_ID
from levelgate.pipeline.job import drafts_folder
from levelgate.pipeline.plan import Plan
from levelgate.pipeline.results import join_run

SETTINGS = {"samples": "sheet.csv", "positive": "aml", "methods": ["moments"], "repeats": 3}
SETTINGS |= {"export": {"fcs": True}}
SCORES, EXPORT = "results/sheet/tables/scores.tsv", "results/sheet/export/T1/index.tsv"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    path = tmp_path_factory.mktemp("finished")
    sheet = write_cohort(path, range(1, 11), ["6"], 300).assign(tube="T1")
    sheet.to_csv(path / "sheet.csv", index=False)
    (path / "config.yaml").write_text(yaml.safe_dump(SETTINGS))
    tomorrow = time.time() + 86_400  # As from an instrument in another time zone.
    os.utime(path / "0014.fcs", (tomorrow, tomorrow))
    levelgate(path, "run", SCORES, EXPORT)
    return path


@pytest.fixture
def study(finished, tmp_path):
    """A copy of the finished study, without `.snakemake/`."""
    return shutil.copytree(finished, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake"))


def to_do(folder, *arguments):
    return jobs_in(levelgate(folder, "run", "-n", SCORES, *arguments))


def edit_sheet(folder, change):
    change(pd.read_csv(folder / "sheet.csv")).to_csv(folder / "sheet.csv", index=False)


def test_without_snakemakes_records_a_change_still_reruns_what_it_affects(study):
    (study / "moved").mkdir()
    for path in study.glob("*.fcs"):
        shutil.copy(path, study / "moved")
    assert to_do(study, "--config", "data=moved") == set()
    assert to_do(study, "--config", "repeats=4") == {"evaluate", "join_scores"}
    edit_sheet(study, lambda sheet: sheet.assign(condition=sheet.condition[::-1].to_numpy()))
    assert to_do(study) == {"compute_features", "evaluate", "join_scores"}
    write_cohort(study, [3], ["6"], 299)
    os.utime(study / "0022.fcs", (0, 0))
    assert "prepare" in to_do(study)


def test_a_chmod_repeats_nothing(finished):
    (finished / "0006.fcs").chmod(0o600)
    assert to_do(finished, EXPORT) == set()


def test_a_deleted_export_is_made_again(study):
    (study / "results/sheet/export/T1/0006.fcs").unlink()
    assert to_do(study, EXPORT) == {"export"}


def test_a_result_is_outdated_by_a_change_upstream_whatever_the_dates_say(study):
    levelgate(
        study, "run", "results/sheet/intermediate/scores/moments.tsv", "--config", "repeats=4"
    )
    assert not (study / SCORES).exists()
    (study / SCORES).parent.mkdir()
    (study / SCORES).write_text("from nowhere")
    assert to_do(study, "--config", "repeats=4") == {"join_scores"}


def test_what_is_no_longer_vouched_for_goes_and_nothing_else(study):
    exported = study / "results/sheet/export/T1"
    (exported / "my workspace.wsp").write_text("mine")
    edit_sheet(study, lambda sheet: sheet[1:])
    levelgate(study, "run", "-n", EXPORT)
    assert (exported / "0006.fcs").exists()
    levelgate(study, "run", EXPORT)
    assert (exported / "0014.fcs").exists() and not (exported / "0006.fcs").exists()

    edit_sheet(study, lambda sheet: sheet.assign(tube="B cells"))
    levelgate(study, "run", "results/sheet/export/B_cells/index.tsv")
    assert [path.name for path in study.glob("results/**/T1/*")] == ["my workspace.wsp"]
    assert not list(study.glob("results/**/T1.*"))

    levelgate(study, "run", "gather_calibration", "--config", "export={fcs: false}")
    assert not (study / "results/sheet/export/B_cells").exists()


def test_a_job_that_outlives_its_run_delivers_nothing(study):
    arguments = [*LEVELGATE, "run", SCORES, "--config", "repeats=300"]
    main = psutil.Popen(arguments, cwd=study, stderr=subprocess.DEVNULL)
    while main.poll() is None and not glob(f"{study}/results/sheet/intermediate/drafts/*/*"):
        time.sleep(0.005)
    survivors = main.children(recursive=True)
    for job in survivors:
        job.send_signal(signal.SIGSTOP)
    try:
        main.kill()
        main.wait()
        levelgate(study, "run", SCORES, "--config", "repeats=5")
    finally:
        for job in survivors:
            job.send_signal(signal.SIGCONT)
    while any(job.is_running() and job.status() != psutil.STATUS_ZOMBIE for job in survivors):
        time.sleep(0.05)
    assert read_table(study / "results/sheet/intermediate/scores/moments.tsv")["repeat"].max() == 5
    assert to_do(study, "--config", "repeats=5") == set()


def test_a_result_that_has_become_an_input_stays(study):
    shutil.copy(study / "0022.fcs", exported := study / "results/sheet/export/T1/0022.fcs")
    edit_sheet(study, lambda sheet: sheet.replace("0022.fcs", str(exported)))
    (late := exported.with_name("late.fcs")).touch()  # From a job that outlived its run.
    delivered = json.dumps({"files": [str(late.relative_to(study))]})
    (study / "results/sheet/logs/export/T1.delivered").write_text(delivered)
    assert "outdated from: export" in levelgate(study, "run", "gather_calibration")
    assert list(exported.parent.iterdir()) == [exported]


def test_a_clusters_job_refuses_a_study_that_has_changed(study, monkeypatch):
    monkeypatch.chdir(study)
    monkeypatch.setenv(RUN_ID, "")
    join_run(plan := Plan(SETTINGS, check_files=False), is_main_process=True)
    with pytest.raises(SystemExit, match="earlier run"):
        join_run(plan, is_main_process=False)
    drafts_folder(plan.folder).mkdir()
    join_run(Plan(SETTINGS, check_files=False), is_main_process=False)
    with pytest.raises(SystemExit, match="changed during the run"):
        join_run(Plan(SETTINGS | {"repeats": 7}, check_files=False), is_main_process=False)


def test_a_dry_run_checks_the_files(study):
    (study / "0022.fcs").write_bytes(b"no")
    assert "0022.fcs: is not an FCS file" in levelgate(study, "run", "-n", fails=True)


def test_a_traceback_reaches_the_rules_log(study):
    (study / "results/sheet/intermediate/features/moments/T1.npz").write_bytes(b"PK")
    subprocess.run([*LEVELGATE, "run", SCORES, "-R", "evaluate"], cwd=study, capture_output=True)
    assert "Traceback" in (study / "results/sheet/logs/evaluate/moments.log").read_text()


def test_a_record_says_what_a_result_was_made_from(finished):
    record = json.loads((finished / "results/sheet/provenance/evaluate/moments.json").read_text())
    assert record["made_from"]["params.repeats"] == 3
    assert "intermediate/scores/moments.tsv" in record["files"]
