"""Searching one tube for the gates that differ, under each contrast of the design."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign
from levelgate.findings.candidates import Candidates, Drawn, pooled
from levelgate.findings.describing import Describer, Markers, side_names
from levelgate.findings.found import Finding, Search, most_findings
from levelgate.findings.held_out import trials
from levelgate.findings.permutation import Outcomes
from levelgate.findings.shortlist import Shortlist
from levelgate.findings.statistic import Statistic, subject_values
from levelgate.findings.units import Counted, Samples
from levelgate.findings.variants import Variants
from levelgate.gates.grid import counts_in_each
from levelgate.inference.contrasts import Contrast, contrasts
from levelgate.inference.effects import plain_effects, subject_effects

# From events to whether each of them belongs to each population, by name.
Populations = Callable[[np.ndarray], Mapping[str, np.ndarray]]


class TubeSearch:
    def __init__(
        self,
        tube: str,
        samples: Samples,
        markers: Markers,
        populations: Populations,
        seed: int,
        drawn: Drawn | None = None,
    ) -> None:
        self.tube, self.samples, self.markers, self.seed = tube, samples, markers, seed
        drawn, events = drawn or Drawn.of(samples, markers.transforms, seed), pooled(samples, seed)
        self.grid, codes = drawn.grid, drawn.grid.codes(events)
        self.candidates = Candidates.of(drawn, codes, populations(events), len(samples.files))

    def under(self, design: StudyDesign) -> list[Search]:
        """A contrast whose outcome does not vary beyond the covariates has no search."""
        files = pd.Series(self.samples.files)
        number_of = {name: at for at, name in enumerate(dict.fromkeys(design.subjects.values()))}
        subjects = files.map(design.subjects).map(number_of).to_numpy()
        each, searches = contrasts(design, files), []
        for number, contrast in enumerate(each):
            # Tubes with the same subjects get the same permutations, so that their searches join.
            order, in_order = np.unique(subjects[contrast.rows], return_inverse=True)
            outcomes = Outcomes(replace(contrast, subject=in_order))
            if contrast.varies and outcomes.observed.any():
                rng = np.random.default_rng([self.seed, number, *order])
                sides = side_names(contrast, design.kind, design.outcome.name)
                searches.append(self._search(outcomes, sides, most_findings(len(each)), rng))
        return searches

    def _search(
        self, outcomes: Outcomes, sides: list[str], most: int, rng: np.random.Generator
    ) -> Search:
        contrast, candidates, permuted = outcomes.contrast, self.candidates, outcomes.permuted(rng)
        splits = outcomes.in_part(rng)  # Drawn before anything that depends on the tube.
        counted = Counted.of(self.samples, contrast, self.grid, candidates.gates, rng)
        statistic = Statistic.of(counted.counts, candidates, outcomes, permuted)
        everyone = np.ones(contrast.n_subjects, bool)
        (evidence,), (rises,) = statistic.evidence(everyone[None], permuted[:1])
        variants = Variants(candidates, counted)
        merits = Shortlist(evidence, rises, variants).first(most, permuted[0] @ outcomes.of_units)
        rows = list(merits)
        about = self.tube, list(self.samples.files), contrast.name, sides, outcomes.is_exact
        search = Search(*about, outcomes.least_p, statistic.by_chance, [])
        if not rows:
            return search

        counts, wholes = self._in_each_file(rows)
        effects = _mean_shares(contrast, counts, wholes)
        values = subject_values(counted.counts, candidates.parent, np.array(rows), outcomes)[0]
        effects["effect_size"] = subject_effects(contrast, values, everyone)
        tried = trials(rows, rises, splits, statistic, variants, outcomes)
        describer = Describer(self.markers, self.grid, counted)
        for at, row in enumerate(rows):
            parent, own_cuts = candidates.parent[row], candidates.own_cuts(row)
            finding = Finding(
                population=candidates.populations.get(parent, ""),
                of_population=describer.limits(candidates.gates[parent]),
                own=describer.limits(own_cuts),
                evidence=float(evidence[row]),
                merit=merits[row],
                does_rise=bool(rises[row]),
                effects=effects.iloc[at].to_dict(),
                trials=tried[at],
                counts=counts[:, at],
                wholes=wholes[:, at],
                steps=describer.steps(candidates.gates[row], own_cuts, rng),
            )
            search.findings.append(finding)
        return search

    def _in_each_file(self, rows: list[int]) -> list[np.ndarray]:
        """(files, gates): all the events in these gates, and in their parents."""
        gates = self.candidates.gates[[*rows, *self.candidates.parent[rows]]]
        files = map(self.samples.events, self.samples.files)
        return np.hsplit(np.array(list(counts_in_each(files, self.grid, gates))), 2)


def _mean_shares(contrast: Contrast, counts: np.ndarray, wholes: np.ndarray) -> pd.DataFrame:
    shares = counts / np.where(wholes > 0, wholes, np.nan)
    table = plain_effects(contrast, shares[contrast.rows], "share")
    return table.drop(columns="effect_size")
