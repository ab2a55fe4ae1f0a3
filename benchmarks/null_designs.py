"""The tests of abundance and state on real samples, under designs whose outcome is random.

Each run draws subjects and an outcome. In every other run, the subjects at one end of the outcome
keep a tenth of their events. A run finds something if any adjusted p-value is at most 0.05.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from benchmarks.common import WORK
from benchmarks.real_studies import STUDIES, start
from benchmarks.real_tubes import Counted, RealStudy
from levelgate.cohort.design import Column, Comparison, StudyDesign

RUNS = int(os.environ.get("LEVELGATE_NULL_RUNS", 30))  # For each study, method and design.
Generator = np.random.Generator


def design_of(
    outcome: np.ndarray,
    subjects: np.ndarray | None = None,
    seen: np.ndarray | None = None,
    **covariates: np.ndarray,
) -> StudyDesign:
    """For files called 0, 1, and so on. A float is a number, and anything else a category."""
    files = [str(at) for at in range(len(outcome))]

    def column(name: str, values: np.ndarray) -> Column:
        is_numeric = np.asarray(values).dtype == float
        cells = np.asarray(values, float if is_numeric else str).tolist()
        return Column(name, dict(zip(files, cells, strict=True)), is_numeric)

    explained = column("outcome", outcome)
    groups = [] if explained.is_numeric else sorted(set(explained.values.values()))
    return StudyDesign(
        dict(zip(files, map(str, files if subjects is None else subjects), strict=True)),
        explained,
        None if seen is None else column("event", np.asarray(seen, float)),
        groups,
        [Comparison(later, [earlier]) for earlier, later in combinations(groups, 2)],
        [column(name, values) for name, values in covariates.items()],
    )


@dataclass
class Drawn:
    """A null cohort: the study's visits that it takes, and their outcome."""

    rows: np.ndarray
    outcome: np.ndarray
    subjects: np.ndarray | None = None
    seen: np.ndarray | None = None
    covariate: np.ndarray | None = None


class Draws:
    """Each public method draws one design."""

    def __init__(self, study: RealStudy, counted: Counted, rng: Generator) -> None:
        self.classes, self.counted, self.rng = study.classes, counted, rng
        self.n = len(counted.counts)
        self.everyone = np.arange(self.n)

    def _some(self, groups: list[int]) -> Drawn:
        return Drawn(self.rng.permutation(self.n)[: len(groups)], np.array(groups[: self.n]))

    def its_own_design(self) -> Drawn:
        (labels,) = self.classes.shuffles().drawn(1, self.rng)
        subjects = np.array([visit.subject for visit in self.classes.visits])
        return Drawn(self.everyone, labels, subjects, covariate=self.classes.batches)

    def two_against_two(self) -> Drawn:
        return self._some([0, 1] * 2)

    def three_against_three(self) -> Drawn:
        return self._some([0, 1] * 3)

    def four_against_four(self) -> Drawn:
        return self._some([0, 1] * 4)

    def three_against_the_rest(self) -> Drawn:
        return self._some([1] * 3 + [0] * self.n)

    def three_groups_of_three(self) -> Drawn:
        return self._some([0, 1, 2] * 3)

    def three_pairs(self) -> Drawn:
        return replace(self._some([0, 1] * 3), subjects=np.arange(6) // 2)

    def three_conditions_in_each_subject(self) -> Drawn:
        return replace(self._some([0, 1, 2] * self.n), subjects=self.everyone // 3)

    def repeated_visits(self) -> Drawn:
        """One group's samples come three times over, which is the worst that visits can do."""
        drawn = self._some([0, 1] * 5)
        again = np.repeat(np.arange(10), 1 + 2 * drawn.outcome)
        return Drawn(drawn.rows[again], drawn.outcome[again], again)

    def skewed_number(self) -> Drawn:
        return Drawn(self.everyone, self.rng.lognormal(size=self.n))

    def censored_time(self) -> Drawn:
        return self._censored(np.zeros(self.n))

    def _censored(self, risk: np.ndarray) -> Drawn:
        event, last_visit = self.rng.exponential(np.exp(-risk)), self.rng.exponential(size=self.n)
        return Drawn(self.everyone, np.minimum(event, last_visit), seen=event < last_visit)

    def _driver(self) -> np.ndarray:
        """A covariate that the cells follow, and not in a line: their first principal component."""
        roots = np.sqrt(self.counted.counts / self.counted.counts.sum(axis=1, keepdims=True))
        levels = pd.DataFrame(self.counted.means.reshape(self.n, -1))
        levels = ((levels - levels.mean()) / levels.std()).fillna(0).to_numpy()
        parts = [one / (np.linalg.norm(one) or 1) for one in (roots - roots.mean(axis=0), levels)]
        ranks = rankdata(np.linalg.svd(np.hstack(parts), full_matrices=False)[0][:, 0])
        return (ranks - ranks.mean()) / ranks.std()

    def groups_driven_by_a_category(self) -> Drawn:
        """The category is the study's real condition and batch."""
        kinds = np.char.add(self.classes.labels.astype(str), self.classes.batches)
        odds = np.where(self.classes.labels % 2, 0.75, 0.25)
        return Drawn(self.everyone, (self.rng.random(self.n) < odds).astype(int), covariate=kinds)

    def groups_driven_by_a_number(self) -> Drawn:
        outcome = (driver := self._driver()) + self.rng.normal(size=self.n) > 0
        return Drawn(self.everyone, outcome.astype(int), covariate=driver)

    def number_driven_by_a_number(self) -> Drawn:
        outcome = (driver := self._driver()) + self.rng.normal(size=self.n)
        return Drawn(self.everyone, outcome, covariate=driver)

    def time_driven_by_a_number(self) -> Drawn:
        return replace(self._censored(driver := self._driver()), covariate=driver)


DESIGNS: dict[str, Callable[[Draws], Drawn]] = {
    name.replace("_", " "): draw for name, draw in vars(Draws).items() if name[0] != "_"
}


def null_runs(study: RealStudy, method: str, runs: int, seed: int) -> pd.DataFrame:
    """A row for each run, with each kind of test's least adjusted p-value."""
    rng, fitted, rows = np.random.default_rng(seed), study.clustered(method), []

    def count(kept: float) -> Counted:
        samples = study.by_visit(kept, rng)
        return Counted.of(samples, list(map(fitted.labels, samples)), fitted.method.n_clusters)

    whole, tree = count(1), study.tree(fitted)
    draws = Draws(study, whole, rng)
    for run in range(runs):
        thin = count(0.1) if run % 2 else whole
        for name, draw in DESIGNS.items():
            drawn = draw(draws)
            counted = whole.of_rows(drawn.rows)
            is_high = drawn.outcome > np.mean(drawn.outcome)
            counted.counts[is_high] = thin.counts[drawn.rows[is_high]]
            counted.means[is_high] = thin.means[drawn.rows[is_high]]
            covariates = {} if drawn.covariate is None else {"covariate": drawn.covariate}
            design = design_of(drawn.outcome, drawn.subjects, drawn.seen, **covariates)
            if not design.why_no_tests:
                row = {"design": name, "is_thinned": bool(run % 2)}
                row["abundance"] = counted.differences(design, run).p_adjusted.min()
                row["parents"] = counted.parent_differences(tree, design, run)
                rows.append(row | {"state": counted.states(design, run).p_adjusted.min()})
    return pd.DataFrame(rows)


def false_findings() -> None:
    """Of the runs in which anything could be tested, the percentage that find something."""
    tables = {}
    for seed, name in enumerate(STUDIES):
        study = RealStudy.read(start(name, WORK / f"null_{name}"), 20_000)
        for method in "levelset", "kmeans":
            tables[name, method] = null_runs(study, method, RUNS, seed)
    table = pd.concat(tables, names=["study", "method", "run"]).reset_index()
    table.to_csv(WORK / "null_designs.csv")
    kinds = ["abundance", "parents", "state"]
    table[kinds] = 100 * (table[kinds] <= 0.05).where(table[kinds].notna()).astype(float)
    for keys in ["design"], ["design", "is_thinned"], ["study"], ["is_thinned"]:
        print(table.groupby(keys, sort=False)[kinds].agg(["mean", "count"]).round(1).to_string())


BENCHMARKS = [false_findings]
