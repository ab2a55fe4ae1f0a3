"""What the tests found, or why they could find nothing, in the headline's sentences."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from levelgate.cohort.design import StudyDesign
from levelgate.cohort.shuffling import LEVEL
from levelgate.errors import listing
from levelgate.inference.caveats import UNSTABLE
from levelgate.inference.engine import CONFOUNDED
from levelgate.inference.multiplicity import ALL_GROUPS

_SMALL = 7  # Subjects in a contrast.


@dataclass
class Said:
    p_value: float  # For "none of these differs". NaN if nothing could be tested.
    finding: str
    clearest: str = ""


def of_abundance(tests: pd.DataFrame, design: StudyDesign) -> Said:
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
    said = f"{len(found)} of {each} populations {'differs' if len(found) == 1 else 'differ'}."
    if lone := found.mostly_one_subject.sum():
        said += f" In {lone} of them, most of the events are one subject's."
    best = _clearest(tests)
    return Said(
        tests.p_adjusted.min(), said, _sentence(_named(best, tests), _fold(best, design), best)
    )


def of_parents(tests: pd.DataFrame, design: StudyDesign) -> Said:
    if why := _why_untested(tests):
        return Said(np.nan, why)
    each, found = _counted(tests, ["tube", "population"])
    if not len(found):
        return Said(
            tests.p_adjusted.min(), f"none of {each} shares of a parent is shown to differ."
        )
    # Two siblings mirror each other, and the smaller shows the change better.
    first = _clearest(tests)
    alike = tests.merge(first[["tube", "parent", "contrast"]].to_frame().T)
    alike = alike[alike.p_value <= 2 * first.p_value]
    best = alike.loc[np.log(alike.fold_change).abs().fillna(0).idxmax()]
    said = (
        f"{len(found)} of {each} shares of a parent {'differs' if len(found) == 1 else 'differ'}."
    )
    feature = f"{_named(best, tests)} among '{best.parent}'"
    return Said(tests.p_adjusted.min(), said, _sentence(feature, _fold(best, design), best))


def _fold(test: pd.Series, design: StudyDesign) -> str:
    if pd.notna(test.get("hazard_ratio")):
        interval = f"{test.hazard_low:.3g} to {test.hazard_high:.3g}"
        return f"hazard ratio {test.hazard_ratio:.3g} ({interval}) for each doubling"
    interval = f"{test.fold_low:.3g} to {test.fold_high:.3g}"
    return f"{test.fold_change:.3g}-fold ({interval}) {where(test, design)}"


def of_state(tests: pd.DataFrame, design: StudyDesign) -> Said:
    if why := _why_untested(tests):
        return Said(np.nan, why)
    each, found = _counted(tests, ["tube", "population", "marker"])
    levels = f"{each} marker levels within populations"
    if not len(found):
        return Said(tests.p_adjusted.min(), f"none of {levels} is shown to differ.{_small(tests)}")
    best = _clearest(tests)
    effect = f"{'higher' if best.difference > 0 else 'lower'} {where(best, design)}"
    clearest = _sentence(f"{best.marker} in {_named(best, tests)}", effect, best)
    if best.defines_population:
        clearest += " That marker also bounds the population."
    said = f"{len(found)} of {levels} {'differs' if len(found) == 1 else 'differ'}."
    return Said(tests.p_adjusted.min(), said, clearest)


def _why_untested(tests: pd.DataFrame) -> str:
    if tests.p_value.notna().any():
        return ""
    if (tests.test == CONFOUNDED).any():
        return "nothing can be tested, since the outcome cannot be told from the covariates."
    return "the tests have too few subjects to reach significance, whatever the cells do."


def _counted(tests: pd.DataFrame, feature: list[str]) -> tuple[int, pd.DataFrame]:
    """How many features were tested, and a row for each that differs under any contrast."""
    tested = tests[tests.p_value.notna()].drop_duplicates(feature)
    return len(tested), tested[tested.p_adjusted <= LEVEL]


def _small(tests: pd.DataFrame) -> str:
    if tests.subjects.max() >= _SMALL:
        return ""
    return " So few subjects can show only a large change, so this is no evidence of none."


def _clearest(tests: pd.DataFrame) -> pd.Series:
    return tests[tests.contrast != ALL_GROUPS].iloc[0]


def _named(test: pd.Series, tests: pd.DataFrame) -> str:
    tube = f" of tube {test.tube}" if tests.tube.nunique() > 1 else ""
    return f"'{test['name']}'{tube}"


def where(test: pd.Series, design: StudyDesign) -> str:
    return {
        "groups": f"in {test.contrast}",
        "number": f"with rising {test.contrast}",
        "time": "in subjects with an earlier event",
    }[design.kind]


def _sentence(feature: str, effect: str, test: pd.Series) -> str:
    said = f"The clearest is {feature}: {effect} (adjusted p = {test.p_adjusted:.2g})."
    if test.get("cut_of_continuum"):
        said += " That population is a cut of a continuum."
    if test.get("made_by_batch"):
        said += " A batch made that population."
    if test.get("stability", 1) < UNSTABLE:
        said += f" That population is unstable ({test.stability:.2f})."
    return said


def table_warnings(tests: pd.DataFrame, types: pd.DataFrame) -> list[str]:
    """What could mislead in a table of abundance in which something was tested."""
    each = tests[tests.contrast != ALL_GROUPS]
    if each.p_value.isna().all():
        return []
    warnings = []
    for contrast, own in each.groupby("contrast"):
        counts = own[own.test != CONFOUNDED].groupby("tube").p_value.count()
        if len(untested := counts.index[counts == 0]):
            where = f" in tube {listing(untested)}" if tests.tube.nunique() > 1 else ""
            warnings.append(f"{contrast} cannot reach significance{where}, and is not tested.")
    changed = each[each.p_value <= LEVEL].merge(types[["tube", "population", "phenotype"]])
    for _, own in changed.groupby(["tube", "contrast"]):
        for one, other in combinations(own.sort_values("population").itertuples(), 2):
            are_opposed = (one.fold_change > 1) != (other.fold_change > 1)
            is_claimed = min(one.p_adjusted, other.p_adjusted) <= LEVEL
            if is_claimed and are_opposed and one.phenotype == other.phenotype != "":
                warnings.append(
                    f"'{one.name}' and '{other.name}' have the same markers and change in opposite "
                    "ways. They may be one population whose staining shifts: try `normalisation`."
                )
    return list(dict.fromkeys(warnings))
