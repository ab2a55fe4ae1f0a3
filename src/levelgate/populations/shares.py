"""The counts of populations beside what the sheet says of each sample."""

from collections.abc import Iterable

import pandas as pd

COUNTED = ["tube", "file", "name", "share", "of_events"]  # What `shares_table` reads.


def with_conditions(populations: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    """The populations as users get them. `sheet` has the files as its index."""
    table = populations.drop(columns="distinct_events")
    table.insert(4, "condition", table.file.map(sheet.condition))
    return table


def shares_table(tubes: Iterable[pd.DataFrame], sheet: pd.DataFrame) -> pd.DataFrame:
    """A row for each sample and a column for each population. Other tubes' columns are empty."""
    has_tubes, parts = sheet.tube.nunique() > 1, []
    for populations in tubes:
        counted = populations[populations.of_events > 0]
        wide = counted.pivot(index="file", columns="name", values="share")
        prefix = f"tube {populations.tube.iloc[0]}: " if has_tubes else ""
        parts.append(wide[populations["name"].unique()].add_prefix(prefix))
    filled = sheet.loc[:, (sheet != "").any()].drop(columns=[] if has_tubes else "tube")
    return filled.join(pd.concat(parts), lsuffix=" (sheet)").rename_axis("file").reset_index()
