"""The thesis's study at full size: its numbers, and its time with the usual libraries."""

from pathlib import Path

import flowkit
import numpy as np
from sklearn.cluster import KMeans
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from benchmarks.common import FULL, ROOT, results, timed, workflow
from levelgate.experiments.published import Results, on_cohort
from levelgate.io.archive import load
from levelgate.io.store import EventStore
from levelgate.io.tsv import read_table
from levelgate.methods.features import Features
from levelgate.svm.training import Tuning

SIMULATED = results(FULL) / "simulated"


def prediction() -> None:
    """Figures 3, 4 and 5 of the full-size simulation, beside the thesis's values."""
    workflow(FULL, "thesis")
    names = [
        "fig1_splitters",
        "fig2_mise",
        "fig2_cpu_time",
        "fig3_lof_retention",
        "fig4_lof_kmeans",
        "fig5_f1",
        "other_splits",
        "subjects",
    ]
    ours = on_cohort(Results(*(read_table(results(FULL) / f"tables/{name}.tsv") for name in names)))
    for row in read_table(ROOT / "resources/published.tsv").itertuples():
        if row.figure in ("3", "4", "5"):
            print(f"| {row.figure} | {row.quantity} | {row.published} | {ours[row.id]} |")


def plainly() -> None:
    """The k-means study with FlowKit and scikit-learn: a slice of each step, scaled up."""

    def one_file(path: Path) -> np.ndarray:
        sample = flowkit.Sample(path)
        names = sample.pnn_labels[2:7]
        matrix = np.array(sample.metadata["spillover"].split(",")[6:], float).reshape(5, 5)
        sample.apply_compensation(flowkit.Matrix(matrix, names))
        X = sample.get_events("comp")[:, :7]
        X = X[X[:, 0] < 2**20 * 1023 / 1024]
        X[:, 1:] = flowkit.transforms.LogicleTransform(2**20, 0.75, 4.5, 0).apply(X[:, 1:])
        return X[LocalOutlierFactor(100).fit(scale(X)).negative_outlier_factor_ >= -1]

    work, files = results(FULL) / "intermediate", sorted(SIMULATED.glob("*/*.fcs"))[::361]
    each_file = timed(lambda: [one_file(path) for path in files])[0] / len(files)
    store = EventStore(
        *(sorted(work.glob(kind)) for kind in ("events/4/*.json", "events/4/*.f32", "lof/4/*"))
    )
    pooled = scale(
        np.concatenate(
            [store.events(file)[store.scores(file) <= 1] for file in store.notes], dtype=float
        )
    )
    each_tube = timed(lambda: KMeans(25, random_state=0).fit(pooled))[0]
    is_aml = read_table(SIMULATED / "samples.tsv").condition[::8].to_numpy() == "aml"
    half = np.argsort(is_aml, kind="stable")[::2]
    shares = scale(load(work / "features/kmeans/4.npz", Features).values[half])
    search = GridSearchCV(SVC(), dict(zip(["C", "gamma"], Tuning().grid(), strict=False)), cv=20)
    each_split = timed(lambda: search.fit(shares, is_aml[half]))[0]
    total = 2872 * each_file + 8 * each_tube + 900 * each_split
    print(f"{each_file:.1f} s a file, {each_tube:.1f} s a tube, {each_split:.1f} s a hold-out")
    print(
        f"{total / 60:.0f} CPU minutes: {total / 120:.0f} minutes if two cores shared it perfectly"
    )


BENCHMARKS = [prediction, plainly]
