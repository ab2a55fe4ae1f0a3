"""The status of a job under Grid Engine and PBS, from canned answers of `qstat`.

tests/schedulers/ runs whole workflows through the profiles.
"""

import os
import subprocess

import pytest

from levelgate.pipeline import qsub

SGE, PBS = qsub.SCHEDULERS["sge"], qsub.SCHEDULERS["pbs"]
GONE = "echo 'Following jobs do not exist:' >&2; exit 1"


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Puts a command on the path, in a folder whose name needs quoting."""
    (folder := tmp_path / "my $tudy").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("LEVELGATE_RUN", "run")
    qsub.run_folder().mkdir(parents=True)

    def write(name, body):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)

    return write


@pytest.mark.parametrize(
    ("scheduler", "answer", "expected"),
    [
        ("sge", "echo 'job_number: 7'", "running"),
        ("sge", GONE, "failed"),
        ("sge", "echo 'unable to contact qmaster' >&2; exit 1", "running"),
        ("pbs", "echo '    job_state = Q'", "running"),
        ("pbs", "echo '    job_state = C'", "failed"),
        ("pbs", "echo 'qstat: Unknown Job Id 7' >&2; exit 153", "failed"),
        ("pbs", "echo 'qstat: 7 Job has finished, use -x' >&2; exit 35", "failed"),
        ("pbs", "echo 'qstat: cannot connect to server' >&2; exit 255", "running"),
    ],
)
def test_a_job_has_failed_only_when_it_has_left_without_a_mark(
    command, scheduler, answer, expected
):
    command("qstat", answer)
    assert qsub.status(qsub.SCHEDULERS[scheduler], "7", latency=0) == expected


@pytest.mark.parametrize(("code", "ending"), [(0, "success"), (1, "failed")])
def test_a_late_mark_is_waited_for(command, tmp_path, code, ending):
    command("qsub", "echo Welcome; echo 7")
    command("qstat", GONE)
    (script := tmp_path / "job.sh").write_text(f"#!/bin/sh\ncd / && exit {code}")
    assert qsub.submit(SGE, [], script) == "7"
    assert qsub.status(SGE, "7") == "running"
    assert subprocess.run(["sh", script], env=os.environ | {"JOB_ID": "7"}).returncode == code
    assert qsub.status(SGE, "7") == ending


@pytest.mark.parametrize(
    ("scheduler", "said"),
    [(SGE, "error reason 1: no such folder"), (PBS, "job held, too many failed attempts to run")],
)
def test_a_job_that_cannot_start_is_deleted(command, tmp_path, capsys, scheduler, said):
    command("qstat", f"echo '{said}'")
    command("qdel", f'echo "$@" > {tmp_path}/deleted')
    assert qsub.status(scheduler, "7") == "failed"
    assert (tmp_path / "deleted").read_text() == "7\n"
    assert said[:20] in capsys.readouterr().err


def test_a_run_that_stops_deletes_its_unfinished_jobs(command, tmp_path):
    command("qdel", f'echo "$@" > {tmp_path}/deleted')
    for mark in "7.server.submitted", "8.server.submitted", "8.server.success":
        (qsub.run_folder() / mark).touch()
    qsub.delete_unfinished()
    assert (tmp_path / "deleted").read_text() == "7.server\n"
