"""What is left of a finding when other subjects choose the gate, and these only measure it."""

import numpy as np
import pandas as pd

from levelgate.findings.permutation import Outcomes
from levelgate.findings.shortlist import Shortlist
from levelgate.findings.statistic import Statistic, subject_values
from levelgate.findings.variants import Variants
from levelgate.inference.effects import subject_effects


def held_out(
    found: list[int],
    rises: np.ndarray,
    statistic: Statistic,
    variants: Variants,
    outcomes: Outcomes,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """For each finding: the held-out effect size, and the share of the splits that choose it again.

    Two thirds of the subjects choose their best gate that is no variant of an earlier finding.
    It counts whether or not it is the same finding, since keeping only those that agree would bring
    the selection back in.
    """
    choosing, rows = outcomes.in_part(rng)
    effects, is_again = [], []
    for own, evidence, own_rises in zip(choosing, *statistic.evidence(choosing, rows), strict=True):
        shortlist, chosen, again = Shortlist(evidence, own_rises, variants), [], []
        for row in found:
            chosen.append(best := shortlist.best() or 0)  # With none, all events, which never vary.
            again.append(shortlist.take(row, rises[row])[best] and best > 0)
        counts, parent = variants.counted.counts, variants.candidates.parent
        values = subject_values(counts, parent, np.array(chosen), outcomes)[0]
        signs = np.where(own_rises[chosen] == rises[found], 1, -1)
        effects.append(signs * subject_effects(outcomes.contrast, values, ~own))
        is_again.append(again)
    return pd.DataFrame(effects).mean().to_numpy(), np.mean(is_again, axis=0)
