"""Undoing spillover, and measuring it from single-stain controls."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from levelgate.errors import InputError, listing
from levelgate.io.channels import find_channel
from levelgate.io.sample import Sample

_CURE = "Give a matrix in `compensation`, or set that to none."


def unmixing(
    spillover: pd.DataFrame | None, columns: Sequence[int | None], wanted: Sequence[int], where: str
) -> tuple[list[int], np.ndarray]:
    """Columns and weights such that `raw[:, columns] @ weights` is the wanted ones, compensated.

    `columns` says where each of the matrix's channels is in the file: None if it is not there.
    """
    weights = {column: np.equal(wanted, column).astype(float) for column in wanted}
    if spillover is not None:
        inverse = _inverse(spillover, columns, where)
        for place, column in enumerate(wanted):
            if column in columns:
                weights[column][place] = 0
                at = columns.index(column)
                for source in np.flatnonzero(inverse[:, at]).tolist():
                    if (origin := columns[source]) is None:
                        raise InputError(
                            f"{where}: its spillover matrix needs the channel "
                            f"'{spillover.columns[source]}', which the file lacks. {_CURE}"
                        )
                    weights.setdefault(origin, np.zeros(len(wanted)))[place] = inverse[source, at]
    return list(weights), np.array(list(weights.values()))


def _inverse(spillover: pd.DataFrame, columns: Sequence[int | None], where: str) -> np.ndarray:
    present = [column for column in columns if column is not None]
    matrix = spillover.to_numpy()
    if len(set(present)) < len(present):
        raise InputError(f"{where}: its spillover matrix names a channel twice. {_CURE}")
    if not np.isfinite(matrix).all() or np.linalg.cond(matrix) > 1e10:
        raise InputError(f"{where}: its spillover matrix cannot be inverted. {_CURE}")
    if not present and not is_identity(spillover):
        names = listing(spillover.columns)
        raise InputError(f"{where}: has none of its spillover matrix's channels ({names}). {_CURE}")
    return np.linalg.inv(matrix)


def is_identity(spillover: pd.DataFrame) -> bool:
    return np.array_equal(spillover, np.eye(len(spillover)))


def spillover_from_controls(controls: Mapping[str, Sample]) -> pd.DataFrame:
    """Each dye's share in each detector: its bright events' median above the background.

    The background is the control called `unstained`, or else each control's own dimmest tenth.
    """
    stained = {name: sample for name, sample in controls.items() if name != "unstained"}
    names = [
        find_channel(sample.header.channels, name, sample.header.source).name
        for name, sample in stained.items()
    ]
    unstained = controls.get("unstained")
    blank = np.median(_unsaturated(unstained, names), 0) if unstained else None
    rows = []
    for dye, sample in enumerate(stained.values()):
        events = _unsaturated(sample, names)
        order = events[:, dye].argsort(kind="stable")
        events = events[order]
        tenth = len(events) // 10
        background = np.median(events[:tenth], axis=0) if blank is None else blank
        # Of the top tenth, those past half of its height: stained events may be fewer than that.
        bright = events[-tenth:] - background
        bright = bright[bright[:, dye] >= np.quantile(bright[:, dye], 0.9) / 2]
        signal = np.median(bright, axis=0) if len(bright) else np.zeros(len(names))
        noise = np.subtract(*np.quantile(events[:tenth, dye], [0.9, 0.1]))
        if not signal[dye] > max(5 * noise, abs(background[dye])):
            raise InputError(
                f"{sample.header.source}: has no events clearly brighter than the background in "
                f"'{names[dye]}'. Check `controls`, or add an `unstained` control to them."
            )
        rows.append(signal / signal[dye])
    return pd.DataFrame(rows, index=names, columns=names)


def _unsaturated(sample: Sample, names: list[str]) -> np.ndarray:
    header = sample.header
    channels = [find_channel(header.channels, name, header.source) for name in names]
    events = sample.events[[channel.name for channel in channels]].to_numpy()
    ceilings = [channel.ceiling or np.inf for channel in channels]
    events = events[(np.isfinite(events) & (events < ceilings)).all(axis=1)]
    if len(events) < 100:
        raise InputError(f"{header.source}: has {len(events)} usable events; a control needs 100.")
    return events
