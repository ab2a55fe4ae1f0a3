"""From a configuration to a cohort, or to one error that lists everything wrong with either."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from levelgate.cohort.members import Cohort
from levelgate.errors import InputError, Problems, listing
from levelgate.io.sheet import Row, locate_sheet, read_sheet
from levelgate.io.source import Folder, Source
from levelgate.settings.load import load_settings
from levelgate.settings.preparation import CALIBRATION_FORMAT, Preparation
from levelgate.settings.workflow import Settings
from levelgate.simulate import design


@dataclass
class Intake:
    settings: Settings
    cohort: Cohort
    sheet: Source | None  # None: the cohort is simulated.
    pinned: dict[str, Any] = field(default_factory=dict)  # Each tube's recipe.


def results_folder(settings: Settings) -> Path:
    stem = Path(settings.samples or "demo").stem
    return Path(
        "results", settings.name or "".join(c if c.isalnum() or c in "-_" else "_" for c in stem)
    )


def take_in(config: Mapping[str, Any]) -> Intake:
    problems = Problems()
    settings = load_settings(config, problems)
    intake = Intake(settings, Cohort([]), None)
    with problems.gather():
        if settings.samples is None:
            intake.cohort = _simulated(settings)
        else:
            intake.sheet, folder = _locate(settings)
            found = len(problems.found)
            intake.cohort = Cohort(read_sheet(intake.sheet, folder, problems), settings.positive)
            if intake.cohort.rows:  # Class sizes say little while rows are missing.
                intake.cohort.check_classes(intake.sheet, problems, len(problems.found) == found)
    if intake.cohort.rows:
        _check_tube_names(settings, intake.cohort, problems)
        with problems.gather():
            intake.pinned = _pinned(settings, intake.cohort)
    if problems.found and intake.sheet:
        from levelgate.cohort.inspection import Inspection

        Inspection(intake.cohort.rows, settings.preparation(), {}, problems).check_cohort()
    problems.refuse()
    return intake


def _locate(settings: Settings) -> tuple[Source, Folder]:
    if (
        settings.thesis.aml_release
        and not settings.data
        and not Path(settings.samples or "").is_file()
    ):
        raise InputError(
            "The AML release is not here. Download FR-FCM-ZZYA from FlowRepository, with its "
            "attachments, and add `--config data=FOLDER_OR_ZIP`."
        )
    return locate_sheet(settings.samples or "", settings.data)


def _simulated(settings: Settings) -> Cohort:
    if (
        settings.data
        or settings.thesis.aml_release
        or settings.positive not in (None, design.POSITIVE)
    ):
        raise InputError(
            "The settings describe real data but give no sample sheet. Set `samples`, or run "
            "`levelgate init FOLDER` to write one."
        )
    folder = results_folder(settings) / "simulated"
    batches = ["A", "B"] if settings.simulation.batch_shift else [""]
    return Cohort(
        [
            Row(
                one.file(tube),
                str(one.number),
                one.condition,
                tube,
                batches[one.batch],
                "",
                Source(str(folder / one.folder / one.file(tube))),
            )
            for one in design.subjects(settings.simulation, settings.seed)
            for tube in settings.simulation.tubes
        ],
        design.POSITIVE,
    )


def _check_tube_names(settings: Settings, cohort: Cohort, problems: Problems) -> None:
    named = {
        "channels": list(settings.channels) if isinstance(settings.channels, dict) else [],
        "gates": [tube for gate in settings.gates for tube in gate.tubes or []],
        "studies.tubes": settings.studies.tubes or [],
    }
    for key, tubes in named.items():
        if unknown := [tube for tube in tubes if tube not in cohort.by_tube]:
            problems.add(
                f"The setting `{key}` names the tube {listing(unknown)}. "
                f"The cohort's tubes are {listing(cohort.by_tube)}."
            )


def _pinned(settings: Settings, cohort: Cohort) -> dict[str, Any]:
    if not (path := settings.calibration):
        return {}
    asked = settings.preparation().model_dump(mode="json")
    with Source(path).open() as file:
        try:
            stored = json.load(file)
            recipes = stored["tubes"]
            made_with = [Preparation(**recipes[tube]["settings"]) for tube in cohort.by_tube]
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path}: is not a calibration of the tubes {listing(cohort.by_tube)}. "
                "Give a copy of an earlier run's calibration.json."
            ) from None
    if stored.get("format", 1) not in range(1, CALIBRATION_FORMAT + 1):
        raise InputError(f"{path}: has format {stored['format']}. Upgrade levelgate.")
    earlier = [one.model_dump(mode="json") for one in made_with]
    if changed := [f"`{key}`" for key in asked if any(one[key] != asked[key] for one in earlier)]:
        raise InputError(
            f"{path}: was made with another {listing(changed)}. Restore that, or remove the "
            "setting `calibration`."
        )
    return recipes
