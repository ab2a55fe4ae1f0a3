"""Counting, labelling and scoring new subjects with a model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.batches import SAMPLES
from levelgate.cohort.batches import further_guiding_rows, guides_of
from levelgate.cohort.checks import FileChecks
from levelgate.cohort.paths import safe_names
from levelgate.cohort.samples import Key, SampleTable, SheetRow
from levelgate.cohort.sheet import locate_sheet, read_sheet
from levelgate.errors import InputError, Problems, listing
from levelgate.io.outputs import move_into, replacing
from levelgate.io.source import RESULTS_MARK
from levelgate.io.tsv import write_table
from levelgate.model.storage import load_model
from levelgate.model.trained import Model, TubeModel, TubeScore
from levelgate.populations.counting import counts_table
from levelgate.populations.export import export_tube
from levelgate.preprocess.aligning import align_batches
from levelgate.preprocess.panel import spellings
from levelgate.progress import with_progress
from levelgate.settings.preparation import Preparation
from levelgate.settings.workflow import Export


def _files_by_visit(rows: Sequence[SheetRow]) -> dict[Key, dict[str, list[SheetRow]]]:
    """Each subject and visit's rows, by tube."""
    files: dict[Key, dict[str, list[SheetRow]]] = defaultdict(lambda: defaultdict(list))
    for row in SampleTable(rows).rows:
        files[row.subject, row.visit][row.tube].append(row)
    return files


def _predict(model: Model, key: Key, readings: dict[str, TubeScore]) -> dict[str, object]:
    """One visit's score, call, warnings and population shares."""
    about: dict[str, object] = {"subject": key[0], "visit": key[1]}
    warnings = [warning for reading in readings.values() for warning in reading.warnings]
    if lacking := [name for name in model.tubes if name not in readings]:
        lost = "no score" if model.classifier else "some shares are missing"
        warnings.append(f"{lost}, for lack of tube {listing(lacking)}")
    if model.classifier:
        scores = np.full((1, len(model.classes)), np.nan)
        if not lacking:
            scores = model.scores(np.concatenate([[one.features] for one in readings.values()], 1))
        about |= model.calls(scores).iloc[0].to_dict()
    if model.is_simulated:
        warnings.append("the model was trained on the simulated demo cohort")
    about["warning"] = "; ".join(dict.fromkeys(warnings))
    for name, tube in model.tubes.items():
        counts = readings[name].counts.sum(axis=0) if name in readings else None
        for place, leaf in enumerate(tube.populations.leaves):
            share = np.nan if counts is None else counts[place] / counts.sum()
            about[f"share in tube {name} of {leaf.number}: {leaf.name}"] = share
    return about


def _populations(tube: TubeModel, rows: list[SheetRow], reading: TubeScore) -> pd.DataFrame:
    """A row for each file and population, as in a run's populations.tsv."""
    about = [(row.tube, row.file, row.subject, row.visit) for row in rows]
    samples = pd.DataFrame(about, columns=["tube", "file", "subject", "visit"])
    table = counts_table(samples, tube.populations, tube.populations.leaves, reading.counts)
    columns = [f"median {label}" for label in tube.calibration.labels]
    return table.join(pd.DataFrame(reading.medians.reshape(len(table), -1), columns=columns))


def _align_batches(model: Model, rows: Sequence[SheetRow]) -> dict[str, str]:
    """Give the model a correction for each new batch. Returns what to say of some, by file."""
    cautions = {}
    for name, own in SampleTable(rows).by_tube.items():
        calibration = model.tubes[name].calibration
        if not (alignment := calibration.alignment):
            continue
        guiding = further_guiding_rows(own, alignment.corrections, alignment.materials)
        align_batches(calibration, guides_of(guiding))
        materials = {row.batch: material for row, material in guiding.items()}
        n_controls = Counter(row.batch for row in guiding)
        for row in own:
            if row.batch not in materials:
                cautions[row.file] = f"taken to be from the training batch '{row.batch}'"
            elif materials[row.batch] == SAMPLES:
                cautions[row.file] = (
                    "aligned through the other samples of its batch, which gives wrong calls "
                    "unless they are a mix of conditions like the training cohort"
                )
            elif len(alignment.materials) > 1 == n_controls[row.batch]:
                cautions[row.file] = "its batch was aligned through only one control"
    return cautions


def _tables(
    model: Model, rows: Sequence[SheetRow], cautions: dict[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """That of the visits, and that of each file's populations."""
    visits, populations = [], []
    for key, files in with_progress(_files_by_visit(rows).items(), "Subjects"):
        readings = {}
        for name, tube in model.tubes.items():
            if reading := tube.read(files[name]):
                reading.warnings += [
                    cautions[row.file] for row in files[name] if row.file in cautions
                ]
                readings[name] = reading
                populations.append(_populations(tube, files[name], reading))
        visits.append(_predict(model, key, readings))
    return pd.DataFrame(visits), pd.concat(populations or [pd.DataFrame()], ignore_index=True)


def _export(model: Model, rows: Sequence[SheetRow], folder: Path) -> None:
    by_tube = SampleTable(rows).by_tube
    folder.mkdir()
    (folder / RESULTS_MARK).touch()  # So that `init` does not take these for more samples.
    for safe_name, name in safe_names(by_tube).items():
        (folder / safe_name).mkdir()
        files, tube = {row.file: row.source for row in by_tube[name]}, model.tubes[name]
        index = folder / safe_name / "index.tsv"
        export_tube(name, files, tube.calibration, tube.populations, Export(fcs=True), index)


def beside(out: Path) -> tuple[Path, Path]:
    """The table of populations, and the folder of labelled files, that go with this table."""
    return out.with_name(f"{out.stem}_populations.tsv"), out.with_name(f"{out.stem}_fcs")


def _relaxed(settings: Preparation, aliases: Sequence[str], check_markers: bool) -> Preparation:
    joined = dict(settings.aliases)
    for alias in aliases:
        name, _, other = (part.strip() for part in alias.partition("="))
        if not name or not other:
            raise InputError(f"--alias is '{alias}'. Write two names, as in CD303=BDCA2.")
        preferred, *others = spellings(name, joined)
        joined[preferred] = [*others, other]
    is_checked = settings.check_markers and check_markers
    return settings.model_copy(update={"aliases": joined, "check_markers": is_checked})


def _for_predict(problem: str) -> str:
    if "`aliases" in problem or "`check_markers" in problem:
        return f"{problem} For `predict`, write `--alias NAME=OTHER`, or `--no-check-markers`."
    return problem.replace("set `data`", "give `--data`")


def predict_sheet(
    model_path: Path,
    samples: str,
    data: str | None,
    out: Path,
    aliases: Sequence[str] = (),
    check_markers: bool = True,
    fcs: bool = True,
) -> pd.DataFrame:
    """`aliases`, each "NAME=OTHER", add to the model's own."""
    model, problems = load_model(model_path), Problems()
    for tube in model.tubes.values():
        tube.calibration.settings = _relaxed(tube.calibration.settings, aliases, check_markers)
    sheet, data_folder = locate_sheet(samples, data)
    rows = read_sheet(sheet, data_folder, problems, model.outcome, is_to_predict=True).rows
    if len(model.tubes) == 1 and {row.tube for row in rows} == {"1"}:  # It may have no tube column.
        rows = [replace(row, tube=next(iter(model.tubes))) for row in rows]
    if unknown := dict.fromkeys(row.tube for row in rows if row.tube not in model.tubes):
        problems.add(
            f"{sheet}: has the tube {listing(unknown)}, but the model's tubes are "
            f"{listing(model.tubes)}. Correct the `tube` column."
        )
    calibrations = {name: tube.calibration for name, tube in model.tubes.items()}
    settings = next(iter(calibrations.values())).settings
    FileChecks([row for row in rows if row.tube in calibrations], settings, calibrations, problems)
    problems.found = [_for_predict(problem) for problem in problems.found]
    problems.refuse()
    inputs = [model_path, *(Path(source.path) for source in (sheet, *(row.source for row in rows)))]
    counted, folder = beside(out)
    if fcs and folder.exists() and not (folder / RESULTS_MARK).is_file():
        raise InputError(f"{folder}: was not made by `predict`. Choose another output.")
    rows = [replace(row, source=row.source_in_batch) for row in rows]
    cautions = _align_batches(model, rows)
    with replacing([out, counted], inputs) as drafts:
        tables = _tables(model, rows, cautions)
        for table, draft in zip(tables, drafts, strict=True):
            write_table(table, draft)
        if fcs:
            _export(model, rows, made := drafts[0].with_name(folder.name))
            move_into(made, folder, inputs)
    return tables[0]
