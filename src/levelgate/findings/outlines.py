"""What Gating-ML must know of a file, kept so that new findings need not read it again."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from levelgate.arrays import sorted_columns
from levelgate.findings.found import Limits
from levelgate.io.gatingml import Shape
from levelgate.io.read import read_header
from levelgate.io.sample import Sample
from levelgate.io.source import Source
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.parent_gates import parent_gates

_KNOTS = 200


@dataclass
class Outline:
    channels: list[str]  # The file's own names for those of the calibration.
    unmixed: list[str]
    spillover: list[list[float]]
    cleanup: dict[str, Shape]
    # (before or after, channels, knots): values of equal rank on each side of a normalisation.
    ranks: np.ndarray | None

    @classmethod
    def of(cls, calibration: Calibration, source: Source, is_cleaned: bool) -> Self:
        header = read_header(source, calibration.settings.dataset)
        plan, cleanup, ranks = calibration.plan_again(header), {}, None
        if calibration.gates or calibration.saturating or calibration.is_aligned or is_cleaned:
            cleanup = parent_gates(calibration, sample := Sample.read(header))
            ranks = _of_equal_rank(calibration, sample) if calibration.is_aligned else None
        matrix = pd.DataFrame() if plan.matrix is None else plan.matrix
        channels = [header.names[at] for at in plan.columns]
        return cls(channels, list(matrix), matrix.to_numpy().tolist(), cleanup, ranks)

    @property
    def matrix(self) -> pd.DataFrame | None:
        return pd.DataFrame(self.spillover, self.unmixed, self.unmixed) if self.unmixed else None

    def ends(self, limits: Limits) -> np.ndarray:
        """The limits that part this file's own values as the given ones part its clean values."""
        ends = limits.linear
        if self.ranks is not None:
            before, after = self.ranks[:, limits.channel]
            is_set = np.isfinite(ends)
            beyond = {"left": before[0] - 1, "right": before[-1] + 1}
            own = np.interp(limits.transformed[is_set], after, before, **beyond)
            ends[is_set] = limits.transform.inverse(own)
        return ends


def outlines(
    calibration: Calibration, sources: Mapping[str, Source], cleaned: Container[str] = ()
) -> dict[str, Outline]:
    """`cleaned` are the files that lost a stretch of time."""
    return {file: Outline.of(calibration, sources[file], file in cleaned) for file in sources}


def _of_equal_rank(calibration: Calibration, sample: Sample) -> np.ndarray:
    """The knots are the events next to even steps of the aligned scale, so tails have them too."""
    events = calibration.gated(sample).events[:, : calibration.n_chosen]
    if not len(events):
        return np.zeros((2, calibration.n_chosen, 1))
    before = sorted_columns(events)
    after = sorted_columns(calibration.normalised(events, sample.header.source.batch))
    steps = [np.searchsorted(own, np.linspace(own[0], own[-1], _KNOTS)) for own in after]
    rows = np.sort(np.hstack([steps, np.subtract(steps, 1)]).clip(0, len(events) - 1))
    return np.array([np.take_along_axis(side, rows, axis=1) for side in (before, after)])
