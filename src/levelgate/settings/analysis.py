"""The settings of pooling and scoring. Each method keeps its own beside its code."""

from typing import Literal

from pydantic import Field, PositiveFloat

from levelgate.settings.section import Section

Events = Literal["lof", "random", "all"]


class OnAllEvents(Section):
    events: Events = "all"
    """Which events to use: those that LOF keeps, a random share, or all."""


class OnInliers(Section):
    events: Events = "lof"
    """Which events to use: those that LOF keeps, a random share, or all."""


class Pooling(Section):
    lof_k: int = Field(default=100, ge=1, le=2000)
    """The local outlier factor's neighbourhood size."""
    lof_cutoff: PositiveFloat = 1.0
    """`events: lof` keeps the events that score at most this."""
    random_share: float = Field(default=0.2, gt=0, le=1)
    """`events: random` keeps this share of each sample."""
    max_fit_events: int = Field(default=3_000_000, ge=100, le=100_000_000)
    """A tube's clusters are fitted on at most this many events, and most methods need fewer.
    Features count all events."""


class Svm(Section):
    kernel: Literal["rbf", "linear", "polynomial", "sigmoid"] = "rbf"
    """Each kernel has its own grid. `forest` is not tuned, and takes no `svm` setting."""
    folds: int = Field(default=20, ge=2)
    """The most folds in tuning."""
    costs: list[PositiveFloat] | None = Field(default=None, min_length=1)
    """The values of C to try. Default: the kernel's."""
    gammas: list[PositiveFloat] | None = Field(default=None, min_length=1)
    """The values of γ to try. Default: the kernel's."""
