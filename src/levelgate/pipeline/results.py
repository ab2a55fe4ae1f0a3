"""The folder of results when a run starts, fails and ends."""

import atexit
import fcntl
import os
import shutil
import sys
from pathlib import Path
from uuid import uuid4

from levelgate.errors import InputError, listing
from levelgate.io.source import RESULTS_MARK
from levelgate.pipeline.digests import digest
from levelgate.pipeline.environment import PYTHON, RUN_ID
from levelgate.pipeline.job import REFUSAL, drafts_folder
from levelgate.pipeline.plan import Plan
from levelgate.pipeline.qsub import delete_unfinished

_SIMULATED = "the simulated cohort"


def join_run(plan: Plan, is_main_process: bool) -> None:
    """Give a new run its name. A cluster's job reads the settings anew, and must find the same."""
    study = digest([plan.settings, plan.samples.rows, plan.pinned, plan.given_names])
    os.environ[PYTHON] = sys.executable
    if is_main_process:
        os.environ[RUN_ID] = f"{uuid4().hex}-{study}"
    elif not drafts_folder(plan.folder).exists():
        sys.exit("This job belongs to an earlier run.")
    elif not os.environ[RUN_ID].endswith(study):
        sys.exit("The settings or the sheet changed during the run. Start it again.")


def claim_results(plan: Plan) -> None:
    """Hold the results folder until this process ends, however it ends.

    Snakemake's own lock outlives a killed run, and would have to be removed by hand.
    """
    plan.folder.mkdir(parents=True, exist_ok=True)
    mark = os.open(plan.folder / RESULTS_MARK, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.lockf(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError, PermissionError:
        raise InputError(
            f"{plan.folder}: another run is writing here. Wait, or set `name`."
        ) from None
    except OSError:
        pass  # Some cluster file systems have no locks.
    earlier = os.fsdecode(os.read(mark, 10_000))
    now = os.path.relpath(str(plan.sheet)) if plan.sheet else _SIMULATED
    if earlier not in ("", now) and (plan.settings.name is None or _SIMULATED in (earlier, now)):
        raise InputError(
            f"{plan.folder}: holds the results of {earlier}, which this run would overwrite. "
            "Set another `name`, or remove that folder."
        )
    os.ftruncate(mark, os.pwrite(mark, os.fsencode(now), 0))
    _end_earlier_runs(plan)
    atexit.register(delete_unfinished)


def _end_earlier_runs(plan: Plan) -> None:
    drafts = drafts_folder(plan.folder)
    drafts.mkdir(parents=True)
    for earlier in set(drafts.parent.iterdir()) - {drafts}:
        # Renamed first, since a job may still be writing there.
        shutil.rmtree(earlier.rename(drafts.with_name(uuid4().hex)), ignore_errors=True)
    for path in _refusals(plan):
        path.unlink()


def _refusals(plan: Plan) -> list[Path]:
    return sorted((plan.folder / "logs").rglob(f"*{REFUSAL}"))


def why_it_stopped(plan: Plan) -> str:
    messages = [path.read_text() or "The disk is full.\n" for path in _refusals(plan)]
    cure = "Mend that and run again: finished steps are kept."
    return "".join(["\n", *dict.fromkeys(messages), cure]) if messages else ""


def closing_message(plan: Plan, made: set[str], headline: str, report: str) -> str:
    """The headline and where to look, so far as this run's targets brought them up to date."""
    lines = [Path(headline).read_text("utf-8")] if headline in made else []
    if kept := plan.edited_names():
        own = sorted({*kept[0].parent.glob("population_names*.csv")} - {*kept})
        lines.append(
            f"Kept as you edited it: {listing(kept)}. It counts only as `population_names`."
        )
        lines += [f"This run's names are in {path}." for path in own]
    lines.append(f"Report: {report}" if report in made else f"Results: {plan.folder}/")
    return "\n" + "\n".join(lines)
