"""How well LevelSetClustering finds populations."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

import levelgate as lg
from benchmarks.clustering_peers import PEERS
from benchmarks.common import SHARED, WORK
from benchmarks.real_studies import start
from benchmarks.real_tubes import RealStudy
from levelgate.levelset.hierarchy import fit_hierarchy
from levelgate.levelset.search import Constants
from levelgate.methods.fitting import fit
from levelgate.simulate.mixture import student_t

GATED = {
    path.stem: dict(np.load(path), set=path.parent.name)
    for path in sorted(SHARED.glob("data/gated*/*.npz"))
}
SEEDS = range(5)


def agreement(name: str, found: np.ndarray) -> dict[str, object]:
    """FlowCAP's size-weighted F-measure, and the mean F1 of a one-to-one matching."""
    truth = GATED[name]["labels"]
    counts = contingency_matrix(truth[truth > 0], found[truth > 0])
    sizes = counts.sum(axis=1)
    f1 = 2 * counts / (sizes[:, None] + counts.sum(axis=0))
    weighted, matched = f1.max(axis=1) @ sizes / sizes.sum(), f1[linear_sum_assignment(-f1)].sum()
    about = {"set": GATED[name]["set"], "family": name.split("_")[0]}
    return about | {"weighted": weighted, "matched": matched / len(f1)}


def _show(rows: list[dict[str, object]], key: str) -> None:
    """For each value of the key: each family's mean, then the mean of each set's families."""
    families = pd.DataFrame(rows).groupby([key, "set", "family"]).mean()
    print(families.unstack(key).round(3).to_string())
    print(families.groupby([key, "set"]).mean().unstack("set").round(3).to_string(), flush=True)


def gated() -> None:
    """Against the manual gates of nine public families, with defaults, under five seeds."""
    rows, alike = [], {}
    for name, data in GATED.items():
        found = [lg.LevelSetClustering(random_state=seed).fit_predict(data["X"]) for seed in SEEDS]
        rows += [{"seed": seed} | agreement(name, found[seed]) for seed in SEEDS]
        alike[name] = np.mean([adjusted_rand_score(found[seed - 1], found[seed]) for seed in SEEDS])
    _show([row | {"seed": "all"} for row in rows], "seed")
    print(
        pd.DataFrame(rows).groupby(["seed", "set", "family"]).mean().groupby(["set", "seed"]).mean()
    )
    print("Adjusted Rand index between seeds:", pd.Series(alike).describe().round(3).to_dict())


def peers() -> None:
    """Flow samples are standardised for them. Mass samples are as stored, which suits them."""
    rows = []
    for (name, data), (peer, cluster) in product(GATED.items(), PEERS.items()):
        X, told = data["X"].astype(float), len(set(data["labels"].tolist()) - {0})
        X = X if data["set"] == "gated_wide" else (X - X.mean(axis=0)) / X.std(axis=0)
        rows.append({"peer": peer} | agreement(name, cluster(X, told)))
    _show(rows, "peer")


def leave_one_family_out() -> None:
    """Each family, scored under the constants that do best on the other eight, over three seeds."""
    rows = []
    grid = product([3.0, 3.5, 4.0], [0.8, 0.9], [(24, 12, 12), (32, 16, 16)], [0.04, 0.06])
    for values, (name, data), seed in product(grid, GATED.items(), range(3)):
        tree = fit_hierarchy(data["X"], seed, constants=Constants(*values))
        found = tree.cut(values[0], None)[0][tree.branches(data["X"])]
        rows.append({"constants": str(values)} | agreement(name, found))
    scores = pd.DataFrame(rows).groupby(["family", "set", "constants"]).mean()
    held_out = []
    for family, kind in scores.index.droplevel("constants").unique():
        best = scores.drop(family).groupby("constants").mean().sum(axis=1).idxmax()
        print(family, best)
        held_out.append(
            {"": "held out", "set": kind, "family": family, **scores.loc[family, kind, best]}
        )
    _show(held_out, "")


def noise() -> None:
    """The gated samples with 20 more channels, each as wide as their own, of three kinds."""
    rng, rows = np.random.default_rng(2027), []
    kinds = {
        "none": lambda n: np.empty((n, 0)),
        "normal": lambda n: rng.standard_normal((n, 20)),
        "uniform": lambda n: rng.uniform(-1.7, 1.7, (n, 20)),
        "ion counts": lambda n: np.arcsinh(rng.poisson(0.5, (n, 20)) - rng.random((n, 20))),
    }
    for (name, data), (kind, draw), seed in product(GATED.items(), kinds.items(), range(3)):
        X = np.hstack([data["X"], draw(len(data["X"])) * data["X"].std(axis=0).mean()])
        found = lg.LevelSetClustering(random_state=seed).fit_predict(X)
        rows.append({"noise": kind} | agreement(name, found))
    _show(rows, "noise")


def blobs() -> None:
    """Simulated: of 40 single blobs of 500 to 20,000 events, those that give one population."""
    rng = np.random.default_rng(2027)
    for d in 2, 3, 5, 10, 20, 50:
        counts = {}
        for name, freedom in ("Gaussian", 1e9), ("t(3)", 3):
            samples = [student_t(n, d, freedom, rng) for n in [500, 2000, 5000, 20_000] * 10]
            shears = (np.eye(d) + at // 4 % 2 * rng.normal(size=(d, d)) for at in range(40))
            fits = (
                lg.LevelSetClustering().fit(X @ A) for X, A in zip(samples, shears, strict=True)
            )
            counts[name] = sum(one.n_clusters_ == 1 for one in fits)
        print(f"{d} channels: {counts}", flush=True)


def _f1(found: np.ndarray, is_planted: np.ndarray) -> float:
    own = found == np.bincount(found[is_planted]).argmax()
    return round(float(2 * (own & is_planted).sum() / (is_planted.sum() + own.sum())), 2)


def _planted(members: list[np.ndarray], shares: np.ndarray, far: float, seed: int) -> float:
    """F1 of events of the largest population that are moved `far` of its spreads in one channel."""
    rng, pooled = np.random.default_rng(seed), np.concatenate([one[:2000] for one in members])
    before = fit(members, "levelset", {}, 200_000, seed)
    host = pooled[before.labels(pooled) == 0]
    # One of the channels in which it is dimmest, as for a marker that it lacks.
    channel = ((host.mean(axis=0) - pooled.min(axis=0)) / np.ptp(pooled, axis=0)).argsort()[seed]
    changed, is_planted = [], []
    for events, share in zip(members, shares, strict=True):
        moved = rng.choice(host, rng.binomial(len(events), share))
        moved[:, channel] = host[:, channel].mean()
        moved[:, channel] += host[:, channel].std() * rng.normal(far, 0.7, len(moved))
        changed.append(np.concatenate([moved, events[len(moved) :]]))
        is_planted.append(np.arange(len(events)) < len(moved))
    fitted = fit(changed, "levelset", {}, 3_000_000, seed)
    return _f1(np.concatenate(list(map(fitted.labels, changed))), np.concatenate(is_planted))


def rare() -> None:
    """F1 of 0.05% of a cohort's events, then of 2% of one subject's, in three channels in turn.

    They lie 8 standard deviations from their host. The simulated cohorts have ten million events.
    """
    rng = np.random.default_rng(2027)

    def simulated(d: int) -> list[np.ndarray]:
        centres = rng.normal(0, 3, (6, d)).astype(np.float32)
        shape = 100_000, d
        return [
            rng.choice(centres, shape[0]) + rng.standard_normal(shape, np.float32)
            for _ in range(100)
        ]

    for name in 7, 30, "aml", "bcrxl", "marrow", "melanoma", "pig":
        members = simulated(name) if isinstance(name, int) else _members(name)
        largest = np.arange(len(members)) == np.argmax(list(map(len, members)))
        everywhere = [
            _planted(members, np.full(len(members), 0.0005), 8, seed) for seed in range(3)
        ]
        print(
            name,
            everywhere,
            [_planted(members, 0.02 * largest, 8, seed) for seed in range(3)],
            flush=True,
        )


def _members(name: str) -> list[np.ndarray]:
    return RealStudy.read(start(name, WORK / f"populations_{name}"), 10**6).by_visit(
        1, np.random.default_rng(0)
    )


def blood() -> None:
    """`bcrxl`: F1 of each kind of cell with the populations that it is the commonest kind in.

    The kinds are model-labelled, by thresholds that take only the clear cases. Ten seeds.
    """
    study = RealStudy.read(start("bcrxl", WORK / "populations_bcrxl"), 10**6)
    X = np.concatenate(list(study.events.values()))
    marker = pd.DataFrame(X, columns=study.panel.labels).rename(columns={"HLA-DR": "DR"})
    kinds = {
        "B": "CD20 > 2.5 and DR > 1 and CD3 < 2",
        "CD4 T": "CD3 > 2.5 and CD4 > 2.5 and DR < 1.5",
        "CD8 T": "CD3 > 2.5 and CD4 < 0.5 and CD7 > 2 and DR < 1.5",
        "NK": "CD3 < 0.5 and CD7 > 2.5 and CD20 < 2",
        "Monocytes": "(CD14 > 1 or CD33 > 1.5) and DR > 1.5 and CD7 < 1 and CD20 < 2 and CD3 < 2.5",
        "Dendritic": "CD123 > 3.5 and CD14 < 1 and CD20 < 1.5 and CD7 < 1.5 and CD3 < 2",
    }
    kind = np.select([marker.eval(rule) for rule in kinds.values()], range(len(kinds)), -1)
    for d in 24, 10:  # The lineage markers come first.
        rows = []
        for seed in range(10):
            found = lg.LevelSetClustering(random_state=seed).fit_predict(X[:, :d])
            counts = contingency_matrix(kind[kind >= 0], found[kind >= 0])
            joined = counts @ np.eye(len(kinds))[counts.argmax(axis=0)]
            rows.append(2 * joined.diagonal() / (joined.sum(axis=0) + joined.sum(axis=1)))
        table = pd.DataFrame(rows, columns=list(kinds))
        print(d, "markers: median", table.median().round(2).to_dict())
        print("seeds with F1 over 0.5:", (table > 0.5).sum().to_dict(), flush=True)


BENCHMARKS = [gated, peers, leave_one_family_out, noise, blobs, rare, blood]
