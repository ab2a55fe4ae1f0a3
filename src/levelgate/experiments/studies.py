"""The open questions of §9 of the thesis. Tables set variants against a reference, in pairs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from levelgate.arrays import standardiser, thinned
from levelgate.cohort.evaluation import paired_interval
from levelgate.cohort.features import Features, pool
from levelgate.cohort.members import Member
from levelgate.cohort.selection import Selected, Selection
from levelgate.density.error import Estimate, held_out_error, integrated_squared_error
from levelgate.experiments import estimators
from levelgate.experiments.estimators import partition_estimate
from levelgate.experiments.protocol import Protocol
from levelgate.experiments.splitters import along_one_run
from levelgate.io.store import Store
from levelgate.levelset.ties import untied
from levelgate.preprocess.outlier_scores import outlier_scores
from levelgate.preprocess.randomness import sample_rng
from levelgate.simulate.mixture import THESIS_MIXTURE, draw

Estimator = Callable[[np.ndarray], Estimate]
_LOF_KS = (10, 30, 100, 200)


def contrasts(
    data: str, measure: str, values: Mapping[str, np.ndarray], *, shared: bool
) -> pd.DataFrame:
    """The first variant is the reference. `shared`: the replications reuse the same subjects."""
    reference = next(iter(values))
    rows = [
        (
            data,
            measure,
            variant,
            own.mean(),
            reference,
            *paired_interval(own - values[reference], shared=shared),
        )
        for variant, own in values.items()
    ]
    return pd.DataFrame(
        rows,
        columns=["data", "measure", "variant", "mean", "reference", "difference", "low", "high"],
    )


@dataclass
class Studies:
    """F1 joins the features of all the tubes given. Densities are estimated on the first."""

    tubes: Sequence[tuple[Store, Sequence[Member]]]
    protocol: Protocol
    cutoff: float
    kmeans: dict[str, Any]
    lstc: dict[str, Any]
    n: int
    replications: int

    def events(self) -> pd.DataFrame:
        features: dict[str, list[Features]] = {}
        for store, members in self.tubes:
            for variant, choose in self._choices(store).items():
                own = self.protocol.features(
                    Selected(store, members, choose), "kmeans", self.kmeans
                )
                features.setdefault(variant, []).append(own)
        return self._f1("F1 of k-means", features)

    def _choices(self, store: Store) -> dict[str, Callable[[str], np.ndarray]]:
        kept = {
            file: outlier_scores(store.events(file), _LOF_KS) <= self.cutoff for file in store.notes
        }

        def by_lof(k: int, file: str) -> np.ndarray:
            return store.events(file)[kept[file][_LOF_KS.index(k)]]

        def at_random(file: str) -> np.ndarray:
            return thinned(
                store.events(file), len(by_lof(100, file)), sample_rng(self.protocol.seed, file, 1)
            )

        others: dict[str, Callable[[str], np.ndarray]] = {
            f"LOF, k = {k}": partial(by_lof, k) for k in _LOF_KS
        }
        return {
            "LOF, k = 100": others["LOF, k = 100"],
            "as many at random": at_random,
            "all events": store.events,
        } | others

    def smoothing(self) -> pd.DataFrame:
        bandwidths = {
            "§8 rule": ("thesis", 1),
            "half of §8": ("thesis", 0.5),
            "eq. 37 rule": ("normal", 1),
        }
        usual = self.lstc["minobs"]
        variants = {
            f"{name}, minobs {minobs}": {
                "bandwidth": rule,
                "bandwidth_factor": factor,
                "minobs": minobs,
            }
            for name, (rule, factor) in bandwidths.items()
            for minobs in (usual, max(usual // 4, 1), 4 * usual)
        }
        table = self._modes(variants)
        table[["bandwidth", "minobs"]] = table.variant.str.split(", minobs ", expand=True)
        return table

    def rules(self) -> pd.DataFrame:
        def variants(minobs: int, gains: Sequence[int]) -> dict[str, dict[str, Any]]:
            changes: dict[str, dict[str, Any]] = {
                f"minobs {minobs}, normal reference": {},
                **{
                    f"stop at a gain under {gain}": {"minobs": 1, "min_gain": gain}
                    for gain in gains
                },
                "a bandwidth for each cell": {"bandwidth": "per-cell"},
                "one bandwidth from the partition": {"bandwidth": "partition"},
            }
            return {
                name: {"minobs": minobs, "bandwidth": "normal"} | own
                for name, own in changes.items()
            }

        usual = self.lstc["minobs"]
        estimates = {
            name: partial(partition_estimate, **own)
            for name, own in variants(10, [5, 10, 20]).items()
        }
        modes = self._modes(variants(usual, [max(usual // 10, 10), max(usual // 3, 20)]))
        return pd.concat([modes, self._errors(estimates)])

    def estimators(self) -> pd.DataFrame:
        return self._errors(
            {
                "kernel estimate on the partition": partition_estimate,
                "the partition's histogram, minobs 10": partial(partition_estimate, bandwidth=None),
                "the partition's histogram, minobs 100": partial(
                    partition_estimate, bandwidth=None, minobs=100
                ),
                "regular histogram": estimators.regular_histogram,
                "plain kernel estimate": estimators.kernel_estimate,
                "Gaussian mixture": estimators.gaussian_mixture,
            }
        )

    def nelder_mead(self) -> pd.DataFrame:
        limits = [5, 10, 50, 800]
        searches: dict[str, dict[str, Any]] = {"exact": {"splitter": "exact"}}
        searches |= {
            f"{limit} iterations": {"splitter": "nelder-mead", "itermax": limit} for limit in limits
        }
        tables = []
        for data, samples, shared in (
            ("mixture", self._mixtures(), False),
            ("cohort", (X for X, _ in self._halves()), True),
        ):
            sums = [along_one_run(X, 20, "exact", limits).groupby("itermax").sum() for X in samples]
            reached = np.array([[1, *(1 + own.difference / own.grid_gain)] for own in sums])
            values = dict(zip(searches, reached.T, strict=True))
            tables.append(
                contrasts(data, "share of the exact search's gain", values, shared=shared)
            )
        estimates = {name: partial(partition_estimate, **own) for name, own in searches.items()}
        return pd.concat([*tables, self._errors(estimates), self._modes(searches)])

    def _f1(self, measure: str, features: Mapping[str, list[Features]]) -> pd.DataFrame:
        joined = {variant: Features.joined(own) for variant, own in features.items()}
        f1 = {variant: self.protocol.f1(own) for variant, own in joined.items()}
        sizes = [own.values.shape[1] / len(self.tubes) for own in joined.values()]
        return contrasts("cohort", measure, f1, shared=True).assign(clusters_in_a_tube=sizes)

    def _modes(self, variants: Mapping[str, dict[str, Any]]) -> pd.DataFrame:
        selected = [Selected.by(Selection("lof", self.cutoff), *tube) for tube in self.tubes]
        features = {
            variant: [self.protocol.features(one, "lstc", self.lstc | changes) for one in selected]
            for variant, changes in variants.items()
        }
        return self._f1("F1 of level set modes", features)

    def _mixtures(self) -> Iterator[np.ndarray]:
        for replication in range(self.replications):
            yield draw(
                THESIS_MIXTURE, self.n, np.random.default_rng([self.protocol.seed, replication])
            )

    def _halves(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Disjoint draws from the pooled events, with ties spread out to give a density."""
        rng = np.random.default_rng(self.protocol.seed)
        X = pool(Selected.by(Selection(), *self.tubes[0]), 20 * self.n, self.protocol.seed)
        X = untied(X[:, np.ptp(X, axis=0) > 0], rng)
        centre, spread = standardiser(X)
        for _ in range(self.replications):
            first, second = np.array_split(X[rng.permutation(len(X))[: 2 * self.n]], 2)
            yield (first - centre) / spread, (second - centre) / spread

    def _errors(self, variants: Mapping[str, Estimator]) -> pd.DataFrame:
        known = [
            [integrated_squared_error(make(X), THESIS_MIXTURE) for make in variants.values()]
            for X in self._mixtures()
        ]
        unknown = [
            [held_out_error(make(X), rest) for make in variants.values()]
            for X, rest in self._halves()
        ]
        return pd.concat(
            contrasts(
                data,
                measure,
                dict(zip(variants, np.transpose(errors), strict=True)),
                shared=data == "cohort",
            )
            for data, measure, errors in (
                ("mixture", "MISE", known),
                ("cohort", "MISE less a constant", unknown),
            )
        )
