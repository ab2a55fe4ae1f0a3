"""Data, timing and running the workflow, for all benchmarks."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("LEVELGATE_SHARED", ROOT.parent / "shared")).resolve()
WORK = Path(os.environ.get("LEVELGATE_BENCHMARKS", ROOT / "results/benchmarks")).resolve()
FULL = yaml.safe_load((ROOT / "config/full_simulation.yaml").read_text())
CROHN = {"name": "crohn", "samples": str(SHARED / "data/crohn/samples.csv"), "positive": "CD"}


def timed[Result](work: Callable[[], Result]) -> tuple[float, Result]:
    """CPU seconds: the best of three, or of as many runs as fit in two seconds."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        started = time.process_time()
        result = work()
        times.append(time.process_time() - started)
    return min(times), result


def report(job: str, ours: float, peer: str, theirs: float, agreement: str) -> None:
    print(
        f"| {job} | {ours:.3g} s | {peer} {theirs:.3g} s | {theirs / ours:.1f}× | {agreement} |",
        flush=True,
    )


def clusters(n: int, d: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Simulated: eight overlapping Gaussian populations of unequal size and shape."""
    rng = np.random.default_rng([seed, d])
    labels = rng.choice(8, n, p=rng.dirichlet(np.full(8, 3)))
    centres, spreads = rng.normal(0, 2.5, (8, d)), rng.uniform(0.5, 1.5, (8, d))
    return centres[labels] + spreads[labels] * rng.standard_normal((n, d)), labels


def wall_seconds(*line: object, folder: Path = WORK, **environment: str) -> float:
    """Of a program, in an environment such as a user has."""
    folder.mkdir(parents=True, exist_ok=True)
    ours = ("_NUM_THREADS", "PYTHONDONTWRITEBYTECODE", "PYTHONPATH")
    usual = {name: value for name, value in os.environ.items() if not name.endswith(ours)}
    started = time.perf_counter()
    with (folder / "log.txt").open("a") as log:
        done = subprocess.run(
            list(map(str, line)), cwd=folder, env=usual | environment, stdout=log, stderr=log
        )
    if done.returncode:
        sys.exit(f"That failed: see {folder / 'log.txt'}")
    return time.perf_counter() - started


def command(*arguments: object, **environment: str) -> float:
    """Run `levelgate`. Returns the wall seconds."""
    return wall_seconds(sys.executable, "-m", "levelgate", *arguments, **environment)


def configured(settings: dict[str, Any], folder: Path = WORK) -> list[object]:
    """The arguments that give a run these settings."""
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / f"{settings['name']}.yaml").write_text(yaml.safe_dump(settings))
    return ["--configfile", path]


def workflow(settings: dict[str, Any], *targets: str, cores: int = 2) -> tuple[float, pd.DataFrame]:
    """The wall seconds, and each job's rule, peak megabytes and declared megabytes."""
    arguments = "run", *targets, "--cores", cores, *configured(settings)
    (noted := WORK / "peaks.txt").write_text("rule peak declared\n")
    probe = {"PYTHONPATH": str(ROOT / "benchmarks/probe"), "LEVELGATE_PEAKS": str(noted)}
    return command(*arguments, **probe), pd.read_csv(noted, sep=" ")


def forget(name: str, folder: Path = WORK) -> None:
    """Remove a run's results and its files' checksums, so that it starts from nothing."""
    shutil.rmtree(folder / "results" / name, ignore_errors=True)
    (folder / f".snakemake/levelgate/{name}.json").unlink(missing_ok=True)


def megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def results(settings: dict[str, Any]) -> Path:
    return WORK / "results" / settings["name"]


def flowsom_nodes(X: np.ndarray) -> Any:
    """FlowSOM for Python, with its defaults: a 10 × 10 map and 10 metaclusters."""
    from flowsom.models import FlowSOMEstimator

    return FlowSOMEstimator(n_clusters=10, seed=0).fit(X)
