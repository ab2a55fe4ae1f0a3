"""The open questions of §9 of the thesis. Tables set variants against a reference, in pairs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from levelgate.arrays import standardiser, thinned
from levelgate.cohort.tube import Tube
from levelgate.density.error import Estimate, held_out_error, integrated_squared_error
from levelgate.evaluation.intervals import paired_interval
from levelgate.experiments import estimators
from levelgate.experiments.estimators import partition_estimate
from levelgate.experiments.protocol import Protocol
from levelgate.experiments.splitters import along_one_run
from levelgate.levelset.ties import untied
from levelgate.methods.features import Features
from levelgate.methods.fitting import pool
from levelgate.methods.kmeans import KMeansOptions
from levelgate.methods.lstc import LstcOptions
from levelgate.methods.selection import SelectedEvents, Selection
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.preprocess.randomness import sample_rng
from levelgate.simulate.mixture import THESIS_MIXTURE, draw

Estimator = Callable[[np.ndarray], Estimate]
_LOF_KS = (10, 30, 100, 200)


def contrasts(data: str, measure: str, values: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """The first variant is the reference. On the cohort, replications share their subjects."""
    reference, rows = next(iter(values)), []
    for variant, own in values.items():
        interval = paired_interval(own - values[reference], shared=data == "cohort")
        rows.append((data, measure, variant, own.mean(), reference, *interval))
    columns = ["data", "measure", "variant", "mean", "reference", "difference", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


@dataclass
class OpenQuestions:
    """F1 joins the features of all the tubes given. Densities are estimated on the first."""

    tubes: Sequence[Tube]
    protocol: Protocol
    cutoff: float
    kmeans: KMeansOptions
    lstc: LstcOptions
    n: int
    replications: int

    def __post_init__(self) -> None:
        self.tubes = [self.protocol.matched(tube) for tube in self.tubes]

    def answer(self, question: str) -> pd.DataFrame:
        tables = self.events, self.smoothing, self.rules, self.estimators, self.nelder_mead
        return {table.__name__: table for table in tables}[question]()

    def events(self) -> pd.DataFrame:
        features: dict[str, list[Features]] = {}
        for tube in self.tubes:
            for variant, choose in self._choices(tube).items():
                own = self.protocol.features(SelectedEvents(tube, choose), "kmeans", self.kmeans)
                features.setdefault(variant, []).append(own)
        return self._f1("F1 of k-means", features)

    def _choices(self, tube: Tube) -> dict[str, Callable[[str], np.ndarray]]:
        store = tube.store
        kept = {
            file: outlier_scores(store.events(file), _LOF_KS) <= self.cutoff for file in tube.notes
        }

        def by_lof(k: int, file: str) -> np.ndarray:
            return store.events(file)[kept[file][_LOF_KS.index(k)]]

        def at_random(file: str) -> np.ndarray:
            rng = sample_rng(self.protocol.seed, file, 1)
            return thinned(store.events(file), len(by_lof(100, file)), rng)

        choices: dict[str, Callable[[str], np.ndarray]] = {"LOF, k = 100": partial(by_lof, 100)}
        choices |= {"as many at random": at_random, "all events": store.events}
        return choices | {f"LOF, k = {k}": partial(by_lof, k) for k in _LOF_KS}

    def smoothing(self) -> pd.DataFrame:
        bandwidths = {
            "§8 rule": {"bandwidth": "thesis", "bandwidth_factor": 1},
            "half of §8": {"bandwidth": "thesis", "bandwidth_factor": 0.5},
            "eq. 37 rule": {"bandwidth": "normal", "bandwidth_factor": 1},
        }
        usual, variants = self._usual_minobs(), {}
        for name, minobs in product(bandwidths, (usual, max(usual // 4, 1), 4 * usual)):
            variants[f"{name}, minobs {minobs}"] = dict(bandwidths[name], minobs=minobs)
        table = self._modes(variants)
        table[["bandwidth", "minobs"]] = table.variant.str.split(", minobs ", expand=True)
        return table

    def rules(self) -> pd.DataFrame:
        def variants(minobs: int, gains: Sequence[int]) -> dict[str, dict[str, Any]]:
            usual = {"minobs": minobs, "bandwidth": "normal"}
            found = {f"minobs {minobs}, normal reference": usual}
            for gain in gains:
                found[f"stop at a gain under {gain}"] = usual | {"minobs": 1, "min_gain": gain}
            found["a bandwidth for each cell"] = usual | {"bandwidth": "per-cell"}
            found["one bandwidth from the partition"] = usual | {"bandwidth": "partition"}
            return found

        usual = self._usual_minobs()
        on_mixture = variants(10, [5, 10, 20])
        estimates = {name: partial(partition_estimate, **own) for name, own in on_mixture.items()}
        modes = self._modes(variants(usual, [max(usual // 10, 10), max(usual // 3, 20)]))
        return pd.concat([modes, self._errors(estimates)])

    def estimators(self) -> pd.DataFrame:
        histogram = partial(partition_estimate, bandwidth=None)
        variants: dict[str, Estimator] = {
            "kernel estimate on the partition": partition_estimate,
            "the partition's histogram, minobs 10": histogram,
            "the partition's histogram, minobs 100": partial(histogram, minobs=100),
            "regular histogram": estimators.regular_histogram,
            "plain kernel estimate": estimators.kernel_estimate,
            "Gaussian mixture": estimators.gaussian_mixture,
        }
        return self._errors(variants)

    def nelder_mead(self) -> pd.DataFrame:
        limits = [5, 10, 50, 800]
        searches: dict[str, dict[str, Any]] = {"exact": {"splitter": "exact"}}
        for limit in limits:
            searches[f"{limit} iterations"] = {"splitter": "nelder-mead", "itermax": limit}
        tables = []
        sources = {"mixture": self._mixtures(), "cohort": (X for X, _ in self._halves())}
        for data, samples in sources.items():
            sums = [along_one_run(X, 20, "exact", limits).groupby("itermax").sum() for X in samples]
            reached = np.array([[1, *(1 + own.difference / own.grid_gain)] for own in sums])
            values = dict(zip(searches, reached.T, strict=True))
            tables.append(contrasts(data, "share of the exact search's gain", values))
        estimates = {name: partial(partition_estimate, **own) for name, own in searches.items()}
        return pd.concat([*tables, self._errors(estimates), self._modes(searches)])

    def _usual_minobs(self) -> int:
        inliers = SelectedEvents.of(self.tubes[0], Selection("lof", self.cutoff))
        return self.lstc.minobs_for(
            len(pool(inliers, self.protocol.most_events, self.protocol.seed))
        )

    def _f1(self, measure: str, features: Mapping[str, list[Features]]) -> pd.DataFrame:
        joined = {variant: Features.joined(own) for variant, own in features.items()}
        f1 = {variant: self.protocol.f1(own) for variant, own in joined.items()}
        sizes = [own.values.shape[1] / len(self.tubes) for own in joined.values()]
        return contrasts("cohort", measure, f1).assign(clusters_in_a_tube=sizes)

    def _modes(self, variants: Mapping[str, dict[str, Any]]) -> pd.DataFrame:
        selected = [SelectedEvents.of(tube, Selection("lof", self.cutoff)) for tube in self.tubes]
        features = {}
        for variant, changes in variants.items():
            options = dict(self.lstc) | changes
            features[variant] = [self.protocol.features(one, "lstc", options) for one in selected]
        return self._f1("F1 of level set modes", features)

    def _mixtures(self) -> Iterator[np.ndarray]:
        for replication in range(self.replications):
            rng = np.random.default_rng([self.protocol.seed, replication])
            yield draw(THESIS_MIXTURE, self.n, rng)

    def _halves(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Disjoint draws from the pooled events, with ties spread out to give a density."""
        rng = np.random.default_rng(self.protocol.seed)
        X = pool(SelectedEvents.of(self.tubes[0]), 20 * self.n, self.protocol.seed)
        X = untied(X[:, np.ptp(X, axis=0) > 0], rng)
        centre, spread = standardiser(X)
        for _ in range(self.replications):
            first, second = np.array_split(X[rng.permutation(len(X))[: 2 * self.n]], 2)
            yield (first - centre) / spread, (second - centre) / spread

    def _errors(self, variants: Mapping[str, Estimator]) -> pd.DataFrame:
        mixtures, halves, known, unknown = list(self._mixtures()), list(self._halves()), {}, {}
        for name, fit in variants.items():
            errors = [integrated_squared_error(fit(X), THESIS_MIXTURE) for X in mixtures]
            known[name] = np.array(errors)
            unknown[name] = np.array([held_out_error(fit(X), rest) for X, rest in halves])
        on_mixture = contrasts("mixture", "MISE", known)
        return pd.concat([on_mixture, contrasts("cohort", "MISE less a constant", unknown)])
