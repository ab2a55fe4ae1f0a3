"""The `levelgate` command. Each subcommand imports its libraries only when it runs."""

import sys

import typer

from levelgate.errors import InputError

app = typer.Typer(
    help="From flow cytometry files to cell populations, a score per subject, and figures.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"levelgate: {error}")
