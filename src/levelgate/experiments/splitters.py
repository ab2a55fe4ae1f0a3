"""Figures 1 and 2 of the thesis: the searches for a cut, on a Gaussian mixture."""

import time
from collections.abc import Sequence

import numpy as np
import pandas as pd

from levelgate.density.error import integrated_squared_error
from levelgate.density.growth import grow
from levelgate.experiments.estimators import on_cells
from levelgate.simulate.mixture import THESIS_MIXTURE, draw

# The naive search gives the exact one's partition, so it is run only to be timed: this often, or
# once from so many events, where it takes seconds.
_NAIVE_RUNS, _ONCE_FROM = 3, 20_000


def along_one_run(X: np.ndarray, minobs: int, splitter: str, limits: Sequence[int]) -> pd.DataFrame:
    """At each cut that `splitter` makes, what Nelder-Mead reaches within each iteration limit."""
    grown = grow(X, minobs, splitter, rivals=limits)
    nodes = np.flatnonzero(grown.tree.child)
    nodes = nodes[np.argsort(grown.tree.child[nodes])]
    counts, gains = grown.counts[nodes], grown.gains[nodes]
    widths = grown.upper - grown.lower
    widths = widths[nodes]
    log_volumes = np.log(widths).sum(axis=1)
    objectives = -(counts * (np.log(counts / len(X)) - log_volumes))[:, None] - gains
    tables = []
    for column, limit in enumerate(limits, 1):
        table = pd.DataFrame({"itermax": limit, "cut": range(1, len(nodes) + 1), "events": counts})
        table["grid_objective"] = objectives[:, 0]
        table["nelder_mead_objective"] = objectives[:, column]
        table["difference"] = gains[:, column] - gains[:, 0]
        table["ratio"] = objectives[:, 0] / objectives[:, column]
        tables.append(table.assign(grid_gain=gains[:, 0]))
    return pd.concat(tables)


def figure_1(n: int, seed: int) -> pd.DataFrame:
    X = draw(THESIS_MIXTURE, n, np.random.default_rng(seed))
    return along_one_run(X, 20, "naive", [5, 10, 50, 100])


def figure_2(n: int, replications: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The error at one sample size, and apart from it the times, which no seed can repeat."""
    rows, naive_runs = [], _NAIVE_RUNS if n < _ONCE_FROM else 1
    for replication in range(replications):
        X = draw(THESIS_MIXTURE, n, np.random.default_rng([seed, n, replication]))
        timed_only = ["naive"] if replication < naive_runs else []
        for splitter in ["exact", "nelder-mead", *timed_only]:
            started = time.process_time()
            grown = grow(X, 10, splitter, itermax=100)
            rows.append({"n": n, "search": splitter, "seconds": time.process_time() - started})
            if splitter not in timed_only:
                rows[-1]["error"] = integrated_squared_error(on_cells(X, grown), THESIS_MIXTURE)
    runs = pd.DataFrame(rows)
    errors = runs.dropna().groupby(["n", "search"]).error
    errors = errors.agg(mise="mean", standard_error="sem", replications="size")
    times = runs.groupby(["n", "search"]).seconds.agg(cpu_seconds="median", runs="size")
    return errors.reset_index().replace({"exact": "naive and exact"}), times.reset_index()
