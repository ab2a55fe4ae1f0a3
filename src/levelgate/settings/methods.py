"""The methods' settings. A method is registered by its field in `Methods`."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from levelgate.settings.section import Section

Events = Literal["lof", "random", "all"]
Bandwidth = Literal["thesis", "normal", "per-cell", "partition"]


class OnAllEvents(Section):
    events: Events = "all"
    """Which events to use: those that LOF keeps, a random share, or all."""


class OnInliers(Section):
    events: Events = "lof"
    """Which events to use: those that LOF keeps, a random share, or all."""


class KMeans(OnInliers):
    k: int = Field(default=25, ge=1, le=1000)
    """The number of clusters or, if it is chosen, the most."""
    choose_k: Literal["fixed", "bic", "normality"] = "fixed"
    """`normality` splits clusters until each passes an Anderson-Darling test."""
    form: Literal["euclidean", "mahalanobis", "fuzzy"] = "euclidean"
    """`mahalanobis` gives each cluster its own shape; `fuzzy` shares events between clusters."""
    fuzziness: float = Field(default=1.25, ge=1.01, le=5)
    """The exponent of the fuzzy form."""


class Lstc(OnInliers):
    minobs: PositiveInt = 1000
    """A cell with at most this many events is not cut."""
    splitter: Literal["nelder-mead", "exact", "naive"] = "nelder-mead"
    """How a cell's best cut is sought."""
    itermax: PositiveInt = 800
    """Nelder-Mead's iterations."""
    criterion: Literal["loglik", "l2"] = "loglik"
    """What a cut maximises."""
    min_gain: float = Field(default=0.0, ge=0)
    """A cell whose best cut gains less than this is not cut."""
    bandwidth: Bandwidth = "thesis"
    """The rule of §8 of the thesis, the normal reference (eq. 37), half of each cell's own side,
    or half of the typical cell's."""
    bandwidth_factor: PositiveFloat = 1.0
    """Multiplies the bandwidth."""


class Gmm(OnInliers):
    components: list[PositiveInt] = Field(default=[1, 2, 3, 4, 6, 8, 12, 16, 24], min_length=1)
    """The numbers of components that BIC chooses among."""
    shapes: list[Literal["full", "tied", "diag", "spherical"]] = Field(
        default=["full", "tied", "diag", "spherical"], min_length=1
    )
    """The covariance shapes that BIC chooses among."""
    threshold: float = Field(default=0.0, ge=0, lt=1)
    """An event less likely than this to belong to its best component is an outlier."""


class LevelSet(OnAllEvents):
    significance: PositiveFloat | None = None
    """The score that a population must reach: raise it for a coarser cut, lower it for a finer.
    Default: that of `LevelSetClustering`."""
    populations: PositiveInt | None = None
    """Cut the tree into this many populations instead."""


class Forest(OnAllEvents):
    partitions: int = Field(default=16, ge=1, le=1000)
    """How many partitions, each on its own rotation of the channels."""
    cells: list[Annotated[int, Field(ge=2, le=10_000)]] = Field(
        default=[25, 50, 50, 400], min_length=1
    )
    """Roughly how many cells each has, in turn. Coarse ones see shifts; fine ones, rare events."""


class Methods(Section):
    """Each field names a module of `levelgate.cohort.methods`."""

    kmeans: KMeans = KMeans()
    lstc: Lstc = Lstc()
    levelset: LevelSet = LevelSet()
    forest: Forest = Forest()
    moments: OnAllEvents = OnAllEvents()
    gmm: Gmm = Gmm()


class Pooling(Section):
    lof_k: int = Field(default=100, ge=1, le=2000)
    """The local outlier factor's neighbourhood size."""
    lof_cutoff: PositiveFloat = 1.0
    """`events: lof` keeps the events that score at most this."""
    random_share: float = Field(default=0.2, gt=0, le=1)
    """`events: random` keeps this share of each sample."""
    max_fit_events: int = Field(default=3_000_000, ge=100, le=100_000_000)
    """A tube's clusters are fitted on at most this many events. Features count all events."""


class Svm(Section):
    kernel: Literal["rbf", "linear", "polynomial", "sigmoid"] = "rbf"
    """Each kernel has its own grid."""
    folds: int = Field(default=20, ge=2)
    """The most folds in tuning."""
    costs: list[PositiveFloat] | None = Field(default=None, min_length=1)
    """The values of C to try. Default: the kernel's."""
    gammas: list[PositiveFloat] | None = Field(default=None, min_length=1)
    """The values of γ to try. Default: the method's, else the kernel's."""
