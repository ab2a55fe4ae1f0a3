"""What the search found, in the headline's sentences."""

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign
from levelgate.cohort.shuffling import LEVEL
from levelgate.inference.wording import Said, where


def of_findings(findings: pd.DataFrame, design: StudyDesign, n_tubes: int) -> Said:
    if findings.empty:
        return Said(np.nan, "none could be compared under this design.")
    best, least_p = findings.iloc[0], findings.least_p.min()
    if least_p > LEVEL:
        least = f"the least possible p is {least_p:.2g}"
        said = f"with so few subjects, none can reach significance ({least})."
        return Said(np.nan, said, f"The best candidate is {_described(best, design, n_tubes)}.")
    if not (n := (findings.p_adjusted <= LEVEL).sum()):
        return Said(best.p_adjusted, "none is shown to differ.")
    approximate = "" if best.test == "permutation" else ", approximate"
    evidence = f"adjusted p = {best.p_adjusted:.2g}{approximate}"
    return Said(
        best.p_adjusted,
        "1 distinct gate differs." if n == 1 else f"{n} distinct gates differ.",
        f"The clearest is {_described(best, design, n_tubes)} ({evidence}).",
    )


def _described(finding: pd.Series, design: StudyDesign, n_tubes: int) -> str:
    tube = f" in tube {finding.tube}" if n_tubes > 1 else ""
    effect = "commoner" if finding.effect_size > 0 else "rarer"
    if design.kind == "groups":
        shares = finding.positive_mean_share, finding.negative_mean_share
        effect = " against ".join(f"{100 * share:.3g}%" for share in shares)
    return f"'{finding['name']}'{tube}: {effect} {where(finding, design)}"
