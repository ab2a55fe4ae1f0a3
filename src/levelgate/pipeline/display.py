"""A logger plugin for Snakemake: one line of progress, in place of a paragraph for each job.

Warnings and errors pass as they are, and Snakemake's own log still gets everything.
"""

import logging
import os
import sys
import time

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent, logger_plugin_module_prefix
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from levelgate.progress import HAS_DISPLAY

NAME = "levelgate"
_ANSWER = "is_answer"
_QUIET_SECONDS = 30  # Between the lines that a file or a pipe gets.


def register() -> None:
    LoggerPluginRegistry().register_plugin(
        logger_plugin_module_prefix + NAME, sys.modules[__name__]
    )


def say(answer: str) -> None:
    """Print the end of a run: after the display, if there is one."""
    if HAS_DISPLAY in os.environ:
        logging.getLogger("snakemake.logging").info(answer, extra={_ANSWER: True})
    else:
        print(answer, file=sys.stderr)


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        steps = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True))
        columns = BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), steps
        self._console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False)
        self._bar = Progress(*columns, console=self._console, refresh_per_second=2)
        self._task = self._bar.add_task("", start=False)
        self._running: dict[int, str] = {}
        self._last_line = time.monotonic()
        os.environ[HAS_DISPLAY] = "1"

    def emit(self, record: logging.LogRecord) -> None:
        about = vars(record)
        if about.get(_ANSWER):
            self._end_bar()
        if about.get(_ANSWER) or record.levelno >= logging.WARNING:
            self._console.out(self.format(record), highlight=False)
        elif record.getMessage().startswith("Nothing to be done"):
            self._console.out("All is up to date.", highlight=False)
        else:
            self._follow(about)

    def _follow(self, about: dict) -> None:
        match about.get("event"):
            case LogEvent.RUN_INFO:
                self._bar.update(self._task, total=about["stats"]["total"])
                self._bar.start_task(self._task)
                self._bar.start()
            case LogEvent.JOB_INFO:
                self._running[about["jobid"]] = about["rule_name"]
            case LogEvent.JOB_FINISHED:
                self._running.pop(about["job_id"], None)
            case LogEvent.PROGRESS:
                self._bar.update(self._task, completed=about["done"], total=about["total"])
        self._bar.update(self._task, description=", ".join(dict.fromkeys(self._running.values())))
        if not self._console.is_terminal and time.monotonic() - self._last_line > _QUIET_SECONDS:
            self._console.print(self._bar)
            self._last_line = time.monotonic()

    def _end_bar(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def close(self) -> None:
        self._end_bar()
        super().close()
