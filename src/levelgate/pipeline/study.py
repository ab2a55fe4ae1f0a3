"""From a configuration to the study that it describes."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from levelgate.cohort.batches import Guiding, further_guiding_rows, guiding_rows
from levelgate.cohort.classes import Classes
from levelgate.cohort.headers import Headers
from levelgate.cohort.read_design import read_design
from levelgate.cohort.samples import SampleTable, SheetRow
from levelgate.cohort.sheet import Sheet, locate_sheet, read_sheet
from levelgate.errors import InputError, Problems, listing
from levelgate.io.source import Source
from levelgate.pipeline.earlier_runs import pinned_calibrations, under_stored_model
from levelgate.pipeline.settings import Settings, load_settings
from levelgate.populations.names_file import GivenName, read_names
from levelgate.simulate import design as simulated


class Study:
    """Every fault of the settings or the sheet is added to `problems`."""

    def __init__(self, config: Mapping[str, Any], problems: Problems) -> None:
        self.settings = settings = load_settings(config, problems)
        self.is_simulated = settings.samples is None
        name = settings.name or re.sub(r"[^\w-]", "_", Path(settings.samples or "demo").stem)
        self.folder = Path("results", name)
        self.sheet: Source | None = None
        self.samples = SampleTable([])
        self.pinned: dict[str, Any] = {}  # Each tube's calibration, as it was stored.
        self.guiding: dict[str, Guiding] = {}  # Of each tube whose batches are aligned.
        self.given_names: list[GivenName] = []

        with problems.gather():
            self.content = (
                self._simulated_rows() if self.is_simulated else self._sheet_rows(problems)
            )
            self.samples = SampleTable(self.content.rows)
        if not self.samples.rows:
            return
        with problems.gather():
            self._read_design()
        _check_tube_names(settings, self.samples, problems)
        with problems.gather():
            if settings.populations_from:
                self.settings, self.pinned = under_stored_model(settings, self.samples, self.folder)
            else:
                self.settings, self.pinned = pinned_calibrations(settings, self.samples)
            self._plan_alignment()
        if settings.population_names:
            with problems.gather():
                self.given_names = read_names(Source(settings.population_names))

    def _plan_alignment(self) -> None:
        by_tube, way = self.samples.by_tube, self.settings.normalisation
        tubes = list(by_tube) if way == "batches" else []
        if way == "auto":
            tubes = [tube for tube, rows in by_tube.items() if any(row.control for row in rows)]
            way = "batches" if tubes else "none"
            self.settings = self.settings.model_copy(update={"normalisation": way})
        for tube in tubes:
            own = by_tube[tube]
            if not self.pinned:
                self.guiding[tube] = guiding_rows(own)
            elif stored := self.pinned[tube]["alignment"]:
                known = stored["corrections"], stored["materials"]
                self.guiding[tube] = further_guiding_rows(own, *known)

    def _read_design(self) -> None:
        asked = self.settings
        if self.is_simulated and asked.outcome == "condition":
            asked = asked.model_copy(update={"positive": simulated.POSITIVE})
        try:
            self.design = read_design(self.content, asked)
        except InputError as error:
            raise InputError(f"{self.sheet or 'The simulated sheet'}: {error}") from None
        self.classes = Classes.of(self.design, self.samples, asked.positive is not None)
        self.why_no_classifier = self.classes.why_absent(self.design, self.samples)

    def _sheet_rows(self, problems: Problems) -> Sheet:
        samples, data = self.settings.samples or "", self.settings.data
        if self.settings.thesis.aml_release and not data and not Path(samples).is_file():
            raise InputError(
                "The AML release is not here. Download FR-FCM-ZZYA from FlowRepository, with its "
                "attachments, and add `--config data=FOLDER_OR_ZIP`."
            )
        self.sheet, folder = locate_sheet(samples, data)
        outcome = self.settings.outcome
        column = outcome if isinstance(outcome, str) else "condition"
        has_model = bool(self.settings.populations_from or self.settings.calibration)
        return read_sheet(self.sheet, folder, problems, column, has_model=has_model)

    def _simulated_rows(self) -> Sheet:
        settings = self.settings
        has_other_conditions = settings.positive not in (None, simulated.POSITIVE)
        if settings.data or settings.thesis.aml_release or has_other_conditions:
            raise InputError(
                "The settings describe real data but give no sample sheet. Set `samples`, or run "
                "`levelgate init FOLDER` to write one."
            )
        rows = []
        for row in simulated.sheet(settings.simulation, settings.seed):
            path = self.folder / "simulated" / row["file"]
            about = row["subject"], row["condition"], row["tube"], row.get("batch", ""), ""
            rows.append(SheetRow(path.name, *about, Source(str(path))))
        header = ["file", "subject", "condition", "tube", "batch"]
        return Sheet(rows, Headers.find("", [(1, header)])[1], [])


def _check_tube_names(settings: Settings, samples: SampleTable, problems: Problems) -> None:
    named = {
        "channels": list(settings.channels) if isinstance(settings.channels, dict) else [],
        "state_markers": list(state) if isinstance(state := settings.state_markers, dict) else [],
        "gates": [tube for gate in settings.gates for tube in gate.tubes or []],
        "studies.tubes": settings.studies.tubes or [],
    }
    for key, tubes in named.items():
        if unknown := [tube for tube in tubes if tube not in samples.by_tube]:
            problems.add(
                f"The setting `{key}` names the tube {listing(unknown)}. "
                f"The cohort's tubes are {listing(samples.by_tube)}."
            )
