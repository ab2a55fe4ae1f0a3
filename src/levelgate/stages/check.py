"""The first job of a run: every header, against its tube's recipe."""

from pathlib import Path

from levelgate.cohort.inspection import inspect_files
from levelgate.errors import Problems
from levelgate.io.sheet import Row
from levelgate.preprocess.recipe import Recipe
from levelgate.settings.preparation import Preparation
from levelgate.stages.arguments import File


def check(
    files: list[File], preparation: Preparation, pinned: dict[str, Recipe], passed: Path
) -> None:
    rows = [Row(one.file, "", "", one.tube, "", "", one.source) for one in files]
    problems = Problems()
    inspect_files(rows, preparation, pinned, problems)
    problems.refuse()
    passed.write_text(f"{len(files)} files fit their tubes.\n")
