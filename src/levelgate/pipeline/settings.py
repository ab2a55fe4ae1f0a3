"""The whole configuration of a run: the general settings, and those of each method."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from pydantic import Field, ValidationInfo, create_model, field_validator

from levelgate.errors import Problems, suggestion
from levelgate.methods.registry import METHODS, THESIS_METHODS, clustering_methods, method_class
from levelgate.methods.selection import Selection
from levelgate.settings.analysis import Pooling, Svm
from levelgate.settings.load import validated
from levelgate.settings.preparation import Preparation
from levelgate.settings.section import Section
from levelgate.settings.workflow import CohortSettings, Naming, RunSettings

_OPTIONS: dict[str, Any] = {name: method_class(name).Options for name in METHODS}
_FIELDS: dict[str, Any] = {name: (options, options()) for name, options in _OPTIONS.items()}
MethodSettings: Any = create_model("MethodSettings", __base__=Section, **_FIELDS)


class Scoring(Section):
    methods: list[str] = Field(
        default=["levelset", "forest", "moments"],
        min_length=1,
        description=f"Any of {', '.join(METHODS)}. The default gains the thesis's `kmeans` and "
        "`lstc` if either has settings of its own, or under `thesis.in_all`.",
    )
    repeats: int = Field(default=100, ge=1, le=100_000)
    """The number of half splits."""
    svm: Svm = Svm()
    classifier: str | None = Field(
        default=None,
        description="The method of the model and of the headline score. Default: the first of "
        f"{', '.join(METHODS)} that is in `methods`.",
    )
    populations: str | None = Field(
        default=None,
        description="The method whose clusters are reported. Default: the first of "
        f"{', '.join(clustering_methods())} that is in `methods`, or else levelset.",
    )

    @field_validator("methods", mode="before")
    @classmethod
    def _split(cls, methods: Any) -> Any:
        return methods.replace(",", " ").split() if isinstance(methods, str) else methods

    @field_validator("methods", "classifier", "populations")
    @classmethod
    def _are_known(cls, given: Any, field: ValidationInfo) -> Any:
        known = clustering_methods() if field.field_name == "populations" else METHODS
        for name in given if isinstance(given, list) else filter(None, [given]):
            if name not in known:
                raise ValueError(f"'{name}' is no method for this. {suggestion(name, known)}")
        return list(dict.fromkeys(given)) if isinstance(given, list) else given


class Settings(RunSettings, MethodSettings, Naming, Scoring, Pooling, Preparation, CohortSettings):
    """Every key of the configuration file."""

    def preparation(self) -> Preparation:
        """The per-sample settings. Unless they draw events, a new seed must not redo them."""
        values = self.model_dump(include=set(Preparation.model_fields))
        seed = self.seed if self.events_per_sample else 0
        return Preparation.model_validate(values | {"seed": seed})

    def options(self, method: str) -> Any:
        return getattr(self, method)

    def selection(self, method: str) -> Selection:
        events = self.options(method).events
        amount = {"lof": self.lof_cutoff, "random": self.random_share, "all": 1.0}[events]
        return Selection(events, amount, self.seed)

    def counted(self, method: str) -> Selection:
        """The events behind a subject's features. The method is fitted to `selection`."""
        counts_all = getattr(self.options(method), "count_all", False)
        return Selection(seed=self.seed) if counts_all else self.selection(method)

    def counted_lof_k(self, method: str) -> int:
        return self.lof_k if self.counted(method).events == "lof" else 0

    def lof_k_for(self, *methods: str) -> int:
        """0 if none of the methods uses LOF, so that a new k repeats nothing of theirs."""
        return self.lof_k if any(self.options(one).events == "lof" for one in methods) else 0

    @property
    def classifier_method(self) -> str:
        return self.classifier or next(name for name in METHODS if name in self.methods)

    @property
    def population_method(self) -> str:
        ranked = clustering_methods()
        return self.populations or next((one for one in ranked if one in self.methods), ranked[0])

    @property
    def scored_methods(self) -> list[str]:
        return list(dict.fromkeys([*self.methods, self.classifier_method]))

    @property
    def figure_5_methods(self) -> list[str]:
        """The thesis's, unless the methods were chosen and lack one of them."""
        is_chosen = "methods" in self.model_fields_set
        is_lacking = is_chosen and not set(THESIS_METHODS) <= set(self.scored_methods)
        return self.scored_methods if is_lacking else THESIS_METHODS


def load_settings(config: Mapping[str, Any], problems: Problems) -> Settings:
    """Without a sheet, the keys under `demo` stand in for those that are not given."""
    given = {key: value for key, value in config.items() if value is not None}
    demo = deepcopy(given.pop("demo", {}))
    if "samples" not in given and isinstance(demo, dict):
        from snakemake.utils import update_config

        update_config(demo, given)
        given = demo
    return _with_thesis_methods(validated(Settings, given, problems))


def _with_thesis_methods(settings: Settings) -> Settings:
    given = settings.model_fields_set
    if "methods" in given or not (settings.thesis.in_all or given & {*THESIS_METHODS}):
        return settings
    return settings.model_copy(update={"methods": [*THESIS_METHODS, *settings.methods]})
