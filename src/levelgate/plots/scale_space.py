"""Writing what a scale space shows."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from levelgate.io.tsv import write_table
from levelgate.plots.significance import sizer_map, write_movie
from levelgate.plots.style import save_figure
from levelgate.significance.features import Significance
from levelgate.significance.scale_space import grid_table, persistence


def write_scale_space(
    scales: Iterable[tuple[float, Significance]],
    events: pd.DataFrame,
    table: Path,
    pictures: list[Path],
    note: str,
) -> None:
    """How long each region persists, and pictures: the movie for a .gif, else the 1-D SiZer map."""
    names, every = list(events.columns), list(scales)
    write_table(persistence(every, names), table)
    grids = [(factor, grid_table(found, names)) for factor, found in every]
    widths = [found.bandwidth[0, 0] ** 0.5 for _, found in every]
    for path in pictures:
        if path.suffix == ".gif":
            write_movie(path, grids, events, note)
        else:
            each = [grid.assign(bandwidth=h) for (_, grid), h in zip(grids, widths, strict=True)]
            save_figure(sizer_map(pd.concat(each)), [path], "SiZer map", note)
