"""Quality control of a tube's samples. It flags, and never removes: patients are outliers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from levelgate.cohort.channel_table import transform_in_brief
from levelgate.cohort.members import Member
from levelgate.io.store import Notes
from levelgate.outliers.grubbs import grubbs
from levelgate.preprocess import summary
from levelgate.preprocess.column_values import CONSTANT
from levelgate.preprocess.recipe import Recipe

_COUNTS = [
    "events_in_file",
    "not_finite",
    "saturated",
    "dropped_saturated",
    "gated_out",
    "events_used",
]


def qc_table(
    members: Sequence[Member], notes: Mapping[str, Notes], recipe: Recipe, lof_k: int | None
) -> pd.DataFrame:
    """One row for each sample. `lof_k` is None if no method uses LOF."""
    rows = [
        {
            "file": file,
            "subject": member.key[0],
            "visit": member.key[1],
            "files_pooled": len(member.files),
        }
        | {key: notes[file][key] for key in (*_COUNTS, "compensation")}
        for member in members
        for file in member.files
    ]
    table, labels = pd.DataFrame(rows), recipe.labels
    kinds = [transform_in_brief(recipe, place) for place in range(recipe.n_chosen)]
    table["transform"] = ", ".join(f"{kind} ({kinds.count(kind)})" for kind in dict.fromkeys(kinds))
    quantiles = np.array([notes[file]["summary"] for file in table.file], float).swapaxes(0, 1)
    medians, used = quantiles[summary.MEDIAN], table.events_used.to_numpy()
    spreads = quantiles[summary.UPPER_QUARTILE] - quantiles[summary.LOWER_QUARTILE]

    is_compensated = ~table.compensation.str.startswith("none").to_numpy()
    flags = {
        "no usable event: left out": used == 0,
        "too few events for LOF's k: k = n - 1 was used": (used > 0) & (used <= (lof_k or 0)),
        "fewer events than events_per_sample": (used > 0)
        & (used < (recipe.settings.events_per_sample or 0)),
        "an automatic gate found no region like the other samples'": np.array(
            [notes[file]["region_not_found"] for file in table.file]
        ),
        "events are repeated, as if drawn with replacement": np.array(
            [notes[file]["repeated_events"] > 0 for file in table.file]
        ),
        "not compensated, unlike others of its tube": ~is_compensated & is_compensated.any(),
    }
    for decision in recipe.decisions:
        if decision.reason == CONSTANT:
            flags[f"{decision.name} is {CONSTANT}: left out"] = used > 1
    for label, low, high in zip(
        labels, quantiles[summary.LOWEST].T, quantiles[summary.HIGHEST].T, strict=True
    ):
        everywhere = used.any() and np.nanmin(low) == np.nanmax(high)
        flags[f"{label} is constant{' in the whole tube: left out' * bool(everywhere)}"] = (
            low == high
        ) & (used > 1)
    tested = {"event count": np.log(np.where(used > 0, used, np.nan))}
    tested |= {f"{label} median": values for label, values in zip(labels, medians.T, strict=True)}
    tested |= {
        f"{label} spread": np.sqrt(values) for label, values in zip(labels, spreads.T, strict=True)
    }
    flags |= {
        f"unusual {name} (Grubbs)": grubbs(values, 0.05 / len(tested))
        for name, values in tested.items()
    }
    table["flags"] = [
        "; ".join(flag for flag in flags if flags[flag][row]) for row in range(len(table))
    ]
    table["sha256"] = [notes[file]["sha256"] for file in table.file]
    return table.join(pd.DataFrame(medians, columns=[f"median {label}" for label in labels]))
