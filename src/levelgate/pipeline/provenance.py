"""What each result was made from, recorded among the results.

A job's record holds its code's fingerprint, its parameters, and for each input either the digest of
the record that its maker should have, or a checksum. So a change anywhere upstream shows in it,
whatever the files' dates say, and whether or not `.snakemake/` has survived.
"""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import snakemake.workflow
from pydantic_core import to_json
from snakemake.exceptions import InputFunctionException
from snakemake.iocontainers import OutputFiles
from snakemake.persistence import ParamsChange
from snakemake.settings.types import RerunTrigger

from levelgate.errors import listing
from levelgate.io.source import Source
from levelgate.pipeline.code import fingerprint
from levelgate.pipeline.digests import digest
from levelgate.pipeline.job import DELIVERED

Wildcards = tuple[tuple[str, str], ...]


def _brief(value: object) -> object:
    """A value as JSON would hold it or, if that is long, its digest."""
    text = to_json(value, inf_nan_mode="strings")
    return json.loads(text) if len(text) <= 300 else digest(value)


def _frozen(wildcards: Mapping[str, str]) -> Wildcards:
    return tuple(sorted(wildcards.items()))


class Provenance:
    def __init__(self, workflow: Any, results: Path) -> None:
        self._workflow, self._results = workflow, results
        self._made_from = cache(self._ingredients)
        self._version = cache(self._version_of)

    def _ingredients(self, name: str, wildcards: Wildcards) -> dict[str, object]:
        """What a job would be made from now."""
        rule = self._workflow.get_rule(name)
        inputs = rule.expand_input(dict(wildcards))[0]
        params = rule.expand_params(dict(wildcards), inputs, OutputFiles(), None)[0]
        script = Path(rule.basedir.get_path_or_uri(secret_free=True), rule.script)
        modules = {type(value).__module__ for value in params}
        if method := dict(wildcards).get("method"):  # The script loads it by name.
            modules.add(f"levelgate.methods.{method}")
        found: dict[str, object] = {"code": fingerprint(script, *sorted(modules))}
        for key, value in params.items():
            # Files count by their names and checksums, wherever they lie.
            found[f"params.{key}"] = _brief(list(value) if key == "files" else value)
        for key, given in inputs.items():
            paths: list[Any] = [given] if isinstance(given, str) else given
            # The user's files are `ancient`, and their checksums are parameters.
            versions = [self._version(str(path)) for path in paths if not path.is_ancient]
            found[f"input.{key}"] = digest(versions)
        return found

    def _version_of(self, path: str) -> str:
        for rule in self._workflow.rules:
            if rule.is_producer(path):
                job = rule.name, _frozen(rule.get_wildcards(path))
                return digest([job, self._made_from(*job)])
        return Source(path).checksum()

    def covers(self, job: Any) -> bool:
        return bool(job.log) and Path(job.log[0]).is_relative_to(self._results / "logs")

    def _record_path(self, log: str | Path) -> Path:
        within = Path(log).relative_to(self._results / "logs")
        return self._results / "provenance" / within.with_suffix(".json")

    @property
    def _is_heeded(self) -> bool:
        """With `--rerun-triggers mtime`, a job may run on outdated inputs."""
        return RerunTrigger.PARAMS in self._workflow.rerun_triggers

    def changes(self, job: Any) -> ParamsChange:
        """How a job differs from the one that made its outputs. With no record, wholly."""
        now = self._made_from(job.rule.name, _frozen(job.wildcards_dict))
        record = _read(self._record_path(job.log[0]))
        if not (before := record.get("made_from")):
            return ParamsChange({"not recorded"}, set(), set(job.output))
        # Of an export, Snakemake knows only the index. It would overwrite a names file it knew of.
        undeclared = (file for file in record["files"] if file.startswith(("export/", "tables/")))
        if missing := {file for file in undeclared if not (self._results / file).exists()}:
            return ParamsChange(missing, set(), set(job.output))
        changed = {key for key in now | before if now.get(key) != before.get(key)}
        described = ({f"{key}={one.get(key)}" for key in changed} for one in (before, now))
        return ParamsChange(*described, set(job.output))

    def record(self, job: Any) -> None:
        delivered = Path(job.log[0]).with_suffix(DELIVERED)
        files = [*job.output, *job.log, job.benchmark, *_read(delivered).get("files", [])]
        files += [f"{path}/.snakemake_timestamp" for path in job.output if path.is_directory]
        made_from = self._made_from(job.rule.name, _frozen(job.wildcards_dict))
        record = {
            "rule": job.rule.name,
            "wildcards": job.wildcards_dict,
            "made_from": made_from if self._is_heeded else {},
            "files": sorted({str(Path(file).relative_to(self._results)) for file in files}),
        }
        (path := self._record_path(job.log[0])).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record, indent=1))
        delivered.unlink(missing_ok=True)

    def remove_outdated(self, inputs: Iterable[str | Path]) -> None:
        """Remove what earlier runs made from other settings, files or code, and nothing else.

        `inputs` are the user's files, which stay even if an earlier run made them.
        """
        if self._workflow.touch or not self._is_heeded:
            return
        outdated = []
        for path in (self._results / "provenance").rglob("*.json"):
            if (record := _read(path)) and not self._is_current(record):
                outdated += [*(self._results / file for file in record["files"]), path]
        # These jobs finished after their run had ended, so nobody recorded them.
        for path in (self._results / "logs").rglob(f"*{DELIVERED}"):
            record_path = self._record_path(path)
            if record_path in outdated or not record_path.exists():
                outdated += map(Path, _read(path).get("files", []))
            outdated.append(path)
        kept = {Path(path).resolve() for path in inputs}
        parts = set()
        for path in outdated:
            is_ours = path.is_relative_to(self._results) and ".." not in path.parts
            if is_ours and path.resolve() not in kept:
                with suppress(OSError):  # It may be gone, and a folder stays until it is empty.
                    path.unlink()
                    parts.add(path.relative_to(self._results).parts[0])
                    path.parent.rmdir()
        if parts := parts - {"intermediate", "logs", "provenance"}:
            print(f"Removed what is outdated from: {listing(sorted(parts))}", file=sys.stderr)

    def _is_current(self, record: dict[str, Any]) -> bool:
        if not self._workflow.is_rule(record["rule"]):
            return False
        try:
            now = self._made_from(record["rule"], _frozen(record["wildcards"]))
        # Its tube or chunk is gone, or the design no longer allows it.
        except InputFunctionException, SystemExit:
            return False
        return now == record["made_from"]

    def replace_metadata(self) -> None:
        """Have Snakemake ask these records, and not its own, whether a job is up to date.

        It has no setting for this. Its own are lost with `.snakemake/`, and then it trusts dates.
        """
        for name in "FilePersistence", "DbPersistence":
            setattr(snakemake.workflow, name, _consulting(self, getattr(snakemake.workflow, name)))


def _read(path: Path) -> dict[str, Any]:
    """A record that is missing, or was cut short, vouches for nothing."""
    try:
        return json.loads(path.read_text())
    except OSError, ValueError:
        return {}


def _consulting(provenance: Provenance, persistence: Any) -> type:
    class Recorded(persistence):
        def has_metadata(self, job: Any) -> bool:
            return provenance.covers(job) or super().has_metadata(job)

        def params_changed(self, job: Any, file: Any = None) -> Any:
            if provenance.covers(job):
                return provenance.changes(job)
            return super().params_changed(job, file)

        def input_changed(self, job: Any, file: Any = None) -> Any:
            return [] if provenance.covers(job) else super().input_changed(job, file)

        async def finished(self, job: Any) -> None:
            await super().finished(job)
            if provenance.covers(job):
                provenance.record(job)

    return Recorded
