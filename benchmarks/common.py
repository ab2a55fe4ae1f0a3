"""Data, timing and running the workflow, for all benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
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


def command(*arguments: object, **environment: str) -> tuple[float, float]:
    """Run `levelgate`. Returns the wall seconds, and the megabytes of its largest process."""
    WORK.mkdir(parents=True, exist_ok=True)
    started = time.perf_counter()
    with (WORK / "log.txt").open("a") as log:
        line = [sys.executable, "-m", "levelgate", *map(str, arguments)]
        process = subprocess.Popen(
            line, cwd=WORK, env=os.environ | environment, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"levelgate failed: see {WORK / 'log.txt'}")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def workflow(
    settings: dict[str, Any], *targets: str, cores: int = 2, **environment: str
) -> tuple[float, float]:
    WORK.mkdir(parents=True, exist_ok=True)
    (path := WORK / f"{settings['name']}.yaml").write_text(yaml.safe_dump(settings))
    return command("run", *targets, "--cores", cores, "--configfile", path, **environment)


def results(settings: dict[str, Any]) -> Path:
    return WORK / "results" / settings["name"]


def flowsom_nodes(X: np.ndarray) -> Any:
    """FlowSOM for Python, with its defaults: a 10 × 10 map and 10 metaclusters."""
    from flowsom.models import FlowSOMEstimator

    return FlowSOMEstimator(n_clusters=10, seed=0).fit(X)
