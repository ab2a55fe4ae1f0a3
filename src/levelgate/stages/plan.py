"""What the rules need to know about a run: its tubes, batches, files, and the size of each job."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from levelgate.cohort.members import slug
from levelgate.io.sheet import Row
from levelgate.io.source import Source
from levelgate.settings.workflow import Settings
from levelgate.stages.fingerprint import fingerprint
from levelgate.stages.intake import results_folder, take_in

Plain = dict[str, Any]


def call(stage: str, *, uses: str = "", **arguments: Any) -> Callable[[Any], Plain]:
    """A rule's one parameter: the stage to run, a digest of its code, and its arguments.

    Snakemake reruns a job when this changes. A callable argument is given the wildcards.
    `uses` names the modules that the stage loads by name, and may hold wildcards.
    """
    stage = f"levelgate.stages.{stage}"

    def parameter(wildcards: Any) -> Plain:
        values = {
            key: value(wildcards) if callable(value) else value for key, value in arguments.items()
        }
        more = uses.format(**wildcards).split()
        more += [values["function"].split(":")[0]] if "function" in values else []
        return {"stage": stage, "code": fingerprint(stage.split(":")[0], *more), **values}

    return parameter


def needs(
    megabytes: float,
    minutes: float,
    size: Callable[[Any], float] | None = None,
    per_mb: tuple[float, float] = (0, 0),
) -> Plain:
    """A rule's memory and time: so much, plus `per_mb` for each megabyte of `size`.

    Both double with each retry.
    """

    def resource(base: float, rate: float) -> Callable[..., int]:
        def amount(wildcards: Any, attempt: int) -> int:
            return int(base + rate * (size(wildcards) if size else 0) + 1) * 2 ** (attempt - 1)

        return amount

    return {"mem_mb": resource(megabytes, per_mb[0]), "runtime": resource(minutes, per_mb[1])}


class Plan:
    """Tubes are known here, and in every path, by their slugs."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        intake = take_in(config)
        self.settings, self.cohort, self.sheet = intake.settings, intake.cohort, intake.sheet
        self.pinned = intake.pinned
        self.is_simulated = self.sheet is None
        self.folder = results_folder(self.settings)
        self.work = f"{self.folder}/intermediate"
        self.names = {slug(tube): tube for tube in self.cohort.by_tube}
        self.tubes = list(self.names)
        self.stamp = cache(self._stamp)
        self.batches = {
            tube: self.cohort.batches(name, self.settings.batch_size, self.size)
            for tube, name in self.names.items()
        }
        self.units = [asdict(unit) for unit in self.cohort.units]
        self.preparation = self.settings.preparation().model_dump(mode="json")

    def _stamp(self, source: Source) -> list[int]:
        # Simulated files are outputs of a rule, which Snakemake watches itself.
        return [32 * self.settings.simulation.events] if self.is_simulated else source.stamp()

    def size(self, row: Row) -> int:
        return self.stamp(row.source)[0]

    def rows(self, tube: str | None = None, batch: str | None = None) -> list[Row]:
        if tube is None:
            return self.cohort.rows
        return self.batches[tube][batch] if batch else self.cohort.by_tube[self.names[tube]]

    def pool_megabytes(self, wildcards: Any) -> float:
        """A pool grows with its tube's files, up to its limit."""
        whole = sum(map(self.size, self.rows(wildcards.get("tube")))) / 1e6
        return min(whole, 120) + self.largest_megabytes(wildcards)

    def largest_megabytes(self, wildcards: Any) -> float:
        """Of the input files of a job's batch, else of its tube, else of the cohort."""
        return max(map(self.size, self.rows(wildcards.get("tube"), wildcards.get("batch")))) / 1e6

    def files(self, rows: list[Row]) -> list[Plain]:
        """Samples as stages take them. The stamp reruns a job whose file was edited or replaced."""
        return [
            {
                "file": row.file,
                "tube": row.tube,
                "source": vars(row.source),
                "stamp": self.stamp(row.source),
            }
            for row in rows
        ]

    def simulated(self, rows: list[Row]) -> list[str]:
        """The folders of these files, if the workflow has to make them."""
        return sorted({row.source.path.rpartition("/")[0] for row in rows if self.is_simulated})

    def calibration_rows(self, tube: str) -> list[Row]:
        return [] if self.pinned else self.cohort.calibration_rows(self.names[tube])

    def side_files(self) -> list[list[int]]:
        """The stamps of the matrix, controls and gate files that the settings name."""
        settings = self.settings
        paths = [*settings.controls.values(), *(gate.path for gate in settings.gates if gate.path)]
        paths += [settings.compensation] * (settings.compensation not in ("file", "none"))
        return [Source(path).stamp() for path in paths if Path(path).is_file()]

    def selection(self, method: str) -> Plain:
        settings, events = self.settings, getattr(self.settings, method).events
        amount = {"lof": settings.lof_cutoff, "random": settings.random_share, "all": 1.0}[events]
        return {"events": events, "amount": amount, "seed": settings.seed}

    def uses_lof(self, *methods: str) -> bool:
        return any(self.selection(method)["events"] == "lof" for method in methods)

    def tube(self, tube: str, lof: bool = False) -> Plain:
        """A tube as stages take it: see `stages.arguments.Tube`."""
        batches = self.batches[tube]
        return {
            "name": self.names[tube],
            "members": [vars(member) for member in self.cohort.members(self.names[tube])],
            "recipe": f"{self.work}/calibration/{tube}.json",
            "notes": [f"{self.work}/events/{tube}/{batch}.json" for batch in batches],
            "events": [f"{self.work}/events/{tube}/{batch}.f32" for batch in batches],
            "scores": [f"{self.work}/lof/{tube}/{batch}.f32" for batch in batches if lof],
        }

    def matched_tube(self, tube: str, lof: bool = False) -> Plain:
        """See `stages.matched.MatchedTube`."""
        lof_k = self.settings.lof_k if lof else 0
        return self.tube(tube, lof) | {
            "units": self.units,
            "lof_k": lof_k,
            "seed": self.settings.seed,
        }

    def tube_files(self, *tubes: str, lof: bool = False) -> list[str]:
        """The files that those descriptions name, for a rule's input."""
        each = (self.tube(tube, lof) for tube in tubes)
        return [
            path
            for one in each
            for path in (one["recipe"], *one["notes"], *one["events"], *one["scores"])
        ]

    @property
    def study_tubes(self) -> list[str]:
        return [slug(tube) for tube in self.settings.studies.tubes or self.cohort.by_tube]

    @property
    def notice(self) -> str:
        """What every figure of this cohort says under its title."""
        simulation = self.settings.simulation
        size = f"{simulation.subjects} subjects, {simulation.events:,} events in each file"
        return f"Simulated cohort: {size}" if self.is_simulated else ""

    @cached_property
    def small_class_warning(self) -> str:
        smallest = min(min(design.class_sizes) for design in self.cohort.designs().values())
        return f"Only {smallest} subjects in one class: scores are rough." if smallest < 10 else ""

    def holdout_needs(self, sets: int) -> Plain:
        """For the hold-outs of so many sets of features. Kernels grow as subjects squared."""
        pairs = len(self.units) ** 2
        return needs(700 + pairs / 20_000, 10 + sets * self.settings.repeats * pairs / 10_000_000)

    def protocol(self, repeats: int | None) -> Plain:
        """See `experiments.protocol.Protocol`."""
        settings = self.settings
        return {
            "units": self.units,
            "svm": settings.svm.model_dump(),
            "repeats": repeats or settings.repeats,
            "seed": settings.seed,
            "most_events": settings.max_fit_events,
        }

    def likeness(self) -> Plain:
        """See `experiments.published.Likeness`."""
        keys = ["lof_k", "lof_cutoff", "kmeans", "lstc", "svm"]
        keys += ["gates", "normalisation", "events_per_sample"]
        return {
            "is_simulated": self.is_simulated,
            "is_aml_release": self.settings.thesis.aml_release,
            "is_whole": sum(bool(row.condition) for row in self.cohort.rows) == 359 * 8,
            "has_its_settings": all(
                getattr(self.settings, key) == getattr(Settings(), key) for key in keys
            ),
        }
