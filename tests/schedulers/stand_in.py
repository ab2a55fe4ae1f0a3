"""Stand-ins for PBS's and LSF's commands, written from their manuals. The first argument names one.

They take only the options that the manuals list and the profiles need. A job starts at once, and
its processes are killed when together they exceed its memory or time. For LSF that plays a site
which enforces the memory that `rusage` reserves.
"""

import argparse
import fnmatch
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

JOBS = Path(os.environ["STAND_IN_JOBS"])


def parsed(arguments, flags="", valued="", last="last"):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in flags.split():
        parser.add_argument(flag, action="store_true")
    for option in valued.split():
        parser.add_argument(option, action="append", default=[])
    if last:
        parser.add_argument(last)
    return parser.parse_args(arguments)


def start(name, command, megabytes, seconds, log, folder, suffix=""):
    job = f"{os.getpid()}{suffix}"
    about = {"name": name, "command": command, "megabytes": megabytes, "seconds": seconds}
    (JOBS / f"{job}.json").write_text(json.dumps(about))
    with Path(log.replace("%J", job)).open("a") as output:
        subprocess.Popen(
            [sys.executable, __file__, "watch", job],
            cwd=folder,
            env=os.environ | {"PBS_JOBID": job},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    return job


def watch(job):
    about = json.loads((JOBS / f"{job}.json").read_text())
    process = psutil.Popen(["/bin/sh", "-c", about["command"]], start_new_session=True)
    deadline = time.monotonic() + about["seconds"]
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            used = sum(one.memory_info().rss for one in process.children(recursive=True)) / 2**20
            is_cancelled = (JOBS / f"{job}.cancelled").exists()
            if used > about["megabytes"] or time.monotonic() > deadline or is_cancelled:
                os.killpg(process.pid, signal.SIGKILL)
        time.sleep(0.3)
    (JOBS / f"{job}.{'EXIT' if process.returncode else 'DONE'}").touch()


def state(job):
    return next((end for end in ("DONE", "EXIT") if (JOBS / f"{job}.{end}").exists()), "RUN")


def qsub(*arguments):
    given = parsed(arguments, "-V", "-j -S -l -o")
    asked = re.fullmatch(r"select=1:ncpus=1:mem=(\d+)mb walltime=(\d+)", " ".join(given.l))
    if not (asked and given.V):
        sys.exit("qsub: Illegal attribute or resource value")
    script = Path(given.last)
    limits = map(int, asked.groups())
    # PBS copies the script, and starts it in the user's home.
    print(start(script.name, script.read_text(), *limits, f"{given.o[0]}%J.OU", JOBS, ".server"))


def qstat(*arguments):
    job = parsed(arguments, "-f").last
    if state(job) != "RUN":
        print(
            f"qstat: {job} Job has finished, use -x or -H to obtain historical job information",
            file=sys.stderr,
        )
        sys.exit(35)
    print(f"Job Id: {job}\n    job_state = R")


def cancel(*jobs):
    for job in jobs:
        (JOBS / f"{job}.cancelled").touch()


def bsub(*arguments):
    given = parsed(arguments, valued="-J -o -e -env -P -q -W -n -R -cwd")
    megabytes = float(re.fullmatch(r"rusage\[mem=([\d.]+)\]", given.R[0])[1])
    job = start(given.J[0], given.last, megabytes, 60 * int(given.W[0]), given.o[0], given.cwd[0])
    print(f"Job <{job}> is submitted to queue <{given.q[0]}>.")


def bjobs(*arguments):
    pattern = parsed(arguments, "-noheader -a", "-o -J", last=None).J[0]
    for path in JOBS.glob("*.json"):
        if fnmatch.fnmatch(json.loads(path.read_text())["name"], pattern):
            print(path.stem, state(path.stem))


def badmin(*_):
    parameters = JOBS / "lsbatch/test/configdir/lsb.params"
    parameters.parent.mkdir(parents=True, exist_ok=True)
    parameters.write_text("Begin Parameters\nDEFAULT_QUEUE = normal\nEnd Parameters\n")
    print("MBD configuration at Mon Jan  4 12:00:00 2027")
    print(f"\tLSB_SHAREDIR = {JOBS}\n\tLSF_CONFDIR = {JOBS}\n\tLSF_UNIT_FOR_LIMITS = MB")


def lsclusters(*_):
    print("CLUSTER_NAME STATUS MASTER_HOST ADMIN HOSTS SERVERS\ntest ok localhost root 1 1")


def requests():
    """Not a scheduler's command: each job's rule and memory, for the test."""
    for path in JOBS.glob("*.json"):
        about = json.loads(path.read_text())
        rule = re.match(r"(?:snakejob\.|Snakemake_rule_)([a-z]+(?:_[a-z]+)*)", about["name"])[1]
        print(rule, int(about["megabytes"]))


qdel = bkill = cancel

if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
