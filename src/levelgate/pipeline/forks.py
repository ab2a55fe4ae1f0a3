"""On one machine, each rule's script runs in a fork of a process that has done the imports.

A new interpreter needs a second or two for them, which is longer than most jobs' work. Snakemake
has no setting for this, so its class for scripts is extended.
"""

import atexit
import gc
import multiprocessing.forkserver
import os
import runpy
import signal
import sys
from multiprocessing.connection import Connection, wait
from pathlib import Path
from subprocess import CalledProcessError
from threading import Lock
from typing import Any

from levelgate.pipeline.environment import ONE_THREAD

_SCRIPTS = "levelgate.pipeline.job"  # What each of our scripts imports.
# Starting a process polls all the others, and a code that two threads read at once is lost.
_READING_EXIT_CODES = Lock()


def collect_seldom() -> None:
    """Imports and figures make many objects and little garbage. Ending would look through all."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def start_server() -> None:
    """It does its imports while this process plans the run."""
    os.environ.update(ONE_THREAD)
    os.environ.setdefault("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")  # Far fewer page faults.
    collect_seldom()
    multiprocessing.forkserver.set_forkserver_preload(["__main__", "levelgate.pipeline.preload"])
    multiprocessing.forkserver.ensure_running()


def fork_scripts(workflow: Any) -> None:
    """Unless another program has called Snakemake: a fork would run that program again."""
    from snakemake.script import PythonScript

    is_local = workflow.is_main_process and workflow.resource_settings.nodes is None
    if not is_local or workflow.output_settings.dryrun or not _is_command():
        return
    start_server()
    in_new_interpreter = PythonScript.execute_script

    def execute_script(script: Any, fname: str, edit: bool = False) -> None:
        is_elsewhere = script.conda_env or script.container_img or script.env_modules
        if is_elsewhere or _SCRIPTS not in script.source:
            in_new_interpreter(script, fname, edit)
        else:
            _run_in_fork(script, fname)

    PythonScript.execute_script = execute_script


def _is_command() -> bool:
    program = Path(getattr(sys.modules["__main__"], "__file__", ""))
    name = program.parent.name if program.name == "__main__.py" else program.name
    return name in ("snakemake", "levelgate")


def _run_in_fork(script: Any, path: str) -> None:
    from snakemake.benchmark import benchmarked

    context = multiprocessing.get_context("forkserver")
    watched, watching = context.Pipe(duplex=False)
    fork = context.Process(target=_run, args=(path, dict(os.environ), watched))
    with _READING_EXIT_CODES, watched:
        fork.start()
    with benchmarked(fork.pid, script.bench_record):
        watching.close()
        wait([fork.sentinel])
    with _READING_EXIT_CODES:
        fork.join()
    if fork.exitcode:
        raise CalledProcessError(fork.exitcode, f"python {path}")


def _run(path: str, environment: dict[str, str], watched: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback.
    os.environ.update(environment)
    try:
        runpy.run_path(path, run_name="__main__")
    finally:
        wait([watched])  # Snakemake's benchmark fails if the process has gone before it looks.
