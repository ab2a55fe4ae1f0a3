"""Other tools that say which cells differ between paired samples, each with its defaults.

Each takes the events in standard units and the sample of each, does the work that needs no labels,
and returns a test. That takes each sample's side, and says which events differ at 5%.
"""

import subprocess
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from benchmarks.common import WORK, flowsom_nodes

Test = Callable[[np.ndarray], np.ndarray]


def flowsom_with_edger(X: np.ndarray, sample: np.ndarray) -> Test:
    """diffcyt's recipe: 100 nodes, then edgeR's likelihood ratio. It needs R, with edgeR."""
    nodes = flowsom_nodes(X).cluster_model.predict(X).astype(int)
    counts = pd.crosstab(nodes, sample).reindex(range(100), fill_value=0).to_numpy()

    def test(side: np.ndarray) -> np.ndarray:
        design = np.column_stack([pd.get_dummies(np.arange(len(side)) // 2), side])
        no_levels = [np.full((1, len(side)), np.nan)] * 3
        given, found = WORK / "peers_in.f64", WORK / "peers_out.f64"
        parts = [np.r_[one.shape, one.ravel()] for one in (design, counts, *no_levels)]
        np.concatenate(parts).astype(float).tofile(given)
        subprocess.run(["Rscript", Path(__file__).with_name("peers.R"), given, found], check=True)
        return _pass(np.fromfile(found, count=100))[nodes]

    return test


def _pass(p_values: np.ndarray) -> np.ndarray:
    is_tested, passes = np.isfinite(p_values), np.zeros(len(p_values), bool)
    passes[is_tested] = false_discovery_control(p_values[is_tested]) <= 0.05
    return passes


def _with_graph(X: np.ndarray, sample: np.ndarray, k: int) -> Any:
    import anndata
    import scanpy

    cells = anndata.AnnData(X, obs=pd.DataFrame({"sample": sample}).rename(index=str))
    cells.obsm["X_pca"] = X  # Seven channels need no reduction.
    scanpy.settings.n_jobs = 1
    scanpy.pp.neighbors(cells, n_neighbors=k)
    return cells


def cna(X: np.ndarray, sample: np.ndarray) -> Test:
    """The pairs are its batches. Its local test is read only if the global one passes."""
    from cna.tools import association

    cells = _with_graph(X, sample, 15)

    def test(side: np.ndarray) -> np.ndarray:
        pairs = pd.Series(np.arange(len(side)) // 2)
        with warnings.catch_warnings(action="ignore"):
            p_value = association(cells, pd.Series(side, dtype=float), "sample", pairs, seed=0)
        return (cells.obs.coef_fdr.to_numpy() <= 0.05) & (p_value <= 0.05)

    return test


def milopy(X: np.ndarray, sample: np.ndarray) -> Test:
    from milopy import core

    cells = _with_graph(X, sample, 30)
    core.make_nhoods(cells, d=X.shape[1], random_state=0)
    core.count_cells(cells, "sample")

    def test(side: np.ndarray) -> np.ndarray:
        design = pd.DataFrame({"pair": np.arange(len(side)) // 2, "side": side})
        with warnings.catch_warnings(action="ignore"):
            core.test_nhoods(cells, "~ C(pair) + side", design)
        passes = _pass(cells.uns["nhood_test_results"].PValue.to_numpy())
        return cells.obsm["nhoods"] @ passes.astype(float) > 0

    return test
