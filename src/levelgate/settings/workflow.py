"""The settings of the cohort, the simulation, the experiments and the run."""

from typing import Any, Literal

from pydantic import Field, PositiveInt, field_validator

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
    blasts: list[float] | None = None
    """The patients' least and greatest shares of blasts, such as `[0.005, 0.2]`, to measure
    sensitivity. They are spread evenly on a log scale. Default: from 0.2, at which AML is
    diagnosed, to 0.95."""
    batch_shift: float = Field(default=0.0, ge=0, le=10)
    """If above 0, every other subject is in a second batch, whose gains differ by this share."""

    @field_validator("blasts")
    @classmethod
    def _is_a_range(cls, shares: list[float] | None) -> list[float] | None:
        if shares is not None and not (len(shares) == 2 and 0 < shares[0] <= shares[1] < 1):
            raise ValueError("give the least and the greatest share, between 0 and 1: [0.005, 0.2]")
        return shares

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


class CensoredTime(Section):
    time: str
    """The column of the time to the event, or to the last visit without it."""
    event: str
    """The column that is 1 where the event was seen, and 0 where the time is censored."""


class CohortSettings(Section):
    name: str | None = Field(default=None, pattern=r"^\w[\w .()+'-]*$", max_length=100)
    """Outputs go to `results/<name>/`. Default: the sheet's name, or `demo`."""
    samples: str | None = None
    """The sample sheet: a path, or a name (with wildcards) within `data`. Without it, the workflow
    simulates a cohort."""
    data: str | None = None
    """The folder or zip that holds the sheet's files. Default: the sheet's folder."""
    outcome: str | CensoredTime = "condition"
    """The column to explain: groups, or numbers such as a dose. For a censored time, write
    `{time: COLUMN, event: COLUMN}`."""
    reference: str | bool | None = None
    """Compare each other group with this one. Without it or `positive`, every pair is compared."""
    positive: str | bool | None = None
    """Compare this group with all the others together. Beside `reference`, it only has the
    classifier tell those two apart."""
    adjust: list[str] | None = None
    """The columns that every test allows for, such as `[batch, age]`. Default: `batch`, if the
    sheet has it."""

    @field_validator("adjust", mode="before")
    @classmethod
    def _as_list(cls, columns: Any) -> Any:
        return [one.strip() for one in columns.split(",")] if isinstance(columns, str) else columns


class Naming(Section):
    population_names: str | None = None
    """An edited copy of a run's `tables/population_names.csv`. Equal names merge."""
    divide: list[str] | dict[str, str | None] = Field(default=[])
    """The names of populations to cut in two, valley or none. To choose the marker, write
    `{NAME: MARKER}`, or `{NAME: MARKER > 2.5}` with its threshold."""
    populations_from: str | None = None
    """An earlier run's `model.npz`. Files are read as they were then, and get its populations."""
    stability_repeats: int = Field(default=3, ge=0, le=100)
    """How often the populations are sought again, with another seed and without a tenth of the
    subjects, to measure their stability."""

    @field_validator("divide", mode="before")
    @classmethod
    def _one_name(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    @property
    def divisions(self) -> list[tuple[str, str | None]]:
        markers = dict.fromkeys(self.divide) if isinstance(self.divide, list) else self.divide
        return list(markers.items())


class RunSettings(Section):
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
    """Other defaults for a run with no sheet, from `config/config.yaml`: 96 subjects of 3,000
    events, and smaller experiments."""
