"""What `levelgate init` does: a configuration and a sheet, from the files' headers."""

import csv
import json
import re
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment
from natsort import natsorted

from levelgate.cohort.checks import FileChecks
from levelgate.cohort.samples import CALIBRATION_FILES, SheetRow
from levelgate.cohort.sheet import is_sheet
from levelgate.errors import InputError, Problems, listing
from levelgate.io.channels import Channel
from levelgate.io.fcs import separate_data_sets
from levelgate.io.read import read_header
from levelgate.io.sample import Header
from levelgate.io.source import EXCEL_SUFFIXES, FCS_SUFFIXES, TEXT_SUFFIXES, Folder, Source
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.panel import column_of, other_markers
from levelgate.preprocess.roles import roles
from levelgate.preprocess.survey import ChannelSurvey
from levelgate.settings.preparation import Preparation

_CONTROL = re.compile(r"compensation.?control|single.?stain|stained.?control", re.I)
_NEXT_STEPS = """Next:
1. In {sheet}, check each subject, and fill in the conditions if there are any.
2. In {config}, look over the comparison, the channels and the gates.
3. Run: levelgate run --configfile {config}"""


@dataclass
class _Tube:
    files: list[str]  # A file with several data sets comes once for each.
    headers: list[Header]


def write_sheet_and_config(folder: Path, out: Path) -> str:
    """Write config.yaml and samples.csv in `out`, and say what to do next."""
    config, sheet = out / "config.yaml", out / "samples.csv"
    if taken := [path for path in (config, sheet) if path.exists() or path.is_symlink()]:
        raise InputError(
            f"{listing(taken)}: already there, and left as is. Choose another folder with -o."
        )
    tubes, skipped = _group(Folder(folder))
    if not tubes:
        raise InputError(
            "\n".join([f"{folder}: holds no FCS file or event table that can be used.", *skipped])
        )
    rows = [
        SheetRow(name, subject, "", str(number), "", "", header.source)
        for number, (tube, subjects) in enumerate(zip(tubes, _subjects(tubes), strict=True), 1)
        for name, header, subject in zip(tube.files, tube.headers, subjects, strict=True)
    ]
    # Under the names that a run will give them, so that it decides on the same files.
    named = [
        replace(r, file=f"{r.file}#{r.source.dataset}") if r.source.dataset else r for r in rows
    ]
    checks = FileChecks(named, Preparation(), {}, problems := Problems())
    checks.check_cohort()
    out.mkdir(parents=True, exist_ok=True)
    _write_sheet(sheet, rows)
    paths = [path if out == Path() else path.absolute() for path in (sheet, folder)]
    with config.open("x", encoding="utf-8") as file:
        file.write(_configuration(tubes, checks.calibrations, samples=paths[0], data=paths[1]))
    lines = [f"Left out: {reason}" for reason in skipped] + checks.lines
    lines += [f"Check: {problem}" for problem in problems.found[:20]]
    next_steps = _NEXT_STEPS.format(sheet=sheet, config=config)
    return "\n".join([*lines, f"Files: {len(rows)}. Tubes: {len(tubes)}. {next_steps}"])


def _write_sheet(path: Path, rows: list[SheetRow]) -> None:
    columns = ["file", "subject", "condition", "tube"]
    if any(row.source.dataset for row in rows):
        columns.insert(1, "dataset")
    with path.open("x", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        for row in natsorted(rows, key=lambda row: (row.file, row.source.dataset or 0)):
            name = f"./{row.file}" if row.file[0] in "=+-@#" else row.file
            writer.writerow(vars(row) | {"file": name, "dataset": row.source.dataset})


def _group(folder: Folder) -> tuple[list[_Tube], list[str]]:
    names = natsorted(folder.files)
    candidates = [name for name in names if folder.files[name].suffix in FCS_SUFFIXES]
    candidates = candidates or [
        name for name in names if folder.files[name].suffix in TEXT_SUFFIXES + EXCEL_SUFFIXES
    ]
    tubes: list[_Tube] = []
    problems = Problems()
    for name in candidates:
        source = folder.files[name]
        with problems.gather():
            if _CONTROL.search(name):
                raise InputError(f"{source}: looks like a compensation control.")
            if source.suffix not in FCS_SUFFIXES and is_sheet(source):
                raise InputError(f"{source}: looks like a sheet of subjects.")
            datasets = separate_data_sets(source) if source.suffix in FCS_SUFFIXES else []
            for part in [replace(source, dataset=number) for number in datasets] or [source]:
                with problems.gather():
                    _add(tubes, name, part)
    return tubes, problems.found


def _add(tubes: list[_Tube], name: str, source: Source) -> None:
    header = read_header(source)
    if header.is_empty or not _panel(tuple(header.channels)):
        raise InputError(f"{source}: has no events.")
    tube = next((one for one in tubes if _same_panel(one.headers[0], header)), None)
    if tube is None:
        tubes.append(tube := _Tube([], []))
    tube.files.append(name)
    tube.headers.append(header)


@cache
def _panel(channels: tuple[Channel, ...]) -> list[Channel]:
    pairs = zip(channels, roles(channels), strict=True)
    return [channel for channel, role in pairs if role.defines_populations]


def _same_panel(one: Header, other: Header) -> bool:
    """Whether a run would accept each file in a tube calibrated on the other."""
    for ours, theirs in (one, other), (other, one):
        panel = _panel(tuple(ours.channels))
        if any(column_of(theirs, channel.name, {}) is None for channel in panel):
            return False
        if other_markers(theirs, panel, {}):
            return False
    return True


def _subjects(tubes: list[_Tube]) -> list[list[str]]:
    """A guess: each file's path, less the words that only say which tube it is."""

    def words_of(name: str, header: Header) -> list[str]:
        stem = f"{Path(name).with_suffix('')} {header.source.dataset or ''}"
        return re.split(r"[/_\s-]+", stem.strip())

    words = [list(map(words_of, tube.files, tube.headers, strict=True)) for tube in tubes]
    shared = [set.intersection(*map(set, own)) if len(own) > 1 else set() for own in words]
    everywhere = set.intersection(*shared)

    def subject(name: list[str], of_tube: set[str]) -> str:
        telling = [word for word in name if word in everywhere or word not in of_tube]
        return "_".join(telling).lstrip("=+@") or "_".join(name)

    pairs = zip(words, shared, strict=True)
    return [[subject(name, of_tube) for name in own] for own, of_tube in pairs]


def _configuration(tubes: list[_Tube], calibrations: dict[str, Calibration], **paths: Path) -> str:
    channels, gates = [], []
    for number, tube in enumerate(tubes, 1):
        if calibration := calibrations.get(str(number)):
            channels.append((str(number), len(tube.files), calibration.chosen))
            survey = ChannelSurvey(tube.headers[:CALIBRATION_FILES], Preparation())
            gates += [(str(number), gate) for gate in survey.proposed_gates()]
    name = re.sub(r"\W+", "_", paths["data"].absolute().stem) or "cohort"
    templates = Environment(trim_blocks=True, keep_trailing_newline=True)
    # JSON is YAML, whatever a name holds.
    templates.filters["quoted"] = partial(json.dumps, ensure_ascii=False, default=str)
    template = templates.from_string(Path(__file__).with_name("config.yaml.jinja").read_text())
    return template.render(name=name, channels=channels, gates=gates, **paths)
