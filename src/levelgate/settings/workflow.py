"""The whole configuration of a run."""

from typing import Any, Literal

from pydantic import Field, PositiveInt, field_validator

from levelgate.errors import suggestion
from levelgate.settings.methods import Methods, Pooling, Svm
from levelgate.settings.preparation import Preparation
from levelgate.settings.section import Section


class Simulation(Section):
    subjects: int = Field(default=359, ge=24, le=10_000)
    """One in eight has AML."""
    events: int = Field(default=30_000, ge=10, le=10_000_000)
    """Events in each file."""
    tubes: list[Literal["1", "2", "3", "4", "5", "6", "7", "8"]] = Field(
        default=["1", "2", "3", "4", "5", "6", "7", "8"], min_length=1
    )
    """Which of the release's tubes to simulate."""
    batch_shift: float = Field(default=0.0, ge=0, le=10)
    """If above 0, every other subject is in a second batch, whose gains differ by this share."""

    @field_validator("tubes", mode="before")
    @classmethod
    def _as_text(cls, tubes: Any) -> Any:
        return list(dict.fromkeys(map(str, tubes))) if isinstance(tubes, list) else tubes


class Thesis(Section):
    in_all: bool = False
    """Make the thesis's figures as part of the default target."""
    aml_release: bool = False
    """The cohort is the FlowCAP-II AML release: compare with the published values, and score
    FlowCAP's own split."""
    splitter_events: int = Field(default=40_000, ge=100, le=200_000)
    """Figure 1: events."""
    mise_sizes: list[int] = Field(default=[1000, 2500, 5000, 10_000, 20_000, 40_000], min_length=1)
    """Figure 2: sample sizes."""
    mise_replications: int = Field(default=100, ge=2)
    """Figure 2: replications."""
    neighbourhoods: list[PositiveInt] = Field(default=[10, 25, 50, 75, 100, 150, 200], min_length=1)
    """Figure 3: LOF's k."""
    cluster_counts: list[PositiveInt] = Field(default=[5, 10, 15, 20, 25, 30], min_length=1)
    """Figure 4: k of k-means."""
    sweep_repeats: PositiveInt | None = None
    """Figure 4: hold-outs for each point. Default: `repeats`."""


class Studies(Section):
    tubes: list[str] | None = None
    """The tubes to study, whose features are joined. Default: all."""
    repeats: int | None = Field(default=None, ge=2)
    """Hold-outs for each variant. Default: `repeats`."""
    mise_events: int = Field(default=10_000, ge=200, le=200_000)
    """The sample size at which density estimators are compared."""
    mise_replications: int = Field(default=20, ge=2)
    """Replications of that comparison."""


class Export(Section):
    fcs: bool = False
    """Write each sample again as FCS, with a population channel."""
    gatingml: bool = False
    """Write each tube's populations as Gating-ML."""


class Cohort(Section):
    name: str | None = Field(default=None, pattern=r"^\w[\w .()+'-]*$", max_length=100)
    """Outputs go to `results/<name>/`. Default: the sheet's name, or `demo`."""
    samples: str | None = None
    """The sample sheet: a path, or a name (with wildcards) within `data`. Without it, the workflow
    simulates a cohort."""
    data: str | None = None
    """The folder or zip that holds the sheet's files. Default: the sheet's folder."""
    positive: str | bool | None = None
    """The condition that counts as positive. All others are negative."""


class Analysis(Section):
    methods: list[str] = Field(
        default=["kmeans", "lstc", "levelset", "forest", "moments"], min_length=1
    )
    """Of these five and `gmm`."""
    repeats: int = Field(default=100, ge=1, le=100_000)
    """The number of half splits."""
    svm: Svm = Svm()
    classifier: str | None = None
    """The method of the model and of the headline score. Default: the first of forest, levelset,
    kmeans, gmm, lstc and moments that is in `methods`."""
    populations: Literal["levelset", "kmeans", "gmm", "lstc"] | None = None
    """The method whose clusters are reported. Default: the first of these that is in `methods`,
    or else levelset."""

    @field_validator("methods", mode="before")
    @classmethod
    def _split(cls, methods: Any) -> Any:
        return methods.replace(",", " ").split() if isinstance(methods, str) else methods

    @field_validator("methods", "classifier")
    @classmethod
    def _are_known(cls, given: Any) -> Any:
        known = list(Methods.model_fields)
        for name in given if isinstance(given, list) else filter(None, [given]):
            if name not in known:
                raise ValueError(f"there is no method '{name}'. {suggestion(name, known)}")
        return list(dict.fromkeys(given)) if isinstance(given, list) else given


class Run(Section):
    calibration: str | None = None
    """Pin the calibration to a copy of an earlier `calibration.json`, so that adding a subject
    repeats no work on the others."""
    batch_size: PositiveInt = 128
    """The most files in one job. It changes no result."""
    export: Export = Export()
    thesis: Thesis = Thesis()
    studies: Studies = Studies()
    simulation: Simulation = Simulation()
    demo: dict[str, Any] = Field(default={})
    """Settings that hold only when there is no sheet, and then yield to any given outside."""


class Settings(Run, Methods, Analysis, Pooling, Preparation, Cohort):
    """Every key of the configuration file."""

    def preparation(self) -> Preparation:
        """The per-sample settings. Unless they draw events, a new seed must not redo them."""
        values = self.model_dump(include=set(Preparation.model_fields))
        seed = self.seed if self.events_per_sample else 0
        return Preparation.model_validate(values | {"seed": seed})

    def options(self, method: str) -> dict[str, Any]:
        return getattr(self, method).model_dump(mode="json")

    @property
    def classifier_method(self) -> str:
        ranked = ["forest", "levelset", "kmeans", "gmm", "lstc", "moments"]
        return self.classifier or next(name for name in ranked if name in self.methods)

    @property
    def population_method(self) -> str:
        ranked = ["levelset", "kmeans", "gmm", "lstc"]
        return self.populations or next((one for one in ranked if one in self.methods), ranked[0])

    @property
    def scored_methods(self) -> list[str]:
        return list(dict.fromkeys([*self.methods, self.classifier_method]))
