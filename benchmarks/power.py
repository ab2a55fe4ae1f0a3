"""Power beside edgeR and limma, on the same populations of real samples, with planted shifts.

Each cohort is drawn with random labels, and tested as it is and with shifts. The first gives each
method the threshold at which it finds something in 5% of cohorts. The second gives the share of
the planted shifts that it finds at that threshold. It needs R, with `r-bioc-edger`.
"""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from benchmarks.common import WORK
from benchmarks.null_designs import design_of
from benchmarks.real_studies import STUDIES, start
from benchmarks.real_tubes import Counted, RealStudy

COHORTS = int(os.environ.get("LEVELGATE_POWER_COHORTS", 25))  # For each study, method and design.
# Samples; the fold by which shares fall; the shift in standard deviations of a population's events.
DESIGNS = {
    "3 against 3": (6, 6, 1.2),
    "6 against 6": (12, 3, 0.7),
    "6 against 24": (30, 2.5, 0.6),
    "6 pairs": (12, 3, 0.7),
    "30 or more": (1000, 1.8, 0.35),
}
# In the order of peers.R. The first of each kind is diffcyt's.
PEERS = {
    "abundance": ["edgeR, likelihood ratio", "edgeR, quasi-likelihood"],
    "state": ["limma, medians weighted by events", "limma, medians", "limma, means"],
}


@dataclass
class Cohort:
    design: str
    side: np.ndarray
    block: np.ndarray  # Each sample's batch, or its pair.
    counted: Counted
    medians: np.ndarray
    planted: dict[str, np.ndarray] | None = None  # The places of the shifts, by kind of test.
    folds: np.ndarray | None = None  # The true fold changes of the planted populations.

    def with_shifts(self, rng: np.random.Generator) -> Cohort:
        """In a tenth of the populations, and a thirtieth of the levels."""
        _, fold, shift = DESIGNS[self.design]
        before, shape = self.counted.counts, self.medians.shape[1:]
        usual, kept = before.mean(axis=0), np.ones(before.shape)
        populations = rng.choice(np.flatnonzero(usual >= 3), max(len(usual) // 10, 1), False)
        for population in populations:
            kept[self.side == rng.integers(2), population] = 1 / fold
        rises = np.log(kept * before.sum(axis=1)[:, None] / (kept * before).sum(axis=1)[:, None])
        folds = np.exp(rises[self.side == 1].mean(axis=0) - rises[self.side == 0].mean(axis=0))

        is_common = np.repeat(usual >= min(10, usual.max()), shape[1])
        levels = rng.choice(np.flatnonzero(is_common), max(len(is_common) // 30, 1), False)
        shifts = np.zeros(len(is_common))
        spreads = self.counted.markers.spread.to_numpy()
        shifts[levels] = shift * spreads[levels] * rng.choice([-1, 1], len(levels))
        moved = self.side[:, None, None] * shifts.reshape(shape)
        counted = Counted(
            rng.binomial(before, kept), self.counted.means + moved, self.counted.markers
        )
        planted = {"abundance": populations, "state": levels}
        changes = {"counted": counted, "medians": self.medians + moved, "planted": planted}
        return replace(self, **changes, folds=folds[populations])

    def for_peers(self) -> list[np.ndarray]:
        n, counts = len(self.side), self.counted.counts
        events = np.repeat(counts, self.medians.shape[2], axis=1)
        medians = np.where(events >= 3, self.medians.reshape(n, -1), np.nan)  # As in diffcyt.
        design = np.column_stack([pd.get_dummies(self.block), self.side])
        means = self.counted.means.reshape(n, -1)
        return [design, counts.T, medians.T, np.maximum(events, 1).T, means.T]

    def ours(self) -> dict[str, pd.DataFrame]:
        blocks = {"subjects" if "pairs" in self.design else "batch": self.block}
        design = design_of(self.side, **blocks)
        tests = self.counted.differences(design), self.counted.states(design)
        return {kind: table.sort_index() for kind, table in zip(PEERS, tests, strict=True)}


def _cohorts(study: RealStudy, method: str, rng: np.random.Generator) -> Iterator[Cohort]:
    fitted, samples = study.clustered(method), study.by_visit(1, rng)
    labels = list(map(fitted.labels, samples))
    present = np.unique(np.concatenate(labels))
    if len(present) < 5:
        return
    labels = [np.searchsorted(present, own) for own in labels]
    counted = Counted.of(samples, labels, len(present))
    by_sample = (pd.DataFrame(one).groupby(own) for one, own in zip(samples, labels, strict=True))
    medians = np.array([one.median().reindex(range(len(present))) for one in by_sample])
    for design, (n, *_) in DESIGNS.items():
        for _ in range(COHORTS if len(samples) >= min(n, 30) else 0):
            rows = rng.permutation(len(samples))[:n]
            rows = rows[np.argsort(study.classes.batches[rows], kind="stable")]
            order = np.arange(len(rows))
            block = order // 2 if "pairs" in design else study.classes.batches[rows]
            side = order % 5 // 4 if design == "6 against 24" else order % 2
            cohort = Cohort(design, side, block, counted.of_rows(rows), medians[rows])
            yield from (cohort, cohort.with_shifts(rng))


def _peers(cohorts: list[Cohort]) -> Iterator[np.ndarray]:
    """Each cohort's adjusted p-values from each peer."""
    given, found = WORK / "peers_in.f64", WORK / "peers_out.f64"
    with given.open("wb") as file:
        for matrix in (matrix for cohort in cohorts for matrix in cohort.for_peers()):
            file.write(np.r_[matrix.shape, matrix.ravel()].astype(float).tobytes())
    subprocess.run(["Rscript", Path(__file__).with_name("peers.R"), given, found], check=True)
    with found.open("rb") as file:
        for cohort in cohorts:
            sizes = {"abundance": cohort.counted.counts.shape[1], "state": cohort.medians[0].size}
            for size in (sizes[kind] for kind, names in PEERS.items() for _ in names):
                p_values = np.fromfile(file, count=size)
                is_tested = np.isfinite(p_values)
                p_values[is_tested] = false_discovery_control(p_values[is_tested])
                yield p_values


def beside_peers() -> None:
    """False findings and power at an adjusted p of 0.05, then power at 5% false findings."""
    rng, rows, covered = np.random.default_rng(0), [], []
    for name in STUDIES:
        study = RealStudy.read(start(name, WORK / f"power_{name}"), 20_000)
        cohorts = [one for method in ("levelset", "kmeans") for one in _cohorts(study, method, rng)]
        theirs = _peers(cohorts)
        for cohort in cohorts:
            ours = cohort.ours()
            for kind, peers in PEERS.items():
                found = {"levelgate": ours[kind].p_adjusted.to_numpy()}
                for method, p in (found | {peer: next(theirs) for peer in peers}).items():
                    p = np.nan_to_num(p, nan=1)
                    own = p[cohort.planted[kind]] if cohort.planted else [p.min()]
                    rows += [
                        (kind, cohort.design, method, bool(cohort.planted), one) for one in own
                    ]
            if cohort.planted:
                tests = ours["abundance"].iloc[cohort.planted["abundance"]]
                is_inside = (tests.fold_low <= cohort.folds) & (cohort.folds <= tests.fold_high)
                covered += list(is_inside[tests.p_value.notna()])
    table = pd.DataFrame(rows, columns=["kind", "design", "method", "is_planted", "p"])
    for key, own in table.groupby(["kind", "design", "method"], sort=False):
        null, planted = own.p[~own.is_planted], own.p[own.is_planted]
        shares = (
            (null <= 0.05).mean(),
            (planted <= 0.05).mean(),
            (planted < null.quantile(0.05)).mean(),
        )
        print("|", " | ".join([*key, *map("{:.1%}".format, shares)]), f"| {len(null)} cohorts |")
    print(f"95% intervals that hold the planted fold change: {np.mean(covered):.1%}")


BENCHMARKS = [beside_peers]
