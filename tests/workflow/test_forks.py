"""Jobs as forks: none is lost among many, and Ctrl-C ends them without a fuss."""

import os
import signal
import subprocess
import sys
import time

from cohorts import LEVELGATE, levelgate, write_cohort

MANY_AT_ONCE = """
from multiprocessing.forkserver import set_forkserver_preload
from subprocess import CalledProcessError
from types import SimpleNamespace
from levelgate.pipeline.forks import _run_in_fork
from levelgate.threads import in_threads

def exit_code(number):
    try:
        _run_in_fork(SimpleNamespace(bench_record=None), f"{number % 2}.py")
    except CalledProcessError as error:
        return error.returncode
    return 0

set_forkserver_preload(["levelgate.pipeline.forks", "pkgutil"])
assert in_threads(exit_code, range(300), 4) == [0, 1] * 150
"""


def test_each_of_many_short_jobs_gives_its_own_exit_code(tmp_path):
    for code in 0, 1:
        (tmp_path / f"{code}.py").write_text(f"raise SystemExit({code})")
    subprocess.run([sys.executable, "-c", MANY_AT_ONCE], cwd=tmp_path, check=True, timeout=120)


def test_ctrl_c_says_so_and_the_next_run_goes_on(tmp_path):
    write_cohort(tmp_path, range(1, 7), ["6"], 3000).to_csv(tmp_path / "sheet.csv", index=False)
    arguments = "run", "list_shares", "--cores", "1", "--config", "samples=sheet.csv"
    how = {"cwd": tmp_path, "text": True, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([*LEVELGATE, *arguments], **how) as run:
        while run.poll() is None and not list(tmp_path.glob("results/*/logs/refit/*/*.log")):
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGINT)
        printed = run.communicate(timeout=60)[1]
    assert run.returncode and "Traceback" not in printed and "failed" not in printed
    assert printed.splitlines()[-1].startswith("Interrupted")
    printed = levelgate(tmp_path, *arguments, "-p")
    assert "rule describe" in printed and "rule prepare" not in printed
