"""What the tests found, or why they could find nothing, in the headline's sentences."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign
from levelgate.errors import listing
from levelgate.inference.contrasts import LENDER, Contrast, contrasts
from levelgate.inference.engine import CONFOUNDED, own_part
from levelgate.inference.multiplicity import ALL_GROUPS

LEVEL = 0.05
_SMALL = 10  # Subjects in a contrast.
_ENTANGLED = 0.2  # An outcome with less than this part of its own gets a warning.


@dataclass
class Said:
    p_value: float  # For "none of these differs". NaN if nothing could be tested.
    finding: str


def of_abundance(tests: pd.DataFrame) -> Said:
    if (tests.groupby("tube").population.nunique() == 1).all():
        return Said(np.nan, "there is only one population, so no share can differ.")
    if why := _why_untested(tests):
        return Said(np.nan, why)
    each, found = _counted(tests, ["tube", "population"])
    if not len(found):
        said = f"none of {each} populations is shown to differ."
        if np.isfinite(reach := np.sqrt(tests.fold_high / tests.fold_low).median()):
            said += f" A typical fold change is known to within {reach:.2g}-fold."
        return Said(tests.p_adjusted.min(), said + _small(tests))
    best = _clearest(tests)
    effect = f"{best.fold_change:.3g}-fold ({best.fold_low:.3g} to {best.fold_high:.3g})"
    if pd.notna(best.get("hazard_ratio")):
        interval = f"{best.hazard_low:.3g} to {best.hazard_high:.3g}"
        effect = f"hazard ratio {best.hazard_ratio:.3g} for each doubling ({interval})"
    said = f"{len(found)} of {each} populations {'differs' if len(found) == 1 else 'differ'}."
    clearest = f"The clearest is {_named(best, tests)}: {effect}, {_where(best)}."
    return Said(tests.p_adjusted.min(), f"{said} {clearest}")


def of_state(tests: pd.DataFrame) -> Said:
    if why := _why_untested(tests):
        return Said(np.nan, why)
    each, found = _counted(tests, ["tube", "population", "marker"])
    levels = f"{each} marker levels within populations"
    if not len(found):
        return Said(tests.p_adjusted.min(), f"none of {levels} is shown to differ.{_small(tests)}")
    best = _clearest(tests)
    way = "higher" if best.difference > 0 else "lower"
    clearest = f"The clearest is {best.marker} in {_named(best, tests)}: {way}, {_where(best)}."
    if best.defines_population:
        clearest += " That marker also bounds the population."
    said = f"{len(found)} of {levels} {'differs' if len(found) == 1 else 'differ'}."
    return Said(tests.p_adjusted.min(), f"{said} {clearest}")


def _why_untested(tests: pd.DataFrame) -> str:
    if tests.p_value.notna().any():
        return ""
    if (tests.test == CONFOUNDED).any():
        return "nothing can be tested, since the outcome cannot be told from the covariates."
    return "there are too few subjects to reach significance, whatever the cells do."


def _counted(tests: pd.DataFrame, feature: list[str]) -> tuple[int, pd.Series]:
    """How many features were tested, and those that differ under any contrast."""
    least = tests.groupby(feature).p_adjusted.min().dropna()
    return len(least), least[least <= LEVEL]


def _small(tests: pd.DataFrame) -> str:
    if tests.subjects.max() >= _SMALL:
        return ""
    return " So few subjects can show only a large change, so this is no evidence of none."


def _clearest(tests: pd.DataFrame) -> pd.Series:
    return tests[tests.contrast != ALL_GROUPS].iloc[0]


def _named(test: pd.Series, tests: pd.DataFrame) -> str:
    tube = f" of tube {test.tube}" if tests.tube.nunique() > 1 else ""
    return f"'{test['name']}'{tube}"


def _where(test: pd.Series) -> str:
    word = "in" if pd.notna(test.get("positive_subjects")) else "with"
    return f"{word} {test.contrast} (adjusted p = {test.p_adjusted:.2g})"


def design_warnings(design: StudyDesign) -> list[str]:
    """Of contrasts that the covariates or the pairing weaken, whatever the cells do."""
    warnings = []
    for contrast in contrasts(design, pd.Series(list(design.subjects))):
        if contrast.left_out:
            how = "are not paired" if contrast.is_paired else "are on both sides"
            warnings.append(
                f"{contrast.name} leaves out the subjects who, unlike most, {how}: "
                f"{listing(contrast.left_out, 12)}."
            )
        if not contrast.varies:
            warnings.append(f"{contrast.name} is not tested: it has no samples to compare.")
        elif (part := own_part(contrast)) < 1e-9:
            warnings.append(
                f"{contrast.name} is not tested: it is confounded with {_culprits(contrast)}, and "
                "cannot be told from that."
            )
        elif part < _ENTANGLED:
            warnings.append(
                f"{contrast.name} is {1 - part:.0%} explained by {_culprits(contrast)}, so its "
                "tests have little power."
            )
    return warnings


def _culprits(contrast: Contrast) -> str:
    """The covariates that explain nearly as much by themselves, or else all together."""
    names = [name for name in contrast.covariates if name != LENDER]
    lent = [name for name in contrast.covariates if name == LENDER]
    enough = 2 * own_part(contrast) + 1e-9

    def is_enough(name: str) -> bool:
        return own_part(replace(contrast, covariates=contrast.covariates[[name, *lent]])) < enough

    return " and ".join(list(filter(is_enough, names)) or names)
