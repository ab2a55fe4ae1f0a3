"""What `levelgate init` does: a configuration and a sheet, from the files' headers."""

import csv
import json
import re
from dataclasses import dataclass
from pathlib import Path

from natsort import natsorted

from levelgate.errors import InputError, Problems, listing
from levelgate.io.channels import default_channels
from levelgate.io.read import read_header
from levelgate.io.sample import Header
from levelgate.io.sheet import is_sheet
from levelgate.io.source import EXCEL_SUFFIXES, FCS_SUFFIXES, TEXT_SUFFIXES, Folder
from levelgate.preprocess.gating import area_and_height
from levelgate.preprocess.panel import same_panel

_CONTROL = re.compile(r"compensation.?control|single.?stain|stained.?control", re.I)
_VIABILITY = re.compile(
    r"live|dead|l/d|viab|zombie|ghost|7.?aad|dapi|propidium|\bpi\b|sytox|\bfv[ds]", re.I
)


@dataclass
class _Tube:
    header: Header
    files: list[str]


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
    out.mkdir(parents=True, exist_ok=True)
    with sheet.open("x", encoding="utf-8-sig", newline="") as file:
        rows = [
            (f"./{name}" if name[0] in "=+-@#" else name, subject, "", number)
            for number, (tube, subjects) in enumerate(zip(tubes, _subjects(tubes), strict=True), 1)
            for name, subject in zip(tube.files, subjects, strict=True)
        ]
        csv.writer(file).writerows([("file", "subject", "condition", "tube"), *natsorted(rows)])
    paths = [path if out == Path() else path.absolute() for path in (sheet, folder)]
    with config.open("x", encoding="utf-8") as file:
        file.write(_configuration(tubes, *paths))
    return "\n".join(
        [
            *(f"Left out: {reason}" for reason in skipped),
            f"Files: {len(rows)}. Tubes: {len(tubes)}. Next:",
            f"1. In {sheet}, check each subject and fill in the conditions.",
            f"2. In {config}, set `positive` to the condition of interest.",
            f"3. Run: levelgate run --configfile {config}",
        ]
    )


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
            header = read_header(source)
            if header.is_empty or not default_channels(header.channels):
                raise InputError(f"{source}: has no events.")
            if not (tube := next((one for one in tubes if same_panel(one.header, header)), None)):
                tubes.append(tube := _Tube(header, []))
            tube.files.append(name)
    return tubes, problems.found


def _subjects(tubes: list[_Tube]) -> list[list[str]]:
    """A guess: each file's path, less the words that only say which tube it is."""
    words = [
        [re.split(r"[/_\s-]+", str(Path(name).with_suffix(""))) for name in tube.files]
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


def _configuration(tubes: list[_Tube], sheet: Path, data: Path) -> str:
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
        chosen = default_channels(tube.header.channels)
        markers = _quoted([channel.label for channel in chosen])
        lines += [
            f"  # {len(tube.files)} files: {markers}",
            f'  "{number}": {_quoted([one.name for one in chosen])}',
        ]
        proposals = [("singlets", area_and_height(tube.header.channels))]
        proposals += [
            ("viability", [one.name])
            for one in chosen
            if _VIABILITY.search(f"{one.name} {one.marker}")
        ][:1]
        gates += [
            f'#   - {{kind: {kind}, channels: {_quoted(names)}, tubes: ["{number}"]}}'
            for kind, names in proposals
            if names
        ]
    if gates:
        lines += [
            "",
            "# These gates suit the panels. To apply them, remove each line's leading '# '.",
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
