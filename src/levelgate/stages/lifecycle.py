"""What happens when a run starts, fails and ends."""

import fcntl
import hashlib
import json
import os
import sys
from pathlib import Path

from levelgate.errors import InputError, Problems
from levelgate.io.sheet import describe_columns
from levelgate.io.source import RESULTS_MARK
from levelgate.stages.fingerprint import fingerprint
from levelgate.stages.plan import Plan
from levelgate.stages.runner import REFUSAL

_SIMULATED = "the simulated cohort"


def claim_results(plan: Plan) -> None:
    """Hold the results folder until this process ends, however it ends.

    Snakemake's own lock outlives a killed run, and would have to be removed by hand.
    """
    plan.folder.mkdir(parents=True, exist_ok=True)
    mark = os.open(plan.folder / RESULTS_MARK, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.lockf(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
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
    for stale in _refusals(plan):
        stale.unlink()
    for path in (*Path(plan.work).glob("events/*/b*"), *Path(plan.work).glob("lof/*/b*")):
        if path.stem not in plan.batches.get(path.parent.name, [path.stem]):
            path.unlink()  # Its files are now in other batches.


def check_files(plan: Plan) -> None:
    """Check every file before the first job, unless it has passed, and say how it will be read.

    This is no rule: every job would wait for it, and so be redone whenever one file changed.
    Marking its output `ancient` is worse, since Snakemake then overlooks those jobs' own changes.
    """
    if plan.sheet is None:
        return
    print(
        describe_columns(plan.sheet), plan.cohort.describe_conditions(), sep="\n", file=sys.stderr
    )
    checked = [plan.files(plan.rows()), plan.preparation, plan.pinned, plan.side_files()]
    code = fingerprint("levelgate.cohort.inspection")
    digest = hashlib.sha256(json.dumps([code, checked]).encode()).hexdigest()
    passed = Path(plan.work, "checked.txt")
    if not (passed.is_file() and passed.read_text("utf-8").startswith(digest)):
        lines = _inspect(plan)
        passed.parent.mkdir(exist_ok=True)
        passed.write_text("\n".join([digest, *lines]), "utf-8")
    print(passed.read_text("utf-8").partition("\n")[2], file=sys.stderr)


def _inspect(plan: Plan) -> list[str]:
    from levelgate.cohort.inspection import Inspection
    from levelgate.io.archive import build
    from levelgate.preprocess.recipe import Recipe

    print(f"Checking {len(plan.rows())} files", file=sys.stderr)
    recipes, problems = build(dict[str, Recipe], plan.pinned), Problems()
    inspection = Inspection(plan.rows(), plan.settings.preparation(), recipes, problems)
    inspection.check_cohort()
    problems.refuse()
    return [
        *inspection.lines,
        f"Every decision, with its reason: {plan.folder}/tables/channels.tsv",
    ]


def _refusals(plan: Plan) -> list[Path]:
    return sorted((plan.folder / "logs").rglob(f"*{REFUSAL}"))


def why_it_stopped(plan: Plan) -> str:
    messages = dict.fromkeys(path.read_text() or "The disk is full.\n" for path in _refusals(plan))
    return (
        "\n" + "".join(messages) + "Mend that and run again: finished steps are kept."
        if messages
        else ""
    )


def farewell(plan: Plan, made: set[str]) -> str:
    """The headline and where to look, so far as this run's targets brought them up to date."""
    headline, report = f"{plan.work}/headline.txt", f"{plan.folder}/report.html"
    lines = [Path(headline).read_text()] if headline in made else []
    lines += [f"Report: {report}" if report in made else f"Results: {plan.folder}/"]
    return "\n" + "\n".join(lines)
