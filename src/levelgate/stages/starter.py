"""What `levelgate init` does: a configuration and a sheet, from the files' headers."""

import csv
import json
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from natsort import natsorted

from levelgate.cohort.inspection import Inspection
from levelgate.cohort.members import CALIBRATION_FILES
from levelgate.errors import InputError, Problems, listing
from levelgate.io.channels import Channel
from levelgate.io.fcs import separate_data_sets
from levelgate.io.read import read_header
from levelgate.io.sample import Header
from levelgate.io.sheet import Row, is_sheet
from levelgate.io.source import EXCEL_SUFFIXES, FCS_SUFFIXES, TEXT_SUFFIXES, Folder, Source
from levelgate.preprocess.panel import column_of, other_markers
from levelgate.preprocess.recipe import Recipe
from levelgate.preprocess.roles import roles
from levelgate.preprocess.survey import Survey
from levelgate.settings.preparation import Preparation

_CONTROL = re.compile(r"compensation.?control|single.?stain|stained.?control", re.I)


@dataclass
class _Tube:
    files: list[str]  # A file with several data sets comes once for each.
    headers: list[Header]


def write_starter(folder: Path, out: Path) -> str:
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
        Row(name, subject, "", str(number), "", "", header.source)
        for number, (tube, subjects) in enumerate(zip(tubes, _subjects(tubes), strict=True), 1)
        for name, header, subject in zip(tube.files, tube.headers, subjects, strict=True)
    ]
    # Under the names that a run will give them, so that it decides on the same files.
    named = [
        replace(r, file=f"{r.file}#{r.source.dataset}") if r.source.dataset else r for r in rows
    ]
    inspection = Inspection(named, Preparation(), {}, problems := Problems())
    inspection.check_cohort()
    out.mkdir(parents=True, exist_ok=True)
    _write_sheet(sheet, rows)
    paths = [path if out == Path() else path.absolute() for path in (sheet, folder)]
    with config.open("x", encoding="utf-8") as file:
        file.write(_configuration(tubes, inspection.recipes, *paths))
    return "\n".join(
        [
            *(f"Left out: {reason}" for reason in skipped),
            *inspection.lines,
            *(f"Check: {problem}" for problem in problems.found[:20]),
            f"Files: {len(rows)}. Tubes: {len(tubes)}. Next:",
            f"1. In {sheet}, check each subject and fill in the conditions.",
            f"2. In {config}, set `positive` to the condition of interest, and look over the "
            "channels and the proposed gates.",
            f"3. Run: levelgate run --configfile {config}",
        ]
    )


def _write_sheet(path: Path, rows: list[Row]) -> None:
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
    words = [
        [
            re.split(
                r"[/_\s-]+", f"{Path(name).with_suffix('')} {header.source.dataset or ''}".strip()
            )
            for name, header in zip(tube.files, tube.headers, strict=True)
        ]
        for tube in tubes
    ]
    shared = [set.intersection(*map(set, own)) if len(own) > 1 else set() for own in words]
    everywhere = set.intersection(*shared)
    return [
        [
            "_".join(word for word in name if word in everywhere or word not in common).lstrip(
                "=+@"
            )
            or "_".join(name)
            for name in own
        ]
        for own, common in zip(words, shared, strict=True)
    ]


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON is YAML, whatever a name holds.


def _configuration(tubes: list[_Tube], recipes: dict[str, Recipe], sheet: Path, data: Path) -> str:
    name = re.sub(r"\W+", "_", data.absolute().stem) or "cohort"
    lines = [
        "# Every setting is listed in levelgate's config/README.md.",
        f"name: {_quoted(name)}  # results go to results/{name}/",
        f"samples: {_quoted(str(sheet))}",
        f"data: {_quoted(str(data))}",
        "",
        "# The condition that counts as positive, as the sheet spells it. All others are negative.",
        "positive:",
        "",
        "# Each tube's channels. Remove any that should not define populations.",
        "channels:",
    ]
    gates = []
    for number, tube in enumerate(tubes, 1):
        if recipe := recipes.get(str(number)):
            markers = [channel.stain or channel.short_name for channel in recipe.chosen]
            lines += [
                f"  # {len(tube.files)} files: {_quoted(markers)}",
                f'  "{number}": {_quoted([channel.name for channel in recipe.chosen])}',
            ]
            survey = Survey(tube.headers[:CALIBRATION_FILES], Preparation())
            gates += [
                f"#   - {{kind: {gate.kind}, channels: {_quoted(gate.channels)}, "
                f'tubes: ["{number}"]}}'
                for gate in survey.proposed_gates()
            ]
    if gates:
        lines += [
            "",
            "# These gates remove beads, doublets and dead cells. To apply them, remove each",
            "# line's leading '# '.",
            "# gates:",
            *gates,
        ]
    lines += [
        "",
        "# compensation: file  # each file's own matrix; or none, or the path of a matrix",
        "# transform: {kind: arcsinh, cofactor: 150}  # default: logicle on fluorescence",
        "# export: {fcs: true}  # the files again, with a population channel",
    ]
    return "\n".join(lines) + "\n"
