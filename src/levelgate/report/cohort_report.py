"""The report: one offline page for a reader who is no programmer."""

import base64
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from PIL import Image

from levelgate.cohort.samples import COMBINED
from levelgate.inference.multiplicity import ALL_GROUPS
from levelgate.methods.registry import method_class
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.channel_table import left_in_notes
from levelgate.report.pages import render

_LIBRARIES = ["levelgate", "snakemake", "numpy", "scipy", "pandas", "scikit-learn", "flowutils"]


@dataclass
class Picture:
    path: Path
    caption: Path
    section: str

    @property
    def title(self) -> str:
        with Image.open(self.path) as image:
            return image.info["Title"]

    @property
    def base64(self) -> str:
        return base64.b64encode(self.path.read_bytes()).decode()


def write_report(
    page: Path,
    settings: Any,
    calibrations: Mapping[str, Calibration],
    tables: Mapping[str, pd.DataFrame],
    pictures: list[Picture],
    **texts: Any,
) -> None:
    """`texts` are `name`, `design`, `classes`, `notice`, `aligned_through` and `headline`."""
    given = settings.model_dump(mode="json", exclude={"demo"})
    versions = {name: version(name) for name in _LIBRARIES}
    render(
        "report.html",
        page,
        settings=settings,
        settings_text=yaml.safe_dump(given, sort_keys=False, allow_unicode=True),
        calibrations=calibrations,
        left_in=[note for pair in calibrations.items() for note in left_in_notes(*pair)],
        figures=pictures,
        versions={"Python": platform.python_version(), **versions},
        method_class=method_class,
        all_groups=ALL_GROUPS,
        combined=COMBINED,
        zip=zip,
        **tables,
        **texts,
    )
