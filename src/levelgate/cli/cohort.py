"""`levelgate run`, `levelgate init` and `levelgate predict`."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from levelgate.errors import InputError

_PACKAGE = Path(__file__).parents[1]


def workflow_root() -> Path:
    """The folder that holds workflow/: inside an installed package, or else the checkout."""
    return _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]


def _values_of(option: str, arguments: list[str]) -> Iterator[str]:
    """The values that follow an option, up to the next option. `option` is a pattern."""
    is_listed = False
    for argument in arguments:
        if argument.startswith("-"):
            name, _, argument = argument.partition("=")
            is_listed = bool(re.fullmatch(option, name))
        if is_listed and argument:
            yield argument


def _check_configuration(arguments: list[str]) -> None:
    """Snakemake reads the configuration before the workflow can, and fails with a traceback."""
    import yaml

    for setting in _values_of("--config|-C", arguments):
        if not re.match(r"[\w-]+=", setting):
            raise InputError(
                f"--config has '{setting}'. Write `repeats=20` or `'svm={{folds: 3}}'`, and put "
                "targets before --config."
            )
    for path in _values_of("--configfiles?", arguments):
        try:
            settings = yaml.safe_load(Path(path).read_text("utf-8"))
        except UnicodeDecodeError:
            raise InputError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from None
        except yaml.YAMLError as error:
            raise InputError(f"{path}: is not valid YAML. Correct it.\n{error}") from None
        if not isinstance(settings, dict):
            raise InputError(f"{path}: holds no settings. Write lines like `name: mine`.")


def run(context: Context) -> None:
    """Run the workflow in this folder. Takes all of Snakemake's arguments.

    It reads ./config.yaml unless given --configfile or samples=. With neither it runs the
    simulated demo. --profile slurm, sge, pbs and lsf mean the shipped profiles.
    """
    root, given = workflow_root(), list(context.args)
    for at, argument in enumerate(given[1:], 1):
        shipped = root / "profiles" / argument.removeprefix("profiles/")
        if given[at - 1] == "--profile" and not Path(argument).exists() and shipped.is_dir():
            given[at] = str(shipped)
    options = []
    is_configured = any(argument.startswith(("--configfile", "samples=")) for argument in given)
    if not is_configured and Path("config.yaml").is_file():
        print("Using config.yaml", file=sys.stderr)
        options += ["--configfile", "config.yaml"]
    _check_configuration([*given, *options])
    if not any(
        argument.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for argument in given
    ):
        options += ["--cores", "all"]
    options += ["--workflow-profile", str(root / "profiles/default")]
    options += ["--snakefile", str(root / "workflow/Snakefile")]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *options, *given])


def init(
    folder: Annotated[Path, Argument(help="A folder or zip of FCS files or event tables.")],
    out: Annotated[Path, Option("--out", "-o", help="Where to write the two files.")] = Path(),
) -> None:
    """Write config.yaml, and a sample sheet to fill in, from the files in a folder."""
    from levelgate.cohort.init import write_sheet_and_config

    print(write_sheet_and_config(folder, out))


def predict(
    model: Annotated[Path, Argument(help="The model.npz of a run.")],
    sheet: Annotated[str, Argument(help="A sample sheet. It needs only `file`.")],
    out: Annotated[Path, Option("--out", "-o", help="The table to write.")],
    data: Annotated[
        str | None, Option(help="The folder or zip of the files. Default: the sheet's.")
    ] = None,
    alias: Annotated[
        list[str] | None, Option(help="Another name of a marker or channel: CD303=BDCA2.")
    ] = None,
    check_markers: Annotated[
        bool, Option(help="Refuse a file whose markers are not the model's.")
    ] = True,
    fcs: Annotated[
        bool, Option(help="Write each file again, with a population channel, in OUT_fcs/.")
    ] = True,
) -> None:
    """Count, label and score new subjects. For research: this is not a diagnostic device."""
    from levelgate.model.prediction import beside, predict_sheet

    table = predict_sheet(model, sheet, data, out, alias or [], check_markers, fcs)
    for row in table[table.warning != ""].itertuples():
        print(f"Warning: subject {row.subject}: {row.warning}", file=sys.stderr)
    if "score" in table:
        print(f"{table.score.notna().sum()} of {len(table)} scored. Written to {out}")
    else:
        print(f"The model has no classifier, so nobody is scored. Shares are written to {out}")
    counted, folder = beside(out)
    print(f"Counts and medians: {counted}")
    if fcs:
        print(f"Labelled files: {folder}/")
