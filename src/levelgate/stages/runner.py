"""Calling a stage with a rule's inputs, outputs and parameters."""

import inspect
import os
import resource
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, validate_call

from levelgate.errors import InputError

_THREADS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
_RSS_IN_A_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3
REFUSAL = ".refused"  # Beside a job's log: the message that the run repeats when it ends.


def run_stage(snakemake: Any) -> None:
    """The stage's annotations turn plain values into paths, settings and dataclasses."""
    call, log = dict(snakemake.params[0]), Path(snakemake.log[0])
    # One thread in every library: their sums, and so the results, depend on the number.
    os.environ.update(dict.fromkeys(_THREADS, "1"))
    module, name = call.pop("stage").split(":")
    stage = getattr(import_module(module), name)
    files = {
        key: _plain(paths) for key, paths in (*snakemake.input.items(), *snakemake.output.items())
    }
    wanted = inspect.signature(stage).parameters
    arguments = {key: value for key, value in (files | call).items() if key in wanted}
    started = time.perf_counter()
    log.write_text(f"{module}:{name}\n")
    try:
        validate_call(config=ConfigDict(arbitrary_types_allowed=True))(stage)(**arguments)
    except (InputError, OSError) as error:
        cure = ". Free some space or mend the path, then run again."
        message = f"{type(error).__name__}: {error}{cure * isinstance(error, OSError)}\n"
        for path in (log, log.with_suffix(REFUSAL)):
            with suppress(OSError):  # The disk may be full.
                path.write_text(message)
        sys.exit(message)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_IN_A_MEGABYTE
    seconds, granted = time.perf_counter() - started, snakemake.resources
    log.write_text(
        f"{name} took {seconds:.1f} s of {60 * granted.runtime} "
        f"and {peak:.0f} MB of {granted.mem_mb}\n"
    )


def _plain(paths: Any) -> str | list[str]:
    return str(paths) if isinstance(paths, str) else [str(path) for path in paths]
