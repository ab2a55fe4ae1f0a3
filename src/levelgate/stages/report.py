"""The report: one offline page for a reader who is no programmer."""

import base64
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from levelgate.cohort.channel_table import left_in_notes
from levelgate.cohort.differences import CONFOUNDED
from levelgate.io.sheet import COMBINED
from levelgate.io.tsv import read_table
from levelgate.plots.pages import render
from levelgate.plots.style import METHOD_NAMES
from levelgate.settings.workflow import Settings
from levelgate.stages.samples import read_recipe

_LIBRARIES = ["levelgate", "snakemake", "numpy", "scipy", "pandas", "scikit-learn", "flowutils"]


def write_report(
    name: str,
    settings: Settings,
    positive: str,
    notice: str,
    headline: Path,
    tables: list[Path],
    recipes: dict[str, Path],
    pictures: list[Path],
    figures: list[dict[str, Any]],
    page: Path,
) -> None:
    embedded = [
        figure | {"png": base64.b64encode(path.read_bytes()).decode()}
        for figure, path in zip(figures, pictures, strict=True)
    ]
    read = {tube: read_recipe(path) for tube, path in recipes.items()}
    render(
        "report.html",
        page,
        name=name,
        settings=settings,
        settings_text=yaml.safe_dump(
            settings.model_dump(mode="json", exclude={"demo"}), sort_keys=False, allow_unicode=True
        ),
        positive=positive,
        notice=notice,
        headline=headline.read_text("utf-8").split("\n"),
        recipes=read,
        left_in=[note for tube, recipe in read.items() for note in left_in_notes(tube, recipe)],
        confounded=CONFOUNDED,
        figures=embedded,
        method_names=METHOD_NAMES,
        combined=COMBINED,
        versions={"Python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        **{path.stem: read_table(path) for path in tables},
    )
