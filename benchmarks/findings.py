"""The search for gates: real blasts planted in real marrow, null cohorts, and its speed."""

import os
import time
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

import levelgate as lg
from benchmarks import finding_peers
from benchmarks.common import WORK, clusters, flowsom_nodes
from benchmarks.null_designs import DESIGNS, Draws, design_of
from benchmarks.real_studies import STUDIES, start
from benchmarks.real_tubes import Counted, RealStudy, in_memory
from levelgate.arrays import thinned
from levelgate.findings.of_tube import tube_search
from levelgate.findings.table import listed
from levelgate.findings.units import Samples

RUNS = int(os.environ.get("LEVELGATE_NULL_RUNS", 20))  # For each study and design.
SHARES = [0.0005, 0.001, 0.003, 0.01, 0.03]
_EFFECTS = "effect_size", "held_out_effect_size"
SIDE, PAIR = np.arange(20) % 2, np.arange(20) // 2


@dataclass
class Halves:
    """The ten normal files of tube 4, each in random halves. Every second half has blasts added."""

    samples: list[pd.DataFrame]
    is_added: np.ndarray  # For each event of them all.

    @classmethod
    def of(cls, aml: RealStudy, patient: str, share: float, seed: int) -> Halves:
        rng = np.random.default_rng([seed, int(patient)])
        tables = {
            one.key[0]: pd.DataFrame(aml.events[one.files[0]], columns=aml.panel.labels)
            for one in aml.members
        }
        normal = [tables[one.subject] for one in aml.classes.visits if one.condition == "normal"]
        own, dim = tables[patient], pd.concat(normal).CD45.quantile(0.3)
        blasts = own[own.CD45.lt(dim) & own.SS.lt(own.SS.median())].sample(frac=1, random_state=rng)
        samples, is_added = [], []
        for at, events in enumerate(normal):
            shuffled, half = events.sample(frac=1, random_state=rng), len(events) // 2
            added = blasts[at * round(share * half) :][: round(share * half)]
            samples += [shuffled[:half], pd.concat([shuffled[half:], added])]
            is_added += [np.zeros(len(events), bool), np.ones(len(added), bool)]
        return cls(samples, np.concatenate(is_added))

    def ours(self, side: np.ndarray = SIDE) -> np.ndarray:
        """The events of the first finding, if that is significant."""
        best, events = (
            lg.find_differences(self.samples, side, PAIR).iloc[0],
            pd.concat(self.samples),
        )
        within = [events[marker].between(*limits, "left") for marker, limits in best.gate.items()]
        return np.all(within, axis=0) & (best.p_adjusted <= 0.05)

    def test_of(self, tool: str) -> finding_peers.Test:
        if tool == "levelgate":
            return self.ours
        X = pd.concat(self.samples).to_numpy()
        sample = np.repeat(np.arange(20), list(map(len, self.samples)))
        return getattr(finding_peers, tool)((X - X.mean(axis=0)) / X.std(axis=0), sample)


@cache
def _aml() -> RealStudy:
    return RealStudy.read(start("aml", WORK / "halves"), 30_000)


def _planted(tool: str, draws: int, null_draws: int, labellings: int) -> None:
    """Found means that the events said to differ hold at least half of those added."""
    seconds = []
    for patient in "7", "9":
        for share in SHARES if tool == "levelgate" else SHARES[1:]:
            held = []
            for seed in range(draws):
                halves, started = Halves.of(_aml(), patient, share, seed), time.perf_counter()
                differs = halves.test_of(tool)(SIDE)
                seconds.append(time.perf_counter() - started)
                held.append((differs.any(), differs[halves.is_added].mean()))
            claims, holds = np.transpose(held)
            found = f"{np.sum(holds >= 0.5)} of {draws} found, {claims.sum():.0f} claims"
            print(
                f"{tool}, {patient}, {share:.2%}: {found}, holds {np.median(holds):.2f}", flush=True
            )
            if (holds >= 0.5).all():
                break
    rng, false = np.random.default_rng(0), []
    for seed in range(null_draws):
        test = Halves.of(_aml(), "7", 0, seed).test_of(tool)
        false += [test(SIDE ^ rng.integers(2, size=10)[PAIR]).any() for _ in range(labellings)]
    print(f"{tool}: {np.median(seconds):.1f} s; false findings in {sum(false)} of {len(false)}")


def planted() -> None:
    """The least share of added blasts that we find, our false findings, and the wall time."""
    _planted("levelgate", 20, 100, 1)


def planted_for_peers() -> None:
    """The same for the peers, on fewer draws, since they are slow."""
    _planted("flowsom_with_edger", 5, 4, 10)
    _planted("cna", 1, 1, 20)
    _planted("milopy", 1, 1, 20)


def null_runs(study: RealStudy, runs: int, seed: int) -> Iterator[dict[str, object]]:
    """Under each design of `null_designs`. In every other run one end keeps a tenth."""
    rng, fitted = np.random.default_rng(seed), study.clustered("levelset")
    search = tube_search(
        in_memory(study.members, study.events), study.markers, study.tree(fitted), 0
    )
    whole = study.by_visit(1, rng)
    counted = Counted.of(whole, list(map(fitted.labels, whole)), fitted.method.n_clusters)
    draws = Draws(study, counted, rng)
    for run in range(runs):
        for name, draw in DESIGNS.items():
            drawn, events = draw(draws), {}
            is_thinned = (drawn.outcome > np.mean(drawn.outcome)) & bool(run % 2)
            for at, (row, thins) in enumerate(zip(drawn.rows, is_thinned, strict=True)):
                events[str(at)] = thinned(
                    whole[row], -(-len(whole[row]) // (10 if thins else 1)), rng
                )
            covariates = {} if drawn.covariate is None else {"covariate": drawn.covariate}
            design, own = (
                design_of(drawn.outcome, drawn.subjects, drawn.seen, **covariates),
                copy(search),
            )
            sizes = np.array(list(map(len, events.values())))
            own.samples = Samples(list(events), sizes, events.__getitem__, events.__getitem__)
            own.seed = run
            if found := listed(own.under(design)):
                best = found[0]
                sign = np.sign(best.finding.effects["effect_size"])
                sizes = best.finding.effects["effect_size"], best.held_out_effect_size
                effects = dict(zip(_EFFECTS, sign * np.array(sizes), strict=True))
                row = {"design": name, "is_thinned": bool(run % 2), "finds": best.p_value <= 0.05}
                yield row | effects


def false_findings() -> None:
    """The share of null cohorts with a finding, and the best candidate's effect sizes there."""
    tables = {}
    for seed, name in enumerate(STUDIES):
        study = RealStudy.read(start(name, WORK / f"null_{name}"), 2000)
        tables[name] = pd.DataFrame(null_runs(study, RUNS, seed))
        print(name, tables[name].finds.mean().round(3), flush=True)
    table = pd.concat(tables, names=["study", "run"]).reset_index()
    table.to_csv(WORK / "finding_nulls.csv")
    for keys in ["design"], ["design", "is_thinned"], ["is_thinned"]:
        groups = table.groupby(keys, sort=False)
        print(groups[["finds", *_EFFECTS]].mean().round(3).assign(runs=groups.size()).to_string())


def speed() -> None:
    """Simulated cohorts, through Python, beside FlowSOM's map alone. CPU seconds."""
    flowsom_nodes(clusters(2000, 7)[0])  # It compiles on its first call.
    for n, events, d in (20, 1000, 10), (40, 5000, 40), (200, 10_000, 8), (12, 100_000, 32):
        X = clusters(n * events, d)[0].astype(np.float32)
        times = [time.process_time()]
        lg.find_differences(list(map(pd.DataFrame, np.split(X, n))), np.arange(n) % 2)
        times.append(time.process_time())
        flowsom_nodes(X)
        ours, theirs = np.diff([*times, time.process_time()])
        print(f"| {n} × {events:,} × {d} | {ours:.2g} s | {theirs:.2g} s | {theirs / ours:.1f}× |")


BENCHMARKS = [planted, planted_for_peers, false_findings, speed]
