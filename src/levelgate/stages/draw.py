"""Drawing one figure from its tables."""

from importlib import import_module
from pathlib import Path
from typing import Any

from levelgate.io.tsv import read_table
from levelgate.plots.style import save


def draw(
    function: str,
    tables: list[Path],
    options: dict[str, Any],
    title: str,
    note: str,
    pdf: Path,
    png: Path,
) -> None:
    module, name = function.split(":")
    figure = getattr(import_module(module), name)(*map(read_table, tables), **options)
    save(figure, [pdf, png], title, note)
