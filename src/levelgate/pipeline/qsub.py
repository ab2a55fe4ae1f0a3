"""The submit and status commands of the Grid Engine and PBS profiles.

Accounting is slow or switched off at many sites, so a job leaves a mark of how it ended. One that
has left the queue with no mark was killed. This runs for every poll, so it imports nothing heavy.
"""

import argparse
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from levelgate.pipeline.environment import RUN_ID

_LATENCY = 60  # Seconds by which a shared file system may show a mark late.


@dataclass
class Scheduler:
    id_variable: str
    qstat_option: str
    # Patterns in what qstat says. If it says neither, the job is alive or the server is down.
    has_left: str
    cannot_start: str


SCHEDULERS = {
    "sge": Scheduler("JOB_ID", "-j", "jobs do not exist", r"(?m)^error reason.*"),
    "pbs": Scheduler(
        "PBS_JOBID",
        "-f",
        r"Unknown Job Id|Job has finished|job_state = [CF]\b",
        "job held, too many failed attempts",
    ),
}


def run_folder() -> Path:
    """For marks and what jobs print. Each run has its own, since job numbers are used again."""
    return Path(".snakemake/cluster", os.environ[RUN_ID].partition("-")[0]).resolve()


def _mark(job: str, kind: str) -> Path:
    return run_folder() / f"{job}.{kind}"


def _ending(job: str) -> str | None:
    return next((kind for kind in ("success", "failed") if _mark(job, kind).exists()), None)


def _delete(*jobs: str) -> None:
    subprocess.run(["qdel", *jobs], capture_output=True)


def submit(scheduler: Scheduler, options: list[str], script: Path) -> str:
    """Have the script leave its mark, and hand it to `qsub`. Returns the job's number."""
    run_folder().mkdir(parents=True, exist_ok=True)
    mark = f'{shlex.quote(str(run_folder()))}/"${scheduler.id_variable}"'
    ending = f"then touch {mark}.success; else touch {mark}.failed; exit 1; fi"
    script.write_text(f"#!/bin/sh\nif (\n{script.read_text()}\n); {ending}\n")
    command = ["qsub", *options, "-o", f"{run_folder()}/", str(script)]
    answer = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if answer.returncode:
        sys.exit(f"{answer.stdout}The scheduler refused `{shlex.join(command)}`.")
    job = answer.stdout.split()[-1]  # A site may print a notice first.
    _mark(job, "submitted").touch()
    return job


def status(scheduler: Scheduler, job: str, latency: float = _LATENCY) -> str:
    if ending := _ending(job):
        return ending
    answer = subprocess.run(
        ["qstat", scheduler.qstat_option, job], capture_output=True, text=True, errors="replace"
    )
    said, gone = answer.stdout + answer.stderr, _mark(job, "gone")
    if reason := re.search(scheduler.cannot_start, said):
        _delete(job)  # It would wait for an administrator.
        return _failed(job, f"could not start: {reason[0]}")
    if not re.search(scheduler.has_left, said):
        return "running"
    if not gone.exists():
        gone.write_text(str(time.time()))
    if time.time() - float(gone.read_text()) < latency:
        return "running"
    return _failed(job, "was ended by the scheduler, perhaps for its memory or time")


def _failed(job: str, why: str) -> str:
    print(f"Job {job} {why}. What it printed is in {run_folder()}", file=sys.stderr)
    _mark(job, "failed").touch()
    return "failed"


def delete_unfinished() -> None:
    """For when a run stops. Snakemake's own cancelling misses the jobs that it is just polling."""
    submitted = [mark.stem for mark in run_folder().glob("*.submitted")]
    if unfinished := [job for job in submitted if not _ending(job)]:
        _delete(*unfinished)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["submit", "status"])
    parser.add_argument("scheduler", choices=SCHEDULERS)
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="Snakemake adds the script or job.")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for Snakemake to handle.
    given = parser.parse_args()
    scheduler, (*options, last) = SCHEDULERS[given.scheduler], given.rest
    if given.action == "submit":
        print(submit(scheduler, options, Path(last)))
    else:
        print(status(scheduler, last))


if __name__ == "__main__":
    main()
