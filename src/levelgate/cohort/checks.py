"""Reading every file's header and first events before any long job starts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from levelgate.cohort.samples import SampleTable, SheetRow
from levelgate.errors import Problems, listing, suggestion
from levelgate.io.channels import Channel
from levelgate.io.read import read_header
from levelgate.io.sample import Header
from levelgate.preprocess.calibrate import outline
from levelgate.preprocess.calibration import Calibration, Unmixing
from levelgate.preprocess.channel_table import channel_lines
from levelgate.preprocess.copies import Sketch, refuse_copies
from levelgate.preprocess.panel import column_of, describe_other_markers, is_known, other_markers
from levelgate.settings.preparation import Preparation


class FileChecks:
    """Adds to `problems` each file that does not fit its tube's calibration, given or not."""

    def __init__(
        self,
        rows: Sequence[SheetRow],
        settings: Preparation,
        calibrations: Mapping[str, Calibration],
        problems: Problems,
    ) -> None:
        self.settings, self.problems = settings, problems
        self.calibrations = dict(calibrations)
        self.lines: list[str] = []  # How each tube will be read.
        self._first_headers: dict[str, Header] = {}
        self._sketches: dict[str, Sketch] = {}
        self._channels: dict[str, dict[Channel, None]] = defaultdict(dict)  # By tube.
        self._samples = SampleTable(rows)
        for tube in self._samples.by_tube:
            self._inspect_tube(tube)

    def _header(self, row: SheetRow) -> Header | None:
        with self.problems.gather():
            header = read_header(row.source, self.settings.dataset)
            _ = header.first_events
            self._channels[row.tube] |= dict.fromkeys(header.channels)
            return header
        return None

    def _inspect_tube(self, tube: str) -> None:
        some = {row: self._header(row) for row in self._samples.calibration_rows(tube)}
        if (
            readable := [header for header in some.values() if header]
        ) and tube not in self.calibrations:
            self._first_headers[tube] = readable[0]
            with self.problems.gather():
                self.calibrations[tube] = outline(self.settings, tube, readable)
        calibration, origins = self.calibrations.get(tube), []
        for row in self._samples.by_tube[tube]:
            header = some[row] if row in some else self._header(row)
            if header and calibration:
                with self.problems.gather():
                    origins.append(self._inspect_file(row, header, calibration).origin)
        if calibration and origins:
            self.lines.append(f"Tube {tube}, {len(origins)} files:")
            self.lines += [f"  {line}" for line in channel_lines(calibration, origins)]

    def _inspect_file(self, row: SheetRow, header: Header, calibration: Calibration) -> Unmixing:
        plan = calibration.plan(header)
        for gate in calibration.gates:
            if gate.settings.kind == "file":
                gate.users_gate().strategy(header.source)
        self._sketches[row.file] = Sketch.of(header.first_events[:, plan.columns])
        return plan

    def check_cohort(self) -> None:
        """The further checks of a cohort that is to be analysed, and not just scored."""
        refuse_copies(self._sketches, self.problems)
        for calibration in self.calibrations.values():
            for gate in calibration.gates:
                with self.problems.gather():
                    gate.require_unchanged_file()
        self._require_channels("transform.channels", self.settings.transform.channels)
        if isinstance(state := self.settings.state_markers, dict):
            for tube, names in state.items():
                self._require_channels("state_markers", names, tube)
        else:
            self._require_channels("state_markers", state or [])
        by_tube = self._samples.by_tube
        subjects = {tube: {row.subject for row in rows} for tube, rows in by_tube.items()}
        first, *others = [tube for tube in self._first_headers if tube in self.calibrations] or [""]
        for tube in (one for one in others if not subjects[one] & subjects[first]):
            header, calibration = self._first_headers[tube], self.calibrations[first]
            difference = panel_difference(header, calibration, self.settings)
            self.problems.add(f"Tubes {first} and {tube} have no subject in common. {difference}")

    def _require_channels(self, setting: str, names: Iterable[str], tube: str = "") -> None:
        """Each must be in some file of this tube, or else of any."""
        tubes = [tube] if tube else list(self._channels)
        seen = list(dict.fromkeys(channel for one in tubes for channel in self._channels[one]))
        for name in names if seen else []:
            if not is_known(seen, name, self.settings.aliases):
                known = dict.fromkeys(
                    text for one in seen for text in (one.stain or one.name, one.name)
                )
                where = f" of tube {tube}" if tube else ""
                self.problems.add(
                    f"The setting `{setting}` names '{name}', which no file{where} has. "
                    f"{suggestion(name, list(known))}"
                )


def panel_difference(header: Header, calibration: Calibration, settings: Preparation) -> str:
    """Why a file is not of a calibration's tube and, if little differs, what would make it so."""
    pairs = other_markers(header, calibration.chosen, settings.aliases)
    names = [channel.name for channel in calibration.chosen]
    lacking = [name for name in names if column_of(header, name, settings.aliases) is None]
    stained = sum(not channel.is_scatter for channel in calibration.chosen)
    if 2 * (len(pairs) + len(lacking)) > stained:
        return "If they are two panels of the same people, correct the subjects."
    then = "Then give all these files one `tube`."
    if pairs:
        differences, cure = describe_other_markers(pairs)
        return f"In {header.source}, {differences}. {cure} {then}"
    if lacking:
        cure = "If only names differ, set `aliases`."
        return f"{header.source} lacks {listing(lacking)}. {cure} {then}"
    return f"If they are one panel, set `channels` to those that all files have. {then}"
