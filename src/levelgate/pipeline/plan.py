"""What the rules need to know about a run: its tubes, chunks and files."""

import re
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from levelgate.batches import SAMPLES
from levelgate.cohort.batches import aligned_through, describe_controls, guides_of, rows_to_draw
from levelgate.cohort.classes import Classes
from levelgate.cohort.controls import control_column
from levelgate.cohort.design import StudyDesign
from levelgate.cohort.paths import chunks, safe_names
from levelgate.cohort.samples import SheetRow, VisitFiles
from levelgate.errors import Problems, listing
from levelgate.io.source import Source
from levelgate.methods.lstc import THESIS_OPTIONS
from levelgate.pipeline.inputs import Inputs
from levelgate.pipeline.resources import Needs
from levelgate.pipeline.settings import Settings
from levelgate.pipeline.study import Study
from levelgate.populations.names_file import describe_merges, edited_files
from levelgate.preprocess.guide import Guide

_AML_FILES = 359 * 8
_BYTES_FOR_A_THREAD, _MOST_THREADS = 400_000_000, 4


class Plan(Study):
    """A study laid out as jobs. Tubes are known here, and in every path, by their safe names."""

    def __init__(self, config: Mapping[str, Any], check_files: bool) -> None:
        super().__init__(config, problems := Problems())
        self.inputs = Inputs(self)
        lines = self.inputs.check(problems) if check_files and self.sheet else []
        problems.refuse()
        if check_files:
            self._refuse_confounded_batches()
        if self.sheet and lines:
            table = f"Every decision, with its reason: {self.folder}/tables/channels.tsv"
            lines = [self._describe_sheet(), *self._describe_design(), *lines, table]
            print("\n".join(lines), file=sys.stderr)
        self.tube_names = safe_names(self.samples.by_tube)
        self.tubes = list(self.tube_names)
        self._sizes = {row: self._size(row) for row in self.samples.rows}
        self.chunks = {
            tube: chunks(self.rows(tube), self.settings.batch_size, self._sizes.__getitem__)
            for tube in self.tubes
        }

    def _refuse_confounded_batches(self) -> None:
        tubes = [tube for tube, rows in self.guiding.items() if SAMPLES in rows.values()]
        if tubes:
            from levelgate.inference.confounding import refuse_alignment  # No job needs it.

            for tube in tubes:
                refuse_alignment(self.design, self.samples.batches(tube))

    @property
    def aligned_through(self) -> str:
        """Empty unless batches are aligned."""
        tubes = defaultdict(list)
        for tube, guiding in self.guiding.items():
            tubes[aligned_through(guiding)].append(tube)
        if len(tubes) == 1 and len(self.guiding) == len(self.samples.by_tube):
            return next(iter(tubes))
        return " and ".join(f"{way} in tube {listing(own)}" for way, own in tubes.items())

    def _describe_sheet(self) -> str:
        headers = self.content.headers
        return headers.describe(control_column(headers) if self.design.controls else None)

    def _describe_design(self) -> list[str]:
        lines = self.design.describe() + describe_merges(self.given_names)
        lines += [f"Batches are aligned through {way}." for way in [self.aligned_through] if way]
        lines += describe_controls(next(iter(self.guiding.values()), {}))[:20]
        lines += [f"The populations are those of {model}." for model in self.stored_models]
        if self.design.why_no_tests:
            return lines
        from levelgate.inference.confounding import design_warnings  # No job needs it.

        if self.why_no_classifier:
            lines.append(f"No classifier: {self.why_no_classifier}.")
        return lines + [f"Warning: {warning}" for warning in design_warnings(self.design)]

    @property
    def few_subjects(self) -> str:
        return "" if self.why_no_classifier else self.classes.small_class_warning(self.samples)

    def design_to_test(self, wildcards: object = None) -> StudyDesign:
        """As a rule's parameter, this refuses only once a target needs that rule."""
        _refuse_target("tests", self.design.why_no_tests)
        return self.design

    def classes_to_train(self, wildcards: object = None) -> Classes:
        _refuse_target("a classifier", self.why_no_classifier)
        return self.classes

    def _size(self, row: SheetRow) -> int:
        return 32 * self.settings.simulation.events if self.is_simulated else row.source.stamp()[0]

    def rows(self, tube: str | None = None, chunk: str | None = None) -> list[SheetRow]:
        if tube is None:
            return self.samples.rows
        return self.chunks[tube][chunk] if chunk else self.samples.by_tube[self.tube_names[tube]]

    def calibration_rows(self, tube: str) -> list[SheetRow]:
        return [] if self.pinned else self.samples.calibration_rows(self.tube_names[tube])

    def members(self, *tubes: str) -> dict[str, list[VisitFiles]]:
        names = [self.tube_names[tube] for tube in tubes]
        return {name: self.samples.members(name) for name in names}

    @property
    def study_tubes(self) -> list[str]:
        safe = {name: tube for tube, name in self.tube_names.items()}
        return [safe[name] for name in self.settings.studies.tubes or safe]

    def files(self, rows: Sequence[SheetRow]) -> dict[str, Source]:
        if self.settings.normalisation == "batches":
            return {row.file: row.source_in_batch for row in rows}
        return {row.file: row.source for row in rows}

    def guiding_rows(self, tube: str) -> list[SheetRow]:
        return list(self.guiding.get(self.tube_names[tube], {}))

    def guides(self, tube: str) -> list[Guide]:
        return guides_of(self.guiding.get(self.tube_names[tube], {}))

    def batches(self, tube: str) -> dict[str, str]:
        return self.samples.compared_batches(self.tube_names[tube])

    def controls(self, tube: str) -> dict[str, str]:
        """The material of each control's file."""
        return {row.file: row.control for row in self.rows(tube) if row.control}

    def drawn_rows(self, tube: str) -> list[SheetRow]:
        return rows_to_draw(self.rows(tube))

    @property
    def has_batches(self) -> bool:
        return any(map(self.batches, self.tubes))

    def checksums(self, rows: Sequence[SheetRow]) -> dict[str, str]:
        """Simulated files have none yet. They are the outputs of a rule."""
        if self.is_simulated:
            return {}
        return {row.file: self.inputs.checksum(row.source) for row in rows}

    def paths(self, rows: Sequence[SheetRow]) -> list[str]:
        """What holds these files, as a rule's input: each file, its zip, or a simulated folder."""
        if self.is_simulated:
            return sorted({str(Path(row.source.path).parent) for row in rows})
        return declarable([row.source for row in rows])

    def edited_names(self) -> list[Path]:
        return edited_files(
            self.folder / "tables", self.folder / "intermediate/population_names.csv"
        )

    @property
    def stored_models(self) -> list[Source]:
        """That of `populations_from`, if there is one."""
        return [Source(path) for path in [self.settings.populations_from] if path]

    def needs(self) -> Needs:
        features = 1.2 * self.settings.options("forest").gates
        sizes = len(self.rows()), len(self.tubes), len(self.classes.visits)
        return Needs(*sizes, features, len(self.design.comparisons) or 1)

    def largest_megabytes(self, wildcards: Any) -> float:
        """Of the input files of a job's chunk, else of its tube, else of the cohort."""
        rows = self.rows(wildcards.get("tube"), wildcards.get("chunk"))
        return max(self._sizes[row] for row in rows) / 1e6

    def pool_megabytes(self, wildcards: Any) -> float:
        """A pool grows with its tube's files, up to its limit."""
        return min(self._bytes_of_tube(wildcards) / 1e6, 120) + self.largest_megabytes(wildcards)

    def _bytes_of_tube(self, wildcards: Any) -> int:
        return sum(self._sizes[row] for row in self.rows(wildcards.get("tube")))

    def threads(self, wildcards: Any) -> int:
        """For a job that goes through a tube. A small one would only keep others waiting."""
        return min(1 + self._bytes_of_tube(wildcards) // _BYTES_FOR_A_THREAD, _MOST_THREADS)

    def threaded_megabytes(self, wildcards: Any) -> float:
        """Of the files that such a job holds at once."""
        return self.threads(wildcards) * self.largest_megabytes(wildcards)

    def threaded_pool_megabytes(self, wildcards: Any) -> float:
        further = self.threaded_megabytes(wildcards) - self.largest_megabytes(wildcards)
        return self.pool_megabytes(wildcards) + further / 2

    @property
    def notice(self) -> str:
        """What every figure of this cohort says under its title."""
        simulation = self.settings.simulation
        size = f"{simulation.subjects} subjects, {simulation.events:,} events in each file"
        return f"Simulated cohort: {size}" if self.is_simulated else ""

    def comparability(self) -> dict[str, bool]:
        """The fields of `experiments.published.Comparability`."""
        keys = {"lof_k", "lof_cutoff", "kmeans", "lstc", "svm"}
        keys |= {"gates", "normalisation", "events_per_sample", "clean_acquisition"}
        untouched = {"clean_acquisition": False, "normalisation": "none"}
        thesis = Settings.model_validate({"lstc": THESIS_OPTIONS, **untouched})
        ours, theirs = (one.model_dump(include=keys) for one in (self.settings, thesis))
        return {
            "is_simulated": self.is_simulated,
            "is_aml_release": self.settings.thesis.aml_release,
            "is_whole": sum(bool(row.condition) for row in self.samples.rows) == _AML_FILES,
            "has_its_settings": ours == theirs,
        }


def _refuse_target(part: str, why_absent: str) -> None:
    if why_absent:
        sys.exit(
            f"InputError: this target needs {part}, which the design does not allow: {why_absent}. "
            "Without a target, the run makes all that it can."
        )


def declarable(sources: Sequence[Source]) -> list[str]:
    """The paths that Snakemake can take as inputs. Checksums watch the others just as well.

    It would read braces as wildcards, put a `$` into a cluster's shell command, and refuse a file
    dated in the future, as an instrument in another time zone dates them.
    """
    paths = dict.fromkeys(Path(source.path) for source in sources)
    plain = [path for path in paths if re.fullmatch(r"[\w./ ()+,=@-]*\w", str(path))]
    return [str(path) for path in plain if path.stat().st_mtime < time.time()]
