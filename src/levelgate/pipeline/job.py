"""What each rule's script runs within.

A job writes drafts, which take the places of its outputs when it succeeds. Drafts lie in a folder
of their run, and the next run removes that folder. So a job that outlives its run delivers nothing.
"""

import json
import os
import shutil
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace
from typing import Any

from threadpoolctl import threadpool_limits

from levelgate import threads
from levelgate.errors import InputError
from levelgate.pipeline.environment import ONE_THREAD, RUN_ID
from levelgate.progress import HAS_DISPLAY

# Beside a job's log: the message that the run repeats when it fails, and the files delivered.
REFUSAL, DELIVERED = ".refused", ".delivered"


@dataclass
class Job:
    """The rule's named inputs and outputs as paths, or lists of paths."""

    input: Any
    output: Any
    params: Any
    wildcards: Any
    results: Path  # The folder to which the outputs will go.


def drafts_folder(results: Path) -> Path:
    return results / "intermediate/drafts" / os.environ[RUN_ID]


@contextmanager
def current_job() -> Iterator[Job]:
    """The job of the running script. Whatever goes wrong within it reaches the rule's log."""
    snakemake = sys.modules["__main__"].snakemake
    _use_threads(snakemake.threads)
    log = Path(snakemake.log[0])
    of_run = drafts_folder(results := Path(*log.parts[:2]))
    try:
        drafts = Path(mkdtemp(dir=of_run))
        log.write_text("")
        log.with_suffix(REFUSAL).unlink(missing_ok=True)  # From an earlier attempt.
        for path in snakemake.output:
            # One at a time, so that a folder which a later run has removed is not made again.
            for folder in reversed(Path(path).parents):
                (drafts / folder).mkdir(exist_ok=True)
        inputs, outputs = _paths(snakemake.input, Path()), _paths(snakemake.output, drafts)
        yield Job(inputs, outputs, snakemake.params, snakemake.wildcards, results)
        _deliver(drafts, log)
    except Exception as error:
        if not of_run.exists():
            print("This job belongs to an earlier run, and delivers nothing.", file=sys.stderr)
            sys.exit(0)  # A failure would have Snakemake delete the outputs of the later run.
        _fail(error, log)


def _use_threads(count: int) -> None:
    """They go to our own loops. Snakemake would also give them to each numerical library."""
    threads.allowed.set(count)
    if not ONE_THREAD.items() <= os.environ.items():
        os.environ.update(ONE_THREAD)
        threadpool_limits(1)


def _paths(named: Any, within: Path) -> SimpleNamespace:
    paths = {
        name: within / given if isinstance(given, str) else [within / path for path in given]
        for name, given in named.items()
    }
    return SimpleNamespace(**paths)


def _deliver(drafts: Path, log: Path) -> None:
    made = [path.relative_to(drafts) for path in drafts.rglob("*") if path.is_file()]
    log.with_suffix(DELIVERED).write_text(json.dumps({"files": [str(path) for path in made]}))
    for path in made:
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(drafts / path, path)
    shutil.rmtree(drafts)


def _fail(error: Exception, log: Path) -> None:
    """Bad input and a full disk need a message. Only our own faults need a traceback."""
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, OSError):
        message += ". Free some space or mend the path, then run again."
    elif not isinstance(error, InputError):
        message = traceback.format_exc()
    for path in log, log.with_suffix(REFUSAL):
        with suppress(OSError):
            path.write_text(message + "\n")
    sys.exit(1 if HAS_DISPLAY in os.environ else message)  # The display ends with the message.
