"""What is left of a finding when other subjects choose the gate, and these only measure it."""

import numpy as np

from levelgate.findings.found import Trials
from levelgate.findings.permutation import Outcomes
from levelgate.findings.shortlist import Shortlist
from levelgate.findings.statistic import Statistic, subject_values
from levelgate.findings.variants import Variants
from levelgate.inference.effects import subject_effects


def trials(
    found: list[int],
    rises: np.ndarray,
    splits: tuple[np.ndarray, np.ndarray],
    statistic: Statistic,
    variants: Variants,
    outcomes: Outcomes,
) -> list[Trials]:
    """For each finding, the best gate of each split that is no variant of an earlier finding.

    That gate counts whether or not it is the same finding, since keeping only those that agree
    would bring the selection back in. `splits` is from `Outcomes.in_part`.
    """
    choosing, rows = splits
    merits, effects = np.empty((2, len(found), len(rows)))
    is_same = np.empty(merits.shape, bool)
    for split, (evidence, own_rises) in enumerate(zip(*statistic.evidence(*splits), strict=True)):
        shortlist, chosen = Shortlist(evidence, own_rises, variants), []
        for place, row in enumerate(found):
            best, merits[place, split] = shortlist.best()
            is_same[place, split] = shortlist.take(row, rises[row])[best]
            chosen.append(best)
        counts, parent = variants.counted.counts, variants.candidates.parent
        values = subject_values(counts, parent, np.array(chosen), outcomes)[0]
        signs = np.where(own_rises[chosen], 1, -1)
        effects[:, split] = signs * subject_effects(outcomes.contrast, values, ~choosing[split])
    return list(map(Trials, merits, effects, is_same & (merits > -np.inf), strict=True))
