"""Feature significance on simulated data: is it right, and how fast beside R's ks?"""

import shutil
import subprocess
import sys
from functools import partial
from io import StringIO
from tempfile import NamedTemporaryFile

import numpy as np
from scipy.spatial.distance import pdist

import levelgate as lg
from benchmarks.common import report, timed

_KFS = """
x <- as.matrix(read.table(commandArgs(TRUE)[1])); d <- ncol(x); size <- rep({size}, d); h <- {h}
low <- apply(x, 2, min) - 3.7 * h; high <- apply(x, 2, max) + 3.7 * h; loadNamespace("ks") -> ks
run <- function() ks::kfs(x, H = diag(h^2, d), gridsize = size, bgridsize = size,
                          xmin = low, xmax = high)
spent <- system.time(found <- run())
cat(spent[["user.self"]] + spent[["sys.self"]], which(aperm(found$estimate) > 0) - 1)
"""


def mixture(n: int, d: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Components at least 5 standard deviations apart, of unequal weight, shape and correlation."""
    centres = rng.uniform(0, 14 if d == 1 else 8, (k, d))
    while k > 1 and pdist(centres).min() < 5:
        centres = rng.uniform(0, 14 if d == 1 else 8, (k, d))
    weights, correlation = rng.uniform(1, 3, k), rng.uniform(0, 0.5)
    labels = rng.choice(k, n, p=weights / weights.sum())
    noise = rng.multivariate_normal(np.zeros(d), correlation + (1 - correlation) * np.eye(d), n)
    return centres[labels] + noise * rng.uniform(0.6, 1, (k, d))[labels]


def regions() -> None:
    """With defaults and 10,000 events in random units: how often the number of regions is right."""
    rng = np.random.default_rng(2027)
    for d in 1, 2, 3, 4:
        ks = [1, 2, 3] * 34
        samples = (mixture(10_000, d, k, rng) * 10.0 ** rng.integers(-3, 6, d) for k in ks)
        right = sum(
            len(lg.feature_significance(X).regions) == k for X, k in zip(samples, ks, strict=True)
        )
        print(f"{d}-D: {right} of {len(ks)}", flush=True)


def false_positives() -> None:
    """How often any point 4 bandwidths inside a uniform density is marked, at level 0.05."""
    rng = np.random.default_rng(2027)
    for d, h, repeats in (1, 0.01, 400), (2, 0.03, 400), (3, 0.07, 200), (4, 0.1, 60):
        marked = np.zeros(2)
        for _ in range(repeats):
            found = lg.feature_significance(rng.random((10_000, d)), h)
            interior = np.ix_(*(np.abs(axis - 0.5) < 0.5 - 4 * h for axis in found.axes))
            marked += found.gradient[interior].any(), found.curvature[interior].any()
        print(
            f"{d}-D, {repeats} samples: gradient {marked[0] / repeats:.3f}, "
            f"curvature {marked[1] / repeats:.3f}",
            flush=True,
        )


def against_ks() -> None:
    """10,000 events, with the same bandwidth and grid. We also test the gradient."""
    if not shutil.which("Rscript"):
        sys.exit("This needs R's ks (Debian: r-cran-ks).")
    for d, size in (2, 151), (3, 51):
        X, h = mixture(10_000, d, 3, np.random.default_rng(d)), 0.5
        ours, found = timed(partial(lg.feature_significance, X, h, size))
        with NamedTemporaryFile() as file:
            np.savetxt(file.name, X)
            printed = subprocess.check_output(
                ["Rscript", "-e", _KFS.format(size=size, h=h), file.name], text=True
            )
        theirs, *marked = np.loadtxt(StringIO(printed), ndmin=1)
        within = found.curvature.flat[np.array(marked, int)].mean()
        report(
            f"Feature significance, {d}-D",
            ours,
            "ks::kfs",
            theirs,
            f"{within:.0%} of its points are in our mask",
        )


def large() -> None:
    """4-D with defaults, bandwidth selection included, each in a process of its own."""
    script = (
        "import resource, time, numpy as np, levelgate as lg\n"
        "from benchmarks.significance import mixture\n"
        "X, run = mixture({n}, 4, 3, np.random.default_rng(0)), lg.feature_significance\n"
        "started = time.process_time(); regions = len(run(X).regions)\n"
        "peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000\n"
        "print(f'{n:,} events: {{time.process_time() - started:.1f}} s, "
        "{{peak:.0f}} MB, {{regions}} regions')"
    )
    for n in 100_000, 1_000_000, 4_000_000:
        subprocess.run([sys.executable, "-c", script.format(n=n)], check=True)


BENCHMARKS = [regions, false_positives, against_ks, large]
