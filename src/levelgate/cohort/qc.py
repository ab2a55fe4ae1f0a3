"""Quality control of a tube's samples. It flags, and never removes: patients are outliers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from levelgate.cohort.tube import Tube
from levelgate.outliers.grubbs import grubbs
from levelgate.preprocess import summary
from levelgate.preprocess.acquisition import CLEANED, GAP, UNSTEADY
from levelgate.preprocess.channel_table import channel_table, transform_in_brief
from levelgate.preprocess.column_values import CONSTANT

_COUNTS = ["events_in_file", "not_finite", "saturated", "dropped_saturated"]
_COUNTS += ["dropped_acquisition", "gated_out"]


def channels_table(tubes: Sequence[Tube]) -> pd.DataFrame:
    """What was made of each column of each tube's files."""
    tables = {}
    for tube in tubes:
        compensation = [notes["compensation_by_channel"] for notes in tube.notes.values()]
        tables[tube.name] = channel_table(tube.calibration, compensation)
    return pd.concat(tables, names=["tube"]).reset_index("tube")


def qc_table(tube: Tube, lof_k: int, lof_cutoff: float) -> pd.DataFrame:
    """One row for each sample. `lof_k` is 0 if no method uses LOF."""
    notes, calibration = tube.notes, tube.calibration

    def kept_by_lof(file: str) -> float:
        return int((tube.store.scores(file) <= np.float32(lof_cutoff)).sum()) if lof_k else np.nan

    table, labels = tube.samples().assign(tube=tube.name), calibration.labels
    noted = pd.DataFrame(notes.values())
    table["files_pooled"] = table.groupby(["subject", "visit"]).file.transform("size")
    table = table.join(noted[[*_COUNTS, "events_used"]])
    table["kept_by_lof"] = table.file.map(kept_by_lof)
    table = table.join(noted[["acquisition", "acquisition_faults"]])
    table["compensation"] = noted.compensation
    kinds = [transform_in_brief(calibration, place) for place in range(calibration.n_chosen)]
    table["transform"] = ", ".join(f"{kind} ({kinds.count(kind)})" for kind in dict.fromkeys(kinds))
    quantiles = np.array(noted.summary.tolist(), float).swapaxes(0, 1)
    medians, used = quantiles[summary.MEDIAN], table.events_used.to_numpy()
    spreads = quantiles[summary.UPPER_QUARTILE] - quantiles[summary.LOWER_QUARTILE]

    is_compensated = ~table.compensation.str.startswith("none").to_numpy()
    wanted = calibration.settings.events_per_sample or 0
    flags = {
        "no usable event: left out": used == 0,
        "faults of acquisition were removed": noted.acquisition == CLEANED,
        "acquisition is unsteady for too long to clean": noted.acquisition == UNSTEADY,
        "acquisition has a gap": noted.acquisition_faults.str.contains(GAP),
        "too few events for LOF's k: k = n - 1 was used": (used > 0) & (used <= lof_k),
        "fewer events than events_per_sample": (used > 0) & (used < wanted),
        "an automatic gate found no region like the other samples'": noted.region_not_found,
        "events are repeated, as if drawn with replacement": noted.repeated_events > 0,
        "not compensated, unlike others of its tube": ~is_compensated & is_compensated.any(),
    }
    for decision in calibration.decisions:
        if decision.reason == CONSTANT:
            flags[f"{decision.name} is {CONSTANT}: left out"] = used > 1
    for label, low, high in zip(
        labels, quantiles[summary.LOWEST].T, quantiles[summary.HIGHEST].T, strict=True
    ):
        everywhere = used.any() and np.nanmin(low) == np.nanmax(high)
        flag = f"{label} is {CONSTANT}: left out" if everywhere else f"{label} is constant"
        flags[flag] = (low == high) & (used > 1)
    tested = {"event count": np.log(np.where(used > 0, used, np.nan))}
    tested |= zip([f"{label} median" for label in labels], medians.T, strict=True)
    tested |= zip([f"{label} spread" for label in labels], np.sqrt(spreads.T), strict=True)
    for name, values in tested.items():
        flags[f"unusual {name} (Grubbs)"] = grubbs(values, 0.05 / len(tested))
    raised = pd.DataFrame(flags)
    table["flags"] = ["; ".join(raised.columns[row]) for row in raised.to_numpy()]
    table["sha256"] = noted.sha256
    return table.join(pd.DataFrame(medians, columns=[f"median {label}" for label in labels]))
