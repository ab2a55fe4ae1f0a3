"""The numbers of the simulated cohort. `fitted.yaml` has them as fitted to the real AML release.

A level is an intensity on the release's linear 20-bit scale, and a spread is the standard
deviation of a logarithm. `in_blood` multiplies a share for each standard deviation by which a
specimen is more like blood than marrow. In a patient it is also multiplied by `in_aml` to the
power of the share of blasts.
"""

from functools import cache
from importlib.resources import files

import yaml
from pydantic import BaseModel, PositiveFloat

Numbers = dict[str, PositiveFloat]


class Subset(BaseModel):
    share: PositiveFloat  # Of its lineage.
    levels: Numbers  # Beyond those of its lineage.


class Shape(BaseModel):
    glow: PositiveFloat  # Autofluorescence and unspecific staining.
    glow_spread: PositiveFloat
    spread: Numbers  # Between events, in FS, SS, CD45 and the other `markers`.


class Lineage(Shape):
    share: PositiveFloat
    share_spread: PositiveFloat
    in_blood: PositiveFloat
    in_aml: PositiveFloat
    levels: Numbers  # FS, SS, and the markers that it bears.
    matures_to: Numbers = {}  # The levels at the far end of a continuum.
    subsets: dict[str, Subset] = {}


class Leukaemia(Shape):
    share_power: PositiveFloat  # Above 1, most patients are near the fewest blasts.
    between_patients: Numbers
    granulocytes: Numbers  # Factors on their levels, as `in_aml` is on shares.
    stray_markers: Numbers  # Of other lineages.
    kinds: dict[str, Numbers]  # From the commonest down.


class Maturity(BaseModel):
    """How far along a continuum events lie, as odds."""

    odds: PositiveFloat
    in_blood: PositiveFloat
    in_aml: PositiveFloat
    between_subjects: PositiveFloat
    within_subject: PositiveFloat


class BetweenSubjects(BaseModel):
    subset_shares: PositiveFloat
    levels: Numbers  # Each population on its own.
    staining: Numbers  # All populations together.
    glow: PositiveFloat
    glow_by_lineage: PositiveFloat


class BetweenEvents(BaseModel):
    size: PositiveFloat  # The weight of an event's size in all its levels, beside their own noise.
    glow_size: PositiveFloat
    skew: PositiveFloat  # Towards dim.
    tails: PositiveFloat  # The spread of an event's own spread.


class Instrument(BaseModel):
    gains: Numbers  # Spread between subjects.
    drift: Numbers  # Spread between one subject's tubes.
    glow_spread: Numbers  # Between subjects, in each detector.
    spillover_error: PositiveFloat
    counting_noise: PositiveFloat  # Variance for each unit of light.
    electronic_noise: PositiveFloat
    background: dict[str, Numbers]  # The glow that each tube's reagents give each detector.


class Parameters(BaseModel):
    lineages: dict[str, Lineage]
    leukaemia: Leukaemia
    maturity: Maturity
    subjects: BetweenSubjects
    events: BetweenEvents
    instrument: Instrument


@cache
def fitted() -> Parameters:
    text = files("levelgate.simulate").joinpath("fitted.yaml").read_text(encoding="utf-8")
    return Parameters.model_validate(yaml.safe_load(text))
