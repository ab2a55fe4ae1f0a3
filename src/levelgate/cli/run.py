"""`levelgate run`: Snakemake, with the shipped workflow and profiles, and a progress display."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path

from typer import Context

from levelgate.errors import InputError
from levelgate.pipeline.forks import start_server

_PACKAGE = Path(__file__).parents[1]
_NOT_HERE = ("-n", "--dry", "--profile", "--executor")  # No job then runs on this machine.
_ASKING_FOR_OTHER_OUTPUT = ["debug_dag", "dryrun", "logger", "printshellcmds", "verbose"]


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
    simulated demo. --profile slurm, sge, pbs and lsf mean the shipped profiles. With -p it
    prints what Snakemake does of each job, in place of the progress display.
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
    if not any(argument.startswith(_NOT_HERE) for argument in given):
        start_server()
    _snakemake([*options, *given])


def _snakemake(arguments: list[str]) -> None:
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    from levelgate.pipeline import display

    display.register()
    try:
        with _without_lines("Using workflow specific profile"):
            parser, args = parse_args(arguments)
        if not any(vars(args)[name] for name in _ASKING_FOR_OTHER_OUTPUT):
            args.logger = [display.NAME]
        sys.exit(not args_to_api(args, parser))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        print_exception(error)
        sys.exit(1)


@contextmanager
def _without_lines(start: str) -> Iterator[None]:
    try:
        with redirect_stderr(StringIO()) as said:
            yield
    finally:
        lines = said.getvalue().splitlines(keepends=True)
        sys.stderr.writelines(line for line in lines if not line.startswith(start))
