"""The submit and status commands of the Grid Engine and PBS profiles.

Accounting is slow or switched off at many sites, so a job leaves a mark of how it ended. One that
has left the queue with no mark was killed. This runs for every poll, so it imports nothing heavy.
"""

import argparse
import os
import pwd
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

from levelgate.pipeline.job import RUN_ID

PYTHON = "LEVELGATE_PYTHON"  # The environment variable by which the profiles find this module.
FOLDER = Path(".snakemake/cluster")  # Holds the marks, and what the jobs print.
_ID_VARIABLES = {"sge": "JOB_ID", "pbs": "PBS_JOBID"}


def _marks() -> Path:
    """Each run has its own, since a scheduler uses its numbers again."""
    return FOLDER.resolve() / os.environ[RUN_ID]


def submit(scheduler: str, options: list[str], script: Path) -> int:
    """Have the script leave its mark, and hand it to `qsub`, which prints the job's number."""
    _marks().mkdir(parents=True, exist_ok=True)
    mark = f'{shlex.quote(str(_marks()))}/"${_ID_VARIABLES[scheduler]}"'
    ending = f"then touch {mark}.success; else touch {mark}.failed; exit 1; fi"
    script.write_text(f"#!/bin/sh\nif (\n{script.read_text()}\n); {ending}\n")
    return subprocess.run(["qsub", *options, "-o", f"{FOLDER.resolve()}/", script]).returncode


def _qstat(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["qstat", *arguments], capture_output=True, text=True, errors="replace")


def _is_alive_in_sge(job: str) -> bool:
    """A scheduler that does not answer has not lost the job."""
    answer = _qstat("-xml", "-u", pwd.getpwuid(os.getuid()).pw_name)
    if answer.returncode:
        return True
    listed = ElementTree.fromstring(answer.stdout).iter("job_list")
    states = {one.findtext("JB_job_number"): one.findtext("state", "") for one in listed}
    if "E" in states.get(job, ""):  # It could not start, and would wait for an administrator.
        print(_qstat("-j", job).stdout, file=sys.stderr)
        subprocess.run(["qdel", job], stdout=sys.stderr)
    return job in states


def _is_alive_in_pbs(job: str) -> bool:
    answer = _qstat("-f", job)
    if answer.returncode:
        return not re.search("Unknown Job Id|Job has finished", answer.stderr)
    return not re.search(r"job_state = [CF]\b", answer.stdout)


def status(scheduler: str, job: str, patience: float) -> str:
    """A shared file system may show a mark up to `patience` seconds late."""
    for ending in "success", "failed":
        if (_marks() / f"{job}.{ending}").exists():
            return ending
    gone = _marks() / f"{job}.gone"
    is_alive = _is_alive_in_sge if scheduler == "sge" else _is_alive_in_pbs
    if is_alive(job):
        gone.unlink(missing_ok=True)
        return "running"
    if not gone.exists():
        gone.write_text(str(time.time()))
    if time.time() - float(gone.read_text()) < patience:
        return "running"
    print(f"The scheduler ended job {job}, perhaps for its memory or time.", file=sys.stderr)
    return "failed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patience", type=float, default=60)
    parser.add_argument("action", choices=["submit", "status"])
    parser.add_argument("scheduler", choices=_ID_VARIABLES)
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="Snakemake adds the script or job.")
    given = parser.parse_args()
    *options, last = given.rest
    if given.action == "submit":
        sys.exit(submit(given.scheduler, options, Path(last)))
    print(status(given.scheduler, last, given.patience))


if __name__ == "__main__":
    main()
