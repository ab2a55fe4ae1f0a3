"""A logger plugin for Snakemake: one line of progress, in place of a paragraph for each job.

A failed job gets a line too. Other warnings and errors pass as they are, and Snakemake's own log
still gets everything.
"""

import logging
import os
import re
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
# What Snakemake says round every failed job, and of our own defaults.
_NOISE = re.compile(
    "CalledProcessError in|Exiting because a job|At least one job did not"
    "|^Config file .* extended|^Assuming unrestricted"
)
_KILLED = re.compile(r"died with <Signals\.(\w+)")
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
    writes_to_stream = has_filter = True
    writes_to_file = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        rest = Column(no_wrap=True, ratio=1)
        steps = TextColumn("{task.description}", markup=False, table_column=rest)
        columns = BarColumn(16), MofNCompleteColumn(), TimeElapsedColumn(), steps
        self._console = Console(stderr=True, highlight=False)
        self._has_bar = not self.common_settings.quiet
        self._bar = Progress(*columns, console=self._console, refresh_per_second=2, expand=True)
        self._task = self._bar.add_task("", start=False)
        self._is_running = False  # Snakemake may have been asked for something else.
        self._is_interrupted = False
        self._running: dict[int, str] = {}
        self._failed: set[int] = set()
        self._last_line = time.monotonic()
        os.environ[HAS_DISPLAY] = "1"

    def emit(self, record: logging.LogRecord) -> None:
        about, message = vars(record), record.getMessage()
        self._is_running |= about.get("event") == LogEvent.WORKFLOW_STARTED
        killed = _KILLED.search(message)
        if about.get(_ANSWER):
            self._end_bar()
            self._console.out(message)
        elif "on user request" in message or (killed and killed[1] == "SIGINT"):
            self._is_interrupted = True
        elif killed:
            self._console.out(f"A job was ended by {killed[1]}. It may have run out of memory.")
        elif about.get("event") == LogEvent.JOB_ERROR:
            self._report_failure(about)
        elif _NOISE.search(message):
            pass
        elif record.levelno >= logging.WARNING or not self._is_running:
            self._console.out(self.format(record))
        elif message.startswith("Nothing to be done"):
            self._console.out("All is up to date.")
        elif self._has_bar:
            self._follow(about)

    def _report_failure(self, about: dict) -> None:
        """Once, though Snakemake repeats it at the end. A cluster's message says why."""
        if not self._is_interrupted and about["jobid"] not in self._failed:
            logs, why = ", ".join(about["log"]), about["rule_msg"] or ""
            self._console.out(f"The rule {about['rule_name']} failed. Log: {logs} {why}".rstrip())
        self._failed.add(about["jobid"])

    def _follow(self, about: dict) -> None:
        match about.get("event"):
            case LogEvent.RUN_INFO:
                self._bar.update(self._task, total=about["stats"]["total"])
                self._bar.start_task(self._task)
                self._bar.start()
            case LogEvent.JOB_INFO:
                self._running[about["jobid"]] = about["rule_name"]
                self._failed.discard(about["jobid"])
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
        if self._is_interrupted:
            self._console.out("Interrupted. Run again to go on: finished steps are kept.")
            self._is_interrupted = False
        super().close()
