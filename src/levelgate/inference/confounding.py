"""What weakens a design's contrasts, whatever the cells do."""

from dataclasses import replace

import numpy as np
import pandas as pd

from levelgate.cohort.design import Column, StudyDesign
from levelgate.errors import InputError, listing
from levelgate.inference.contrasts import Contrast, contrasts
from levelgate.inference.fit import Fit
from levelgate.inference.regression import NO_PART

_ENTANGLED = 0.2  # An outcome with less than this part of its own gets a warning.


def design_warnings(design: StudyDesign) -> list[str]:
    warnings = []
    for contrast in contrasts(design, pd.Series(list(design.subjects))):
        if contrast.left_out:
            how = "are not paired" if contrast.is_paired else "are on both sides"
            warnings.append(
                f"{contrast.name} leaves out the subjects who, unlike most, {how}: "
                f"{listing(contrast.left_out, 12)}."
            )
        if not contrast.varies:
            lacking = (
                one for one in design.covariates if design.outcome.values.keys() - one.values
            )
            warnings.append(
                f"{contrast.name} is not tested: a whole side of it lacks a value of "
                f"{' or '.join(one.name for one in lacking)}. Fill that in, or change `adjust`."
            )
        elif (part := _own_part(contrast)) < NO_PART:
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


def refuse_alignment(design: StudyDesign, batches: dict[str, str]) -> None:
    """Without controls, an alignment would remove an outcome that goes with the batch."""
    by_batch = replace(design, covariates=[Column("batch", batches, is_numeric=False)])
    for contrast in contrasts(by_batch, pd.Series(list(batches))):
        if contrast.varies and (part := _own_part(contrast)) < _ENTANGLED:
            raise InputError(
                f"The batches cannot be aligned: they explain {1 - part:.0%} of {contrast.name}, "
                "so that would be removed with them. Mark control samples that were run in "
                "every batch, in a column `control`, or remove the setting `normalisation`."
            )


def _own_part(contrast: Contrast) -> float:
    """The share of the outcome's variance that no covariate explains."""
    blank = np.ones((len(contrast.rows), 1))
    return float(Fit.of(contrast, blank, blank, blank[:, 0], contrast.tested).own_part[0])


def _culprits(contrast: Contrast) -> str:
    """The covariates that explain nearly as much by themselves, or else all together."""
    names, enough = list(contrast.covariates), 2 * _own_part(contrast) + NO_PART

    def is_enough(name: str) -> bool:
        return _own_part(replace(contrast, covariates=contrast.covariates[[name]])) < enough

    return " and ".join(list(filter(is_enough, names)) or names)
