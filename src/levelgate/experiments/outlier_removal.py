"""Figures 3 and 4 of the thesis: what the local outlier factor keeps, and what that does to F1."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from levelgate.cohort.selection import Selected
from levelgate.experiments.protocol import Protocol
from levelgate.preprocess.outlier_scores import outlier_scores

CUTOFFS = (0.95, 1.0, 1.05)


def retention(samples: Iterable[np.ndarray], ks: Sequence[int]) -> pd.DataFrame:
    kept, events, files = np.zeros((len(ks), len(CUTOFFS)), int), 0, 0
    for sample in samples:
        kept += (outlier_scores(sample, ks)[..., None] <= np.array(CUTOFFS, np.float32)).sum(axis=1)
        events, files = events + len(sample), files + 1
    table = pd.MultiIndex.from_product([ks, CUTOFFS]).to_frame(False, name=["k", "cutoff"])
    return table.assign(
        files=files, events=events, kept=kept.ravel(), share=kept.ravel() / max(events, 1)
    )


def kmeans_sweep(selected: Selected, counts: Sequence[int], protocol: Protocol) -> pd.DataFrame:
    rows = []
    for k in counts:
        f1 = protocol.f1(features := protocol.features(selected, "kmeans", {"k": k}))
        rows.append(
            {"k": k, "mean_f1": f1.mean(), "median_f1": np.median(f1), "repeats": len(f1)}
            | {
                "events": features.events.sum(),
                "subjects_without_events": (features.events == 0).sum(),
            }
        )
    return pd.DataFrame(rows)
