"""Each kernel beside its peer, on one thread, with a check that the answers agree."""

import warnings
from functools import partial

import flowio
import numpy as np
import pandas as pd
from flowutils import transforms as flowutils
from scipy.spatial import cKDTree
from scipy.stats import gaussian_kde
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, euclidean_distances
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KernelDensity, LocalOutlierFactor
from sklearn.svm import SVC

import levelgate as lg
from benchmarks.clustering_peers import flowsom
from benchmarks.common import FULL, SHARED, clusters, report, timed
from levelgate.density.growth import grow
from levelgate.density.kernel import log_density
from levelgate.gates.grid import Grid, as_gates, count
from levelgate.io.source import Source
from levelgate.levelset.ellipsoids import Ellipsoids
from levelgate.neighbours.search import NeighbourIndex
from levelgate.preprocess.calibrate import calibrate
from levelgate.scales import Transform
from levelgate.settings.preparation import Preparation
from levelgate.svm.splits import SubjectSplits
from levelgate.svm.training import Tuning, grid_errors

AML = sorted(SHARED.glob("data/aml/fcs/*.FCS"))[::6]


def reading() -> None:
    """Real AML files: the linear data set, as an array."""
    warnings.filterwarnings("ignore", module="flowio")  # It warns of every AML file.

    def theirs() -> list[np.ndarray]:
        return [
            flowio.read_multiple_data_sets(str(path), ignore_offset_error=True)[1].as_array()
            for path in AML
        ]

    (ours, found), (peer, expected) = (
        timed(lambda: [lg.read_sample(path).events for path in AML]),
        timed(theirs),
    )
    is_equal = all(np.array_equal(*pair) for pair in zip(found, expected, strict=True))
    report("Read one AML file", ours / len(AML), "FlowIO", peer / len(AML), f"equal: {is_equal}")


def transforms() -> None:
    """A million values, over the whole scale."""
    values = 100 * np.sinh(np.random.default_rng(0).normal(3, 2, 1_000_000).clip(-8, 8))
    logicle = Transform("logicle", {"top": 262_144, "decades": 4.5, "width": 0.5})
    peers = {
        "FlowUtils": (logicle, lambda: flowutils.logicle(values[:, None], [0], 262_144)[:, 0]),
        "NumPy": (Transform("arcsinh", {"cofactor": 5}), lambda: np.arcsinh(values / 5)),
    }
    for name, (transform, peer) in peers.items():
        (ours, found), (theirs, expected) = timed(partial(transform, values)), timed(peer)
        report(transform.kind, ours, name, theirs, f"within {np.abs(found - expected).max():.0e}")


def lof() -> None:
    """Real AML files, prepared as in the thesis, k = 100."""
    settings, samples = Preparation(transform=FULL["transform"], drop_saturated=["FS"]), []
    for source in map(Source, map(str, AML)):
        calibration = calibrate(settings, "1", [source])
        X = calibration.clean(calibration.read(source), "").events.astype(float)
        samples.append((X - X.mean(axis=0)) / X.std(axis=0))
    ours, found = timed(lambda: np.concatenate([lg.local_outlier_factor(X) for X in samples]))
    peer, expected = timed(
        lambda: (
            -np.concatenate(
                [LocalOutlierFactor(100).fit(X).negative_outlier_factor_ for X in samples]
            )
        )
    )
    report(
        "LOF of one AML file",
        ours / len(AML),
        "scikit-learn",
        peer / len(AML),
        f"within {np.abs(found / expected - 1).max():.0e}",
    )


def neighbours() -> None:
    """The 100 nearest of every event. Slow peers answer a slice of the queries, scaled up.

    faiss compares all pairs, so it sits out the million.
    """
    import faiss
    from pykdtree.kdtree import KDTree

    def flat(X: np.ndarray) -> object:
        (index := faiss.IndexFlatL2(X.shape[1])).add(X)
        return index

    peers = {
        "pykdtree": (KDTree, "query"),
        "cKDTree": (cKDTree, "query"),
        "faiss": (flat, "search"),
    }
    for n, d in [(n, d) for n in (10**4, 10**5) for d in (3, 7, 15, 40)] + [(10**6, 3), (10**6, 7)]:
        X = clusters(n, d)[0].astype(np.float32)

        def search(X: np.ndarray = X) -> np.ndarray:
            index = NeighbourIndex(X.astype(float))
            squared = np.concatenate(
                [index.around(block, 100).squared_radii for block in index.blocks()]
            )
            return np.sqrt(squared[np.argsort(index.order)]) / index.scale

        (ours, radii), times = timed(search), {}
        # Eight runs of queries that lie together, which is the order that suits a tree best.
        some = X[cKDTree(X).indices.reshape(8, -1)[:, :640].ravel()]
        for name, (build, method) in list(peers.items())[: 2 if n > 10**5 else 3]:
            building, index = timed(partial(build, X))
            querying = timed(partial(getattr(index, method), some, 100))[0]
            times[name] = building + querying * n / len(some)
        error = np.abs(cKDTree(X).query(X[:200], 100)[0][:, -1] / radii[:200] - 1).max()
        fastest = min(times, key=times.__getitem__)
        report(f"Neighbours, {n:,} × {d}", ours, fastest, times[fastest], f"within {error:.0e}")


def partition() -> None:
    """2 million × 7, minobs 1000, and the kernel estimate at its cells."""
    X = clusters(2_000_000, 7)[0]
    ours, cells = timed(lambda: lg.AdaptivePartition(1000).fit(X))
    size = f"{len(cells.counts_):,} cells"
    report(
        "Exact partition",
        ours,
        "k-means 25",
        timed(lambda: KMeans(25, random_state=0).fit(X))[0],
        size,
    )
    report(
        "Exact partition",
        ours,
        "our Nelder-Mead",
        timed(lambda: lg.AdaptivePartition(1000, "nelder-mead").fit(X))[0],
        size,
    )

    scale = X.std(axis=0) * 4 / 9 * len(X) ** (-1 / 11)
    X, centres = X / scale, ((cells.lower_ + cells.upper_) / 2 / scale)[:5000]
    ours, found = timed(lambda: log_density(X, centres, 1.0))
    building, peer = timed(lambda: KernelDensity(rtol=1e-3).fit(X))
    querying = timed(lambda: peer.score_samples(centres[::25]))[0]
    error = np.abs(np.exp(found[::25]) / lg.kernel_density(X, centres[::25], 1.0) - 1).max()
    report(
        "Kernel estimate",
        ours,
        "KernelDensity",
        building + 25 * querying,
        f"within {error:.0e} of exact",
    )

    X, centres = X[:100_000], centres[:500]
    ours, found = timed(lambda: lg.kernel_density(X, centres, 5.0))
    (peer := gaussian_kde(X.T, 0.3)).evaluate(X[0])
    theirs, expected = timed(lambda: peer(centres.T))
    error = np.abs(lg.kernel_density(X, centres, peer.covariance) / expected - 1).max()
    report(
        "Exact kernel estimate, 100,000 × 500", ours, "gaussian_kde", theirs, f"within {error:.0e}"
    )


def clustering() -> None:
    """Fit and label. Agreement is the adjusted Rand index with the truth. One input is real."""
    real = np.load(SHARED / "data/gated_wide/levine32_01.npz")
    sizes = [(30_000, 32), (100_000, 32), (1_000_000, 32), (30_000, 7), (1_000_000, 7)]
    inputs = {"Levine's marrow, 30,000 × 32": (real["X"].astype(float), real["labels"])}
    inputs |= {f"{n:,} × {d}": clusters(n, d) for n, d in sizes}
    flowsom(clusters(2000, 7)[0], 10)  # Let Numba compile.
    for job, (X, truth) in inputs.items():
        ours, labels = timed(lambda X=X: lg.LevelSetClustering().fit_predict(X))
        for name, work in {
            "k-means 25": lambda X=X: KMeans(25, random_state=0).fit_predict(X),
            "FlowSOM": lambda X=X: flowsom(X, 10),
        }.items():
            theirs, other = timed(work)
            agreement = f"{adjusted_rand_score(truth, labels):.2f} against "
            agreement += f"{adjusted_rand_score(truth, other):.2f}"
            report(f"LevelSetClustering, {job}", ours, name, theirs, agreement)


def holdout() -> None:
    """The real channel means of 359 subjects; the 14 × 14 grid with 20 folds."""
    table = pd.read_csv(SHARED / "data/aml/channel_means.csv")
    design, tuning = SubjectSplits(table.condition == "aml"), Tuning()
    training, rng = next(design.halves(1, 0))
    X, y = table.iloc[:, 2:].to_numpy()[training], design.is_positive[training]
    X, folds = (X - X.mean(axis=0)) / X.std(axis=0), design.of(training).folds(20, rng)
    grid = dict(zip(["C", "gamma"], tuning.grid(), strict=False))
    theirs, search = timed(lambda: GridSearchCV(SVC(), grid, cv=PredefinedSplit(folds)).fit(X, y))
    ours = timed(lambda: lg.repeated_holdout(table.iloc[:, 2:], design.is_positive, 20))[0] / 20
    expected = np.round(len(y) * (1 - search.cv_results_["mean_test_score"])).reshape(14, 14).T
    pairs = euclidean_distances(X, squared=True)
    same = (grid_errors(pairs, 2.0 * y - 1, folds, tuning, in_full=True) == expected).sum()
    report("One hold-out", ours, "GridSearchCV", theirs, f"the same errors in {same} of 196 cells")


def growth() -> None:
    """Seconds as the input grows tenfold, widens, or is heavily tied."""
    jobs = {
        "local_outlier_factor": (20_000, lg.local_outlier_factor),
        "AdaptivePartition": (200_000, lg.AdaptivePartition(1000).fit),
        "LevelSetClustering": (100_000, lg.LevelSetClustering().fit),
    }
    for name, (n, job) in jobs.items():
        inputs = [
            clusters(n, 7)[0],
            clusters(10 * n, 7)[0],
            clusters(n, 70)[0],
            (clusters(n, 7)[0] / 2).round(),
        ]
        seconds = [f"{timed(lambda X=X, job=job: job(X))[0]:.2g}" for X in inputs]
        print(f"| {name} | {n:,} | {' | '.join(seconds)} |", flush=True)
    for n in 100, 1000:
        X, labels = clusters(n, 25)
        seconds = timed(lambda X=X, y=labels % 2: lg.repeated_holdout(X, y, 3))[0] / 3
        print(f"one hold-out of {n} subjects: {seconds:.2g} s")


def limits() -> None:
    """Each kernel's useful rate, on a job that it cannot prune, as a share of the machine's."""
    rng = np.random.default_rng(0)
    A, big = rng.random((2000, 2000), np.float32), np.ones(20_000_000)
    single = 2 * 2000**3 / timed(lambda: A @ A)[0]
    traffic = big.nbytes / timed(lambda: np.copyto(big[:10_000_000], big[10_000_000:]))[0]
    print(f"BLAS {single / 1e9:.0f} GFLOP/s in float32; copying {traffic / 1e9:.0f} GB/s")

    X, Y = rng.normal(size=(20_000, 40)), rng.normal(size=(100_000, 7))
    index, large = NeighbourIndex(X), clusters(2_000_000, 7)[0]
    seconds, grown = timed(lambda: grow(large, 1000))
    moved = 8 * 6 * grown.counts[grown.tree.child > 0].sum()  # Six lists, read and written.
    rates = {  # A distance is 3 operations an axis; an exponential about 14, or 34 in float64.
        "neighbours": 4096 * X.size * 3 / timed(lambda: index.near(X[:4096], 100))[0] / single,
        "pruned estimate": 5000
        * len(Y)
        * 35
        / timed(lambda: log_density(Y, Y[:5000], 9))[0]
        / single,
        "exact estimate": 500
        * len(Y)
        * 55
        / timed(lambda: lg.kernel_density(Y, Y[:500], 1))[0]
        / (single / 2),
        "partition (memory)": moved / seconds / traffic,
    }
    wide, grid = X.astype(np.float32), Grid.of(Y)
    alike = Ellipsoids.spheres(np.zeros((30, 40)))  # None can be left before its end.
    rates["ellipsoids"] = len(X) * 30 * 40 * 43 / timed(lambda: alike.nearest(wide))[0] / single
    codes, gates = grid.codes(Y), as_gates(rng.integers(1, 7 * 128, (20_000, 8)))
    counting = timed(lambda: count(codes, gates))[0]
    rates["gate counts (memory)"] = gates.size * len(Y) / 8 / counting / traffic
    arcsinh, values = Transform("arcsinh", {"cofactor": 5}), 100 * rng.random(10_000_000)
    rates["transform (memory)"] = values.nbytes / timed(lambda: arcsinh(values))[0] / traffic
    size = AML[0].stat().st_size
    rates["reading (memory)"] = size / timed(lambda: lg.read_sample(AML[0]))[0] / traffic
    print({name: f"{share:.0%}" for name, share in rates.items()})


BENCHMARKS = [reading, transforms, lof, neighbours, partition, clustering, holdout, growth, limits]
