"""Tools that align batches. Each takes the samples, and returns the aligned events of each.

A sample's `material` names its control, and is empty for the others. The peers have their defaults.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from levelgate.arrays import thinned
from levelgate.batches.alignment import GUIDING_EVENTS, Alignment
from levelgate.batches.guides import Measured


def unaligned(samples: Sequence[Measured]) -> list[np.ndarray]:
    return [one.events for one in samples]


def levelgate(samples: Sequence[Measured]) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    guides = [one for one in samples if one.material] or samples
    guides = [
        Measured(one.batch, one.material, thinned(one.events, GUIDING_EVENTS, rng))
        for one in guides
    ]
    alignment = Alignment.of(guides, samples[0].events.shape[1], rng)
    return [alignment(one.events, one.batch) for one in samples]


def _cells(samples: Sequence[Measured], **columns: Sequence[object]) -> Any:
    import anndata

    sizes, X = [len(one.events) for one in samples], np.concatenate(unaligned(samples))
    columns["batch"] = pd.factorize(pd.Series([one.batch for one in samples]))[0]
    obs = pd.DataFrame({name: np.repeat(own, sizes) for name, own in columns.items()})
    markers = pd.DataFrame(index=[f"CD{at + 1}" for at in range(X.shape[1])])
    return anndata.AnnData(X, obs.rename(index=str), markers, layers={"compensated": X.copy()})


def _split(X: np.ndarray, samples: Sequence[Measured]) -> list[np.ndarray]:
    return np.split(np.asarray(X), np.cumsum([len(one.events) for one in samples])[:-1])


def cytonormpy(samples: Sequence[Measured]) -> list[np.ndarray]:
    """It takes one reference for each batch, so a batch's controls are joined."""
    from cytonormpy import CytoNorm, FlowSOM

    names = [one.batch if one.material else str(at) for at, one in enumerate(samples)]
    kinds = ["ref" if one.material else "other" for one in samples]
    cells, tool = _cells(samples, file_name=names, reference=kinds), CytoNorm()
    with warnings.catch_warnings(action="ignore"):
        tool.add_clusterer(FlowSOM())
        tool.run_anndata_setup(cells, channels=list(cells.var_names))
        tool.run_clustering()
        tool.calculate_quantiles()
        tool.calculate_splines()
        tool.normalize_data(n_jobs=1)
    return _split(cells.layers["cyto_normalized"], samples)


def cycombinepy(samples: Sequence[Measured]) -> list[np.ndarray]:
    """It cannot leave samples out of its fit. The controls are its anchors."""
    from cycombinepy import batch_correct

    cells = _cells(samples, anchor=[one.material or str(at) for at, one in enumerate(samples)])
    anchor = "anchor" if any(one.material for one in samples) else None
    with warnings.catch_warnings(action="ignore"):
        batch_correct(cells, list(cells.var_names), anchor=anchor)
    return _split(cells.layers["cycombine_corrected"], samples)


def cycombinepy_held_out(samples: Sequence[Measured]) -> list[np.ndarray]:
    """Fitted to the controls alone. Any other event moves as its batch's nearest control event."""
    controls = [one for one in samples if one.material]
    moved, aligned = cycombinepy(controls), []
    for one in samples:
        rows = [at for at, control in enumerate(controls) if control.batch == one.batch]
        before = np.concatenate([controls[at].events for at in rows])
        moves = np.concatenate([moved[at] for at in rows]) - before
        spreads = before.std(axis=0)
        nearest = KDTree(before / spreads).query(one.events / spreads, eps=1)[1]
        aligned.append(one.events + moves[nearest])
    return aligned
