"""How well LevelSetClustering finds populations."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

import levelgate as lg
from benchmarks.common import SHARED
from levelgate.levelset.hierarchy import TreeConstants, fit_hierarchy
from levelgate.simulate.mixture import student_t

GATED = {path.stem: dict(np.load(path)) for path in sorted(SHARED.glob("data/gated/*.npz"))}


def agreement(name: str, found: np.ndarray) -> dict[str, object]:
    """FlowCAP's size-weighted F-measure, and the mean F1 of a one-to-one matching."""
    truth = GATED[name]["labels"]
    counts = contingency_matrix(truth[truth > 0], found[truth > 0])
    sizes = counts.sum(axis=1)
    f1 = 2 * counts / (sizes[:, None] + counts.sum(axis=0))
    weighted, matched = f1.max(axis=1) @ sizes / sizes.sum(), f1[linear_sum_assignment(-f1)].sum()
    return {"family": name.split("_")[0], "weighted": weighted, "matched": matched / len(f1)}


def gated() -> None:
    """Against the manual gates of six public families, with defaults, under five seeds."""
    rows = [
        {"seed": seed}
        | agreement(name, lg.LevelSetClustering(random_state=seed).fit_predict(data["X"]))
        for seed, (name, data) in product(range(5), GATED.items())
    ]
    families = pd.DataFrame(rows).groupby(["seed", "family"]).mean()
    print(families.loc[0].round(3).T, families.groupby("seed").mean().round(3).T, sep="\n")


def leave_one_family_out() -> None:
    """Each family, scored under the constants that do best on the other five."""
    rows = []
    for (k, links), rise, depth in product([(20, 12), (30, 15)], [0.3, 0.4, 0.5], [0.8, 0.9, 1.0]):
        for name, data in GATED.items():
            tree = fit_hierarchy(data["X"], 0, constants=TreeConstants(k, links, rise, depth))
            branches = tree.branches(data["X"])
            rows += [
                {"constants": str((k, links, rise, depth, score))}
                | agreement(name, tree.cut(score, None)[0][branches])
                for score in (2.0, 2.5, 3.0, 4.0)
            ]
    scores = pd.DataFrame(rows).groupby(["family", "constants"]).mean()
    held_out = {}
    for family in scores.index.unique("family"):
        best = scores.drop(family).groupby("constants").mean().sum(axis=1).idxmax()
        held_out[f"{family} {best}"] = scores.loc[(family, best)]
    print(table := pd.DataFrame(held_out).T.round(3), table.mean().round(3), sep="\n")


def blobs() -> None:
    """Simulated: the share of single blobs, of 500 to 20,000 events, that give one population."""
    rng = np.random.default_rng(2027)
    for d in 2, 3, 5, 10, 20:
        shares = {}
        for name, freedom in ("Gaussian", 1e9), ("t(3)", 3):
            samples = [student_t(n, d, freedom, rng) for n in [500, 2000, 5000] * 13 + [20_000]]
            sheared = (
                X @ (np.eye(d) + at % 2 * rng.normal(size=(d, d))) for at, X in enumerate(samples)
            )
            shares[name] = float(
                np.mean([lg.LevelSetClustering().fit(X).n_clusters_ == 1 for X in sheared])
            )
        print(f"{d} channels: {shares}", flush=True)


def rare() -> None:
    """Simulated: F1 of 1,000 events among a million, 8 standard deviations from the rest."""
    rng = np.random.default_rng(2027)
    for d in 2, 7, 20:
        X = rng.standard_normal((1_000_000, d))
        X[:1000, 0] += 8
        found = lg.LevelSetClustering().fit_predict(X)
        own = found == np.bincount(found[:1000]).argmax()
        print(f"{d} channels: {2 * own[:1000].sum() / (1000 + own.sum()):.3f}")


BENCHMARKS = [gated, leave_one_family_out, blobs, rare]
