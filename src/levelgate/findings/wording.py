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
    described = f"{_described(best, design, n_tubes)} ({evidence})."
    if n == 1:
        return Said(best.p_adjusted, "one gate differs.", f"It is {described}")
    contrasts = findings.contrast[findings.p_adjusted <= LEVEL].nunique()
    said = (
        f"{n} distinct gates differ."
        if contrasts == 1
        else f"{n} gates differ, over {contrasts} contrasts."
    )
    return Said(best.p_adjusted, said, f"The clearest is {described}")


def _described(finding: pd.Series, design: StudyDesign, n_tubes: int) -> str:
    tube = f" in tube {finding.tube}" if n_tubes > 1 else ""
    effect = "commoner" if finding.effect_size > 0 else "rarer"
    if design.kind == "groups":
        shares = finding.positive_mean_share, finding.negative_mean_share
        effect = " against ".join(f"{100 * share:.3g}%" for share in shares)
    drawn = (
        f" (the population is drawn as {outline})"
        if (outline := finding.get("population_gate"))
        else ""
    )
    place = (
        f"with rising {design.outcome.name}" if design.kind == "number" else where(finding, design)
    )
    return f"'{finding['name']}'{tube}{drawn}: {effect} {place}"
