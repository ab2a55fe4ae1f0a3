"""Default runs on two cores, each beside its peer or release 0.1.0, from nothing to the report."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.common import (
    FULL,
    ROOT,
    SHARED,
    WORK,
    command,
    configured,
    forget,
    megabytes_in,
    report,
    results,
    wall_seconds,
    workflow,
)
from benchmarks.wide_cohorts import Size, settings_of, sheet_of

_RELEASE, _OF_RELEASE = "9f86de5", WORK / "release"
_LARGE = Size(60, 500_000, 35)


def _released(*arguments: object) -> float:
    """The wall seconds of release 0.1.0, which is installed on first use."""
    code = _OF_RELEASE / "code"
    program = code / ".venv/bin/levelgate"
    if not program.exists():
        shutil.rmtree(code, ignore_errors=True)
        subprocess.run(["git", "clone", "-q", ROOT, code], check=True)
        subprocess.run(["git", "-C", code, "checkout", "-q", _RELEASE], check=True)
        install = ["uv", "sync", "-q", "--no-dev", "-p", sys.executable, "--project", code]
        own = {"UV_PROJECT_ENVIRONMENT": str(code / ".venv")}
        subprocess.run(install, env=os.environ | own, check=True)
    return wall_seconds(program, "run", *arguments, "--cores", 2, folder=_OF_RELEASE)


def _beside_flowsom(size: Size) -> None:
    settings, files = settings_of(size), sheet_of(size).parent
    forget(size.name)
    ours, jobs = workflow(settings)
    theirs = wall_seconds(sys.executable, ROOT / "benchmarks/flowsom_study.py", files)
    room = megabytes_in(results(settings) / "intermediate") / megabytes_in(files)
    about = f"largest job {jobs.peak.max()} MB; intermediate files {room:.0%} of the input"
    report(str(size), ours, "FlowIO with FlowSOM", theirs, about)


def medium() -> None:
    """12 × 100,000 × 32."""
    _beside_flowsom(Size(12, 100_000, 32))


def large() -> None:
    """60 × 500,000 × 35."""
    _beside_flowsom(_LARGE)


def changes() -> None:
    """The large run again, after each change in turn."""
    settings, sheet = settings_of(_LARGE), pd.read_csv(sheet_of(_LARGE))
    workflow(settings)
    names = pd.read_csv(results(settings) / "tables/population_names.csv")
    names.loc[1, "name"] = "Renamed"
    names.to_csv(WORK / "names.csv", index=False)
    sheet.loc[0, "condition"] = "case"
    sheet.to_csv(WORK / "relabelled.csv", index=False)
    each: dict[str, dict[str, Any]] = {
        "nothing": {},
        "a name": {"population_names": "names.csv"},
        "a label": {"samples": "relabelled.csv", "data": str(sheet_of(_LARGE).parent)},
        "the contrast": {"positive": "healthy"},
    }
    for name, change in each.items():
        seconds, jobs = workflow(settings := settings | change)
        print(f"| {name} | {seconds:.0f} s | {', '.join(sorted(set(jobs.rule)))} |", flush=True)


def bcrxl() -> None:
    """A real study of 16 small files. The release needs a `visit` to take its pairs."""
    files = SHARED / "data/studies/bcrxl"
    sheet = pd.read_csv(files / "sheet.csv")
    WORK.mkdir(parents=True, exist_ok=True)
    sheet.assign(visit=sheet.condition).to_csv(WORK / "visits.csv", index=False)
    settings = {"name": "bcrxl", "samples": str(WORK / "visits.csv"), "data": str(files)}
    arguments = configured(settings | {"positive": "BCR-XL"})
    for _ in range(3):
        forget("bcrxl")
        forget("bcrxl", _OF_RELEASE)
        ours = command("run", *arguments, "--cores", 2)
        report("bcrxl", ours, "0.1.0", _released(*arguments), "")


def demo() -> None:
    """With no setting."""
    forget("demo")
    forget("demo", _OF_RELEASE)
    report("The demo", command("run", "--cores", 2), "0.1.0", _released(), "")


def five_figures() -> None:
    """The target `thesis` on the full-size simulation, each under its own settings for that."""
    forget("full")
    forget("full", _OF_RELEASE)
    settings = FULL | {"methods": ["kmeans", "lstc"]}
    ours, jobs = workflow(settings, "thesis")
    files, work = (megabytes_in(results(FULL) / part) for part in ("simulated", "intermediate"))
    about = f"largest job {jobs.peak.max()} MB; intermediate files {work / files:.0%} of the input"
    print(f"Ours: {ours:.0f} s; {about}", flush=True)
    own = Path(_OF_RELEASE, "code/config/full_simulation.yaml")
    theirs = _released("thesis", "--configfile", own, "--config", "methods=[kmeans,lstc]")
    report("The five figures", ours, "0.1.0", theirs, about)


BENCHMARKS = [medium, large, changes, bcrxl, demo, five_figures]
