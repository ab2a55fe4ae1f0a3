"""Figures 3 and 4 of the thesis: what the local outlier factor keeps, and what that does to F1."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from levelgate.cohort.tube import Tube
from levelgate.experiments.protocol import Protocol
from levelgate.methods.kmeans import KMeansOptions
from levelgate.methods.selection import SelectedEvents, Selection
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.progress import with_progress

CUTOFFS = (0.95, 1.0, 1.05)


def retention(tube: Tube, ks: Sequence[int]) -> pd.DataFrame:
    ks = sorted(set(ks))
    kept, events, files = np.zeros((len(ks), len(CUTOFFS)), int), 0, 0
    for sample in map(tube.store.events, with_progress(tube.notes, "Figure 3, files")):
        scores = outlier_scores(sample, ks)
        kept += np.transpose([(scores <= np.float32(one)).sum(axis=1) for one in CUTOFFS])
        events, files = events + len(sample), files + 1
    table = pd.MultiIndex.from_product([ks, CUTOFFS]).to_frame(False, name=["k", "cutoff"])
    table.insert(0, "tube", tube.name)
    table = table.assign(files=files, events=events, kept=kept.ravel())
    return table.assign(share=table.kept / max(events, 1))


def kmeans_sweep(tube: Tube, counts: Sequence[int], protocol: Protocol) -> pd.DataFrame:
    tube, ks, rows = protocol.matched(tube), sorted(set(counts)), []
    for cutoff in with_progress(CUTOFFS, f"Figure 4, tube {tube.name}, cutoffs"):
        selected = SelectedEvents.of(tube, Selection("lof", cutoff))
        each = protocol.features_of_each(selected, "kmeans", [KMeansOptions(k=k) for k in ks])
        for k, features in zip(ks, each, strict=True):
            f1, events = protocol.f1(features), features.events
            row = {"tube": tube.name, "cutoff": cutoff, "k": k}
            row |= {"mean_f1": f1.mean(), "median_f1": np.median(f1), "repeats": len(f1)}
            row |= {"events": events.sum(), "subjects_without_events": (events == 0).sum()}
            rows.append(row)
    return pd.DataFrame(rows)
