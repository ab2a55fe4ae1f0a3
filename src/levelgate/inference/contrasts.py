"""What a design compares in one tube: for each contrast, its samples and how they are used."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from levelgate.cohort.design import Comparison, StudyDesign
from levelgate.cohort.shuffling import Shuffles
from levelgate.cohort.strata import by_unit, strata

FEWEST_PAIRS = 3


@dataclass
class Contrast:
    """Each array has an entry for each sample that takes part."""

    name: str
    rows: np.ndarray  # Where they are among the tube's samples.
    subject: np.ndarray  # From 0.
    x: np.ndarray  # The outcome, in the unit of the effect: 1 against 0 for two groups.
    covariates: pd.DataFrame
    is_paired: bool = False  # Then each subject gives its own change with x.
    comparison: Comparison | None = None
    left_out: tuple[str, ...] = ()  # Subjects who do not fit the pairing of the others.

    @property
    def n_subjects(self) -> int:
        return int(self.subject.max(initial=-1)) + 1

    @property
    def varies(self) -> bool:
        """Whether there is anything to compare."""
        return len(set(self.x)) > 1

    def mean_by_subject(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.subject, values) / np.bincount(self.subject)

    @cached_property
    def tested(self) -> np.ndarray:
        """What each subject's value is regressed on."""
        return np.ones(self.n_subjects) if self.is_paired else self.mean_by_subject(self.x)

    @property
    def usual_tested(self) -> float:
        """What is taken from `tested` to measure its variance. A change is measured from 0."""
        return 0 if self.is_paired else float(self.tested.mean())

    @cached_property
    def alike(self) -> np.ndarray:
        """Each subject's stratum, within which outcomes may change places."""
        return strata(by_unit(self.covariates, self.subject), self.tested[:, None])

    def shuffled(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Up to n different forms of `tested` that the design could as well have had."""
        if self.is_paired:
            return np.unique(rng.choice([-1.0, 1.0], (n, self.n_subjects)), axis=0)
        values, labels = np.unique(self.tested, return_inverse=True)
        shuffles = Shuffles(labels, range(self.n_subjects), self.alike.tolist())
        return values[np.unique(shuffles.drawn(n, rng), axis=0)]


def contrasts(design: StudyDesign, files: pd.Series) -> list[Contrast]:
    """Samples that lack the outcome or a covariate take no part."""
    if design.why_no_tests:
        return []
    files = files.reset_index(drop=True)
    covariates = pd.DataFrame({one.name: one.of(files) for one in design.covariates}, files.index)
    samples = pd.DataFrame(
        {"subject": files.map(design.subjects), "value": design.outcome.of(files)}
    )
    samples = samples[samples.value.notna() & covariates.notna().all(axis=1)]
    if design.kind == "groups":
        return [_of_groups(one, samples, covariates) for one in design.comparisons]
    if design.events:
        samples = samples.assign(event=design.events.of(files)[samples.index])
        return [_contrast(design.outcome.name, samples, _log_rank_scores(samples), covariates)]
    return [_of_number(design, samples, covariates)]


def _contrast(name: str, samples: pd.DataFrame, x: pd.Series, covariates: pd.DataFrame) -> Contrast:
    rows, subject = samples.index.to_numpy(), pd.factorize(samples.subject)[0]
    return Contrast(
        name, rows, subject, x.to_numpy(float), covariates.loc[rows].reset_index(drop=True)
    )


def _of_groups(comparison: Comparison, samples: pd.DataFrame, covariates: pd.DataFrame) -> Contrast:
    """Subjects seen on both sides are tested in pairs, if they are at least as many as the
    smaller group of the others. Otherwise the others are compared, and these are left out.
    """
    own = samples[samples.value.isin([comparison.positive, *comparison.negatives])]
    is_positive = own.value == comparison.positive
    has_both = is_positive.groupby(own.subject).transform("nunique") == 2
    pairs = own.subject[has_both].nunique()
    singles = min(own.subject[~has_both & side].nunique() for side in (is_positive, ~is_positive))
    is_paired = pairs >= max(singles, FEWEST_PAIRS) or (pairs > 0 and not singles)
    used = own[has_both == is_paired]
    contrast = _contrast(comparison.name, used, used.value == comparison.positive, covariates)
    contrast.is_paired, contrast.comparison = is_paired, comparison
    contrast.left_out = tuple(own.subject[has_both != is_paired].unique())
    return contrast


def _of_number(design: StudyDesign, samples: pd.DataFrame, covariates: pd.DataFrame) -> Contrast:
    """A number that varies mostly within subjects, as in a titration, is tested within them."""
    spread = pd.Series(design.outcome.values).std()
    step = 10 ** np.floor(np.log10(2 * spread))
    name = f"{design.outcome.name}, per {step:g}"
    between = samples.groupby("subject").value.transform("mean")
    is_paired = bool((samples.value - between).var() > between.var())
    varies = samples.groupby("subject").value.transform("nunique") > 1
    used = samples[varies] if is_paired else samples
    contrast = _contrast(name, used, used.value / step, covariates)
    contrast.is_paired = is_paired
    contrast.left_out = tuple(samples.subject.drop(used.index).unique())
    return contrast


def _log_rank_scores(samples: pd.DataFrame) -> pd.Series:
    """Each subject's events less those expected by its time: high for an early event.

    The slope of a value on these is about its lead in subjects at their event over those who are
    still at risk then, and its numerator is the score of Cox's model.
    """
    subjects = samples.drop_duplicates("subject")
    at_time = subjects.groupby("value").event.agg(["sum", "size"])
    at_risk = at_time["size"][::-1].cumsum()
    hazard = (at_time["sum"] / at_risk).sort_index().cumsum()
    return samples.event - samples.value.map(hazard)
