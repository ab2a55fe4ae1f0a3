"""The findings of all searches as one short list, with p-values that allow for all of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign
from levelgate.cohort.shuffling import LEVEL
from levelgate.findings.found import Finding, Search, most_findings

_FEWEST = 3  # Of a contrast's candidates are listed, significant or not.
_ROUNDING = 0.01  # Evidence this near to a permutation's ties with it.
_NAMING = ["finding", "tube", "contrast", "name", "markers", "population", "population_gate"]
_OF_A_FILE = ["finding", "tube", "name", "file", "subject", "count", "of_events", "share"]
_TEST = ["held_out_effect_size", "chosen_again", "p_adjusted", "least_p", "test"]


@dataclass
class Listed:
    search: Search
    finding: Finding
    p_value: float
    held_out_effect_size: float
    chosen_again: float


def listed(searches: Sequence[Search]) -> list[Listed]:
    """The best first.

    A p-value is the share of permutations in which some gate of some tube does as well. Contrasts
    are stepped down (Westfall and Young, 1993): each allows for itself and for the weaker ones.
    """
    by_contrast = defaultdict(list)
    for search in searches:
        by_contrast[search.contrast].append(search)
    each = [(np.max([one.by_chance for one in own], axis=0), own) for own in by_contrast.values()]
    each.sort(key=lambda pair: -pair[0][0])
    found, of_stronger = [], 0.0
    for at, (own_chance, own) in enumerate(each):
        by_chance = np.max([weaker for weaker, _ in each[at:]], axis=0)
        of_stronger = max(of_stronger, _p_value(own_chance[0], by_chance))
        for place, (search, finding, checks) in enumerate(_merged(own, most_findings(len(each)))):
            p_value = max(_p_value(finding.evidence, by_chance), of_stronger, search.least_p)
            if p_value <= LEVEL or place < _FEWEST:
                found.append(Listed(search, finding, p_value, *checks))
    return sorted(found, key=lambda one: (one.p_value, -one.finding.merit))


def _merged(
    tubes: Sequence[Search], most: int
) -> Iterator[tuple[Search, Finding, tuple[float, float]]]:
    """One contrast's best findings, each with its held-out effect and how often it is chosen again.

    In each split, the choosing subjects choose the tube as well as the gate.
    """
    waiting = [(search, list(search.findings)) for search in tubes]
    for _ in range(most):
        if not (waiting := [pair for pair in waiting if pair[1]]):
            return
        rivals = [findings[0] for _, findings in waiting]
        first = int(np.argmax([one.merit for one in rivals]))
        chosen = np.argmax([one.trials.merits for one in rivals], axis=0)
        effects = pd.Series([rivals[at].trials.effects[split] for split, at in enumerate(chosen)])
        search, findings = waiting[first]
        finding = findings.pop(0)
        effect = effects.mean() if finding.does_rise else -effects.mean()
        yield search, finding, (effect, float(np.mean(finding.trials.is_same & (chosen == first))))


def _p_value(evidence: float, by_chance: np.ndarray) -> float:
    return float(1 + np.sum(by_chance[1:] >= evidence - _ROUNDING)) / len(by_chance)


def shares_table(found: Sequence[Listed], design: StudyDesign) -> pd.DataFrame:
    """A row for each finding and each file of its tube."""
    tables = [pd.DataFrame(columns=_OF_A_FILE)] if not found else []
    for number, one in enumerate(found, 1):
        files, finding = pd.Series(one.search.files), one.finding
        about = number, one.search.tube, finding.name, files, files.map(design.subjects)
        values = *about, finding.counts, finding.wholes, finding.shares
        tables.append(pd.DataFrame(dict(zip(_OF_A_FILE, values, strict=True))))
    return pd.concat(tables, ignore_index=True)


def findings_table(found: Sequence[Listed]) -> pd.DataFrame:
    rows = []
    for number, one in enumerate(found, 1):
        search, finding = one.search, one.finding
        words = "; ".join(finding.markers), finding.population, finding.population_gate
        naming = number, search.tube, search.contrast, finding.name, *words
        kind = "permutation" if search.is_exact else "permutation of residuals, approximate"
        least_p = max(search.least_p, 1 / len(search.by_chance))
        test = one.held_out_effect_size, one.chosen_again, one.p_value, least_p, kind
        rows.append(dict(zip([*_NAMING, *_TEST], [*naming, *test], strict=True)) | finding.effects)
    effects = list(found[0].finding.effects) if found else ["subjects", "effect_size"]
    table = pd.DataFrame(rows, columns=[*_NAMING, *effects, *_TEST])
    return table.astype({name: int for name in effects if name.endswith("subjects")})
