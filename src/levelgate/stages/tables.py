"""Putting the jobs' parts together."""

import json
from pathlib import Path

import pandas as pd

from levelgate.io.tsv import read_table, write_table
from levelgate.settings.preparation import CALIBRATION_FORMAT


def concatenate(parts: list[Path], table: Path) -> None:
    tables = [read_table(part) for part in parts]
    write_table(pd.concat([one for one in tables if len(one)] or tables[:1]), table)


def gather_recipes(recipes: list[Path], calibration: Path) -> None:
    each = [json.loads(path.read_text("utf-8")) for path in recipes]
    whole = {"format": CALIBRATION_FORMAT, "tubes": {one["tube"]: one["recipe"] for one in each}}
    calibration.write_text(json.dumps(whole, indent=1, ensure_ascii=False), "utf-8")
