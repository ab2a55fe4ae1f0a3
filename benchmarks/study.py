"""The whole study at full size, through the workflow, on two cores."""

import shutil
from pathlib import Path

import flowkit
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from benchmarks.common import FULL, ROOT, WORK, command, results, timed, workflow
from levelgate.experiments.published import Results, on_cohort
from levelgate.io.archive import load
from levelgate.io.store import EventStore
from levelgate.io.tsv import read_table
from levelgate.methods.features import Features
from levelgate.svm.training import Tuning

SIMULATED = results(FULL) / "simulated"


def _gigabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


def full_size() -> None:
    """359 × 8 × 30,000 simulated events, from files on disk. Minutes add up down the rows."""
    for made in "intermediate", "tables", "figures", "logs":
        shutil.rmtree(results(FULL) / made, ignore_errors=True)
    workflow(FULL, "simulated_sheet", *(f"results/full/simulated/part{n}" for n in range(1, 9)))
    steps = {
        "k-means, from raw files to scores": (["kmeans"], "scores"),
        "figure 5": (["kmeans", "lstc"], "scores"),
        "all five figures": (["kmeans", "lstc"], "thesis"),
        "and all five methods, populations, model and report": (None, "all"),
    }
    total = 0.0
    for name, (methods, target) in steps.items():
        seconds, megabytes = workflow(FULL | {"methods": methods}, target)
        total += seconds
        print(f"| {name} | {total / 60:.1f} min | largest process {megabytes:.0f} MB |", flush=True)
    print(f"nothing to do: {workflow(FULL)[0]:.1f} s")
    print(
        f"input {_gigabytes(SIMULATED):.2f} GB; "
        f"intermediate files {_gigabytes(results(FULL) / 'intermediate'):.2f} GB"
    )
    for rule in sorted({path.name.split(".")[0] for path in (results(FULL) / "logs").iterdir()}):
        paths = [
            *results(FULL).glob(f"logs/{rule}.tsv"),
            *results(FULL).glob(f"logs/{rule}/**/*.tsv"),
        ]
        jobs = pd.concat(pd.read_csv(path, sep="\t", na_values="-") for path in paths)
        print(
            f"{rule}: {len(jobs)} jobs, {jobs.s.sum():.0f} s, at most {jobs.max_rss.max():.0f} MB"
        )


def prediction() -> None:
    """Figures 3, 4 and 5 of the full-size simulation, beside the thesis's values."""
    workflow(FULL, "thesis")
    names = [
        "fig1_splitters",
        "fig2_mise",
        "fig2_cpu_time",
        "fig3_lof_retention",
        "fig4_lof_kmeans",
        "scores",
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


def commands() -> None:
    """Wall seconds, the best of three."""
    sheet = read_table(SIMULATED / "samples.tsv").head(8)
    sheet.to_csv(WORK / "one.csv", index=False)
    file = SIMULATED / sheet.file[3]
    for arguments in (
        ["--help"],
        ["predict", results(FULL) / "model.npz", "one.csv", "--data", SIMULATED, "-o", "one.tsv"],
        ["gate", file, "--channels", "CD45", "SS"],
        ["explore", file, "--channels", "CD45", "SS"],
    ):
        print(f"levelgate {arguments[0]}: {min(command(*arguments)[0] for _ in range(3)):.2f} s")


def cores() -> None:
    """The k-means study of the first 48 subjects, on one core and on two."""
    read_table(SIMULATED / "samples.tsv").head(48 * 8).to_csv(WORK / "some.csv", index=False)
    settings = FULL | {
        "name": "some",
        "samples": "some.csv",
        "data": str(SIMULATED),
        "positive": "aml",
    }
    seconds = []
    for count in 1, 2:
        shutil.rmtree(results(settings), ignore_errors=True)
        seconds.append(workflow(settings | {"methods": ["kmeans"]}, "scores", cores=count)[0])
    print(f"{seconds[0]:.0f} s and {seconds[1]:.0f} s: {seconds[0] / seconds[1]:.2f}×")


BENCHMARKS = [full_size, prediction, plainly, commands, cores]
