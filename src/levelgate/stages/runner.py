"""Calling a stage with a rule's inputs, outputs and parameters."""

import inspect
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, validate_call
from threadpoolctl import threadpool_limits

from levelgate.errors import InputError

REFUSAL = ".refused"  # Beside a job's log: the message that the run repeats when it ends.


def run_stage(snakemake: Any) -> None:
    """The stage's annotations turn plain values into paths, settings and dataclasses."""
    call, log = dict(snakemake.params[0]), Path(snakemake.log[0])
    module, name = call.pop("stage").split(":")
    stage = getattr(import_module(module), name)
    files = {key: _plain(paths) for key, paths in (*snakemake.input.items(), *snakemake.output.items())}
    wanted = inspect.signature(stage).parameters
    arguments = {key: value for key, value in (files | call).items() if key in wanted}
    started = time.perf_counter()
    log.write_text(f"{module}:{name}\n")
    try:
        # One thread in every library: their sums, and so the results, depend on the number.
        with threadpool_limits(1):
            validate_call(stage, config=ConfigDict(arbitrary_types_allowed=True))(**arguments)
    except (InputError, OSError) as error:
        cure = "" if isinstance(error, InputError) else ". Free some space or mend the path, then run again."
        message = f"{type(error).__name__}: {error}{cure}\n"
        for path in (log, log.with_suffix(REFUSAL)):
            with suppress(OSError):  # The disk may be full.
                path.write_text(message)
        sys.exit(message)
    log.write_text(f"{module}:{name} finished in {time.perf_counter() - started:.1f} s\n")


def _plain(paths: Any) -> str | list[str]:
    return str(paths) if isinstance(paths, str) else [str(path) for path in paths]
