"""The findings of all searches as one short list, with p-values that allow for all of them."""

from collections import defaultdict
from collections.abc import Sequence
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
_TEST = ["p_adjusted", "least_p", "test"]
_EFFECTS = ["effect_size", "held_out_effect_size", "chosen_again"]


@dataclass
class Listed:
    search: Search
    finding: Finding
    p_value: float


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
        pairs = [(search, finding) for search in own for finding in search.findings]
        pairs.sort(key=lambda pair: -pair[1].merit)
        for place, (search, finding) in enumerate(pairs[: most_findings(len(each))]):
            p_value = max(_p_value(finding.evidence, by_chance), of_stronger, search.least_p)
            if p_value <= LEVEL or place < _FEWEST:
                found.append(Listed(search, finding, p_value))
    return sorted(found, key=lambda one: (one.p_value, -one.finding.merit))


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
        words = "; ".join(finding.markers), finding.population
        outline = ", ".join(map(str, finding.of_population))
        naming = number, search.tube, search.contrast, finding.name, *words, outline
        kind = "permutation" if search.is_exact else "permutation of residuals, approximate"
        test = one.p_value, max(search.least_p, 1 / len(search.by_chance)), kind
        rows.append(dict(zip([*_NAMING, *_TEST], [*naming, *test], strict=True)) | finding.effects)
    effects = found[0].finding.effects if found else _EFFECTS
    return pd.DataFrame(rows, columns=[*_NAMING, *effects, *_TEST])
