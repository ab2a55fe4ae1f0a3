"""How well subjects are classified: on the real Crohn cohort, and on the full-size simulation."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import levelgate as lg
from benchmarks.common import CROHN, FULL, WORK, command, flowsom_nodes, results, workflow
from levelgate.cohort.samples import VisitFiles
from levelgate.cohort.tube import Tube
from levelgate.errors import Problems
from levelgate.evaluation.intervals import paired_interval
from levelgate.io.archive import load
from levelgate.io.store import EventStore
from levelgate.io.tsv import read_table
from levelgate.methods.base import shares
from levelgate.methods.features import Features
from levelgate.methods.fitting import pool
from levelgate.methods.selection import SelectedEvents
from levelgate.pipeline.study import Study
from levelgate.svm.holdout import score_table

SIMULATED = results(FULL) / "simulated/samples.tsv"
COHORTS = [(CROHN, Path(CROHN["samples"]), "CD"), (FULL, SIMULATED, "aml")]


def _f1(settings: dict[str, Any]) -> pd.DataFrame:
    scores = read_table(results(settings) / "tables/scores.tsv")
    return scores[scores.tube == "all"].pivot(index="repeat", columns="method", values="f1")


def _study(sheet: Path, positive: str) -> Study:
    return Study({"samples": str(sheet), "positive": positive}, Problems())


def _flowsom_shares(work: Path, tube: str, members: list[VisitFiles]) -> np.ndarray:
    store = EventStore(*(sorted(work.glob(f"events/{tube}/*.{kind}")) for kind in ("json", "f32")))
    # The sheet of the simulation gives paths, where the workflow knows the files by name.
    members = [VisitFiles(one.key, [Path(file).name for file in one.files]) for one in members]
    selected = SelectedEvents.of(Tube(tube, members, store, Path()))
    X = pool(selected, 200_000, 1)
    centre, spread = X.mean(axis=0), X.std(axis=0)
    nodes = flowsom_nodes((X - centre) / spread).cluster_model
    return np.array(
        [shares(nodes.predict((own - centre) / spread).astype(int), 100) for own in selected]
    )


def _print(f1: pd.DataFrame) -> None:
    for method, own in f1.items():
        gain = "{:+.2f} ({:+.2f} to {:+.2f})".format(*paired_interval((own - f1.kmeans).to_numpy()))
        print(
            f"| {method} | {own.mean():.3f} | {(1 - own.mean()) / (1 - f1.kmeans.mean()):.2f} "
            f"| {gain} |",
            flush=True,
        )


def methods() -> None:
    """Mean F1 of all tubes together; error over that of k-means; paired gain on k-means."""
    for settings, sheet, positive in COHORTS:
        workflow(settings, "scores", *(["simulated_sheet"] if settings is FULL else []))
        f1, study, work = _f1(settings), _study(sheet, positive), results(settings) / "intermediate"
        cohort = study.samples
        nodes = np.hstack(
            [_flowsom_shares(work, tube, cohort.members(tube)) for tube in cohort.by_tube]
        )
        labels = study.classes.labels
        f1["FlowSOM, 100 nodes"] = lg.repeated_holdout(nodes, labels, seed=1).f1.to_numpy()
        rooted = lg.repeated_holdout(
            np.sqrt(nodes), labels, seed=1, scaling="median", gammas=2.0 ** np.arange(-7, 3)
        )
        f1["FlowSOM, square roots"] = rooted.f1.to_numpy()
        print(settings["name"])
        _print(f1)


def blasts() -> None:
    """Simulated, by share of blasts: patients above 99% of the controls' mean scores, and calls."""
    simulation = {"subjects": 720, "events": 10_000, "tubes": ["4", "5", "6"]}
    simulation["blasts"] = [0.005, 0.3]
    settings = FULL | {"name": "few_blasts", "simulation": simulation, "lstc": {}}
    workflow(settings, "join_scores", "simulated_sheet")
    sheet = read_table(results(settings) / "simulated/samples.tsv")
    truth = sheet.groupby("subject").simulated_blast_share.first()
    bands = pd.cut(truth, [-1, 0, 0.01, 0.03, 0.1, 1])
    table = {("subjects", ""): bands.value_counts()}
    for path in sorted((results(settings) / "intermediate/subjects").iterdir()):
        own = read_table(path).set_index("subject").loc[truth.index]
        wrong, scores = own.misclassified / own.held_out, own["score aml"]
        is_above = scores > scores[truth == 0].quantile(0.99)
        for kind, found in ("above", is_above), ("called", (1 - wrong).where(truth > 0, wrong)):
            table[path.stem, kind] = found.groupby(bands, observed=True).mean()
    print(pd.DataFrame(table).round(3).T.to_string())


def unseen() -> None:
    """F1 through `levelgate predict`, on a half that took no part in calibration or clustering."""
    for (settings, path, positive), repeats in zip(COHORTS, (10, 1), strict=True):
        sheet = pd.read_csv(path, sep=None, engine="python", dtype=str)
        classes, decisions = _study(path, positive).classes, []
        subjects = np.array([visit.subject for visit in classes.visits])
        own = settings | {
            "name": "half",
            "samples": "half.csv",
            "data": str(path.parent),
            "positive": positive,
        }
        for training, _ in classes.splits().halves(repeats, 1):
            is_trained = sheet.subject.isin(subjects[training])
            sheet[is_trained].to_csv(WORK / "half.csv", index=False)
            sheet[~is_trained].to_csv(WORK / "rest.csv", index=False)
            workflow(own, "train_model")
            command(
                "predict",
                results(own) / "model.npz",
                "rest.csv",
                "--data",
                path.parent,
                "-o",
                "rest.tsv",
            )
            scored = read_table(WORK / "rest.tsv").set_index("subject")
            decisions.append(np.outer(scored.score.reindex(subjects), [-1, 1]))
        f1 = score_table(np.array(decisions), classes.labels).f1.mean()
        warned = (
            (scored.warning != "").groupby(scored.index.isin(subjects[classes.labels == 1])).mean()
        )
        print(
            f"{settings['name']}, {repeats} splits: {f1:.3f}; the thesis's protocol on the same "
            f"splits: {_f1(settings).forest[:repeats].mean():.3f}"
        )
        print(
            f"warned as unlike training, by whether positive: {warned.round(2).to_dict()}",
            flush=True,
        )


def normalisation() -> None:
    """Simulated: 120 subjects in two batches whose gains differ by 80%, tubes 4 and 6."""
    simulation = {"subjects": 120, "events": 3000, "tubes": ["4", "6"], "batch_shift": 0.8}
    for way in "none", "scaling", "landmarks":
        settings = {
            "name": "shift",
            "simulation": simulation,
            "normalisation": way,
            "methods": ["forest"],
        }
        workflow(settings, "scores", "list_shares", "simulated_sheet")
        out = results(settings)
        truth = read_table(out / "simulated/samples.tsv").groupby("subject", sort=False).first()
        features = Features.joined(
            [load(path, Features) for path in sorted(out.glob("intermediate/features/forest/*"))]
        )
        controls = features.values[truth.condition == "normal"]
        batches = pd.DataFrame(controls).groupby(
            truth.batch[truth.condition == "normal"].to_numpy()
        )
        by_batch = batches.transform("mean").var().sum() / controls.var(axis=0, ddof=1).sum()
        across = (
            read_table(out / "tables/other_splits.tsv")
            .query("tube == 'all'")
            .set_index("split")
            .auc
        )
        counted = (
            read_table(out / "tables/populations.tsv")
            .query("tube == '6'")
            .pivot(index="subject", columns="population", values="share")
        )
        patients = truth.simulated_blast_share[truth.condition == "aml"]
        found = counted.loc[
            patients.index, counted.loc[truth.condition == "normal"].mean() < 0.03
        ].sum(axis=1)
        print(
            f"| {way} | {by_batch:.0%} of the controls' variance is batch "
            f"| F1 {_f1(settings).forest.mean():.2f} "
            f"| AUC across batches {across['leave one batch out']:.2f} "
            f"| blasts found over planted {found.sum() / patients.sum():.2f} |",
            flush=True,
        )


def studies() -> None:
    """The `studies` target on Crohn, and on tube 6 of the full-size simulation."""
    for settings in CROHN, FULL | {"studies": {"tubes": ["6"]}}:
        workflow(settings, "studies")
        for path in sorted(results(settings).glob("tables/study_*")):
            print(
                settings["name"],
                path.stem,
                read_table(path).drop(columns="reference").to_string(float_format="{:.3g}".format),
                sep="\n",
            )


BENCHMARKS = [methods, blasts, unseen, normalisation, studies]
