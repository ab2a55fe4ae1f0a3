"""The `levelgate` command. Each subcommand imports its libraries only when it runs."""

import re
import sys
from pathlib import Path

from typer import Typer

from levelgate.cli.cohort import init, predict
from levelgate.cli.gates import LISTS, explore, gate
from levelgate.cli.run import run
from levelgate.errors import InputError
from levelgate.io.source import SUFFIXES

app = Typer(
    help="From flow cytometry files to cell populations, a score per subject, and figures.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run)
for command in (init, predict, gate, explore):
    app.command()(command)


def _one_value_each(arguments: list[str]) -> list[str]:
    """Typer wants `--channels A --channels B` where people write `--channels A B`.

    A file, which may follow such a list, is no part of it.
    """
    spread, option = [], ""
    for argument in arguments:
        if Path(argument).suffix.lower() in SUFFIXES:
            option = ""
        if re.match(r"--?[a-z]", argument):
            option = argument if argument in LISTS else ""
            spread += [] if option else [argument]
        else:
            spread.append(f"{option}={argument}" if option else argument)
    return spread


def main() -> None:
    arguments = sys.argv[1:]
    try:
        app(arguments if arguments[:1] == ["run"] else _one_value_each(arguments), "levelgate")
    except (InputError, OSError) as error:
        sys.exit(f"{type(error).__name__}: {error}")
