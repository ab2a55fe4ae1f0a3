"""The user's files before any job starts: their checksums, and the check of their headers.

Both are remembered in `.snakemake/`, only to save time.
"""

import json
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from levelgate.errors import Problems
from levelgate.io.archive import build
from levelgate.io.outputs import replacing
from levelgate.io.source import Source
from levelgate.pipeline.code import fingerprint
from levelgate.pipeline.digests import digest
from levelgate.pipeline.study import Study
from levelgate.threads import in_threads


class Inputs:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._path = Path(".snakemake/levelgate", f"{study.folder.name}.json")
        self._memory: dict[str, Any] = {"checksums": {}, "checked": "", "lines": []}
        if self._path.is_file():
            self._memory = json.loads(self._path.read_text())

    def checksum(self, source: Source) -> str:
        """Of the content, so that neither a `chmod` nor a file with an older date misleads."""
        source = replace(source, dataset=None)
        known, stamp = self._memory["checksums"], source.stamp()
        if known.get(str(source), [None])[0] != stamp:
            known[str(source)] = [stamp, source.checksum()]
        return known[str(source)][1]

    def checksums(self, sources: Iterable[Source]) -> list[str]:
        return in_threads(self.checksum, sources, 4)

    def side_files(self) -> list[Source]:
        """The matrix, controls and gate files that the settings name."""
        settings = self.study.settings
        paths = [*settings.controls.values(), *(gate.path for gate in settings.gates if gate.path)]
        if settings.compensation not in ("file", "none"):
            paths.append(settings.compensation)
        return [Source(path) for path in paths if Path(path).is_file()]

    def paths(self) -> list[str]:
        """Of every file that the user gives."""
        study = self.study
        samples = [study.sheet, *(row.source for row in study.samples.rows)] if study.sheet else []
        paths = [source.path for source in (*samples, *self.side_files())]
        settings = study.settings
        earlier = settings.calibration, settings.population_names, settings.populations_from
        return [*paths, *filter(None, earlier)]

    def check(self, problems: Problems) -> list[str]:
        """Check every file, unless it has passed, and say how the files will be read.

        This is no rule: every job would wait for it, and so be redone whenever one file changed.
        """
        study, rows = self.study, self.study.samples.rows
        checked = [[row.file, row.tube, row.subject] for row in rows]
        checked.append([fingerprint("levelgate.cohort.checks")])
        with problems.gather():
            checked.append(self.checksums([*(row.source for row in rows), *self.side_files()]))
        now = digest([checked, study.settings.preparation(), study.pinned])
        if now != self._memory["checked"]:
            self._memory |= {"lines": self._check_headers(problems), "checked": now}
        if not problems.found:
            with replacing([self._path], []) as (draft,):
                draft.write_text(json.dumps(self._memory))
        return self._memory["lines"]

    def _check_headers(self, problems: Problems) -> list[str]:
        from levelgate.cohort.checks import FileChecks
        from levelgate.preprocess.calibration import Calibration

        study, pinned = self.study, build(dict[str, Calibration], self.study.pinned)
        print(f"Checking {len(study.samples.rows)} files", file=sys.stderr)
        checks = FileChecks(study.samples.rows, study.settings.preparation(), pinned, problems)
        checks.check_cohort()
        return checks.lines
