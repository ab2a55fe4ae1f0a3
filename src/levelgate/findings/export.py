"""The findings as Gating-ML, under each file's own compensation and cleanup gates."""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from levelgate.cohort.paths import safe_names
from levelgate.findings.found import Finding, Limits
from levelgate.findings.table import Listed
from levelgate.io.gatingml import Shape, gatingml
from levelgate.io.read import read_header
from levelgate.io.sample import Sample
from levelgate.io.source import Source
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.parent_gates import parent_gates


def export_findings(
    folder: Path,
    found: Sequence[Listed],
    calibrations: Mapping[str, Calibration],
    sources: Mapping[str, Source],
    cleaned: Container[str] = (),
) -> pd.DataFrame:
    """Files whose gates are the same share one document. Returns that of each file.

    `cleaned` are the files that lost a stretch of time.
    """
    index = []
    for safe_name, tube in safe_names(calibrations).items():
        own = {number: one for number, one in enumerate(found, 1) if one.search.tube == tube}
        findings = {number: one.finding for number, one in own.items()}
        names: dict[bytes, str] = {}
        for file in next(iter(own.values())).search.files if own else []:
            content = _document(findings, calibrations[tube], sources[file], file in cleaned)
            if content not in names:
                names[content] = f"tube_{safe_name}.{len(names) + 1}.xml"
                (folder / names[content]).write_bytes(content)
            index.append((file, tube, names[content]))
    return pd.DataFrame(index, columns=["file", "tube", "document"])


def _document(
    findings: Mapping[int, Finding], calibration: Calibration, source: Source, is_cleaned: bool
) -> bytes:
    header = read_header(source, calibration.settings.dataset)
    plan, gates, aligned = calibration.plan(header), {}, None
    if calibration.gates or calibration.saturating or calibration.is_aligned or is_cleaned:
        gates = parent_gates(calibration, sample := Sample.read(header))
        aligned = _before_and_after(calibration, sample) if calibration.is_aligned else None
    cleanup = ["", *gates][-1]

    def add(name: str, limits: list[Limits], parent: str, title: str) -> str:
        ends = [one.linear if aligned is None else _unaligned(one, *aligned) for one in limits]
        channels = [header.names[plan.columns[one.channel]] for one in limits]
        box = np.transpose(ends)[None]
        gates[name] = Shape(boxes=box, channels=channels, parent=parent, title=title)
        return name

    for number, finding in findings.items():
        parent = cleanup
        if finding.population:
            name = f"finding{number}_population"
            parent = add(name, finding.of_population, cleanup, finding.population)
        add(f"finding{number}", finding.own, parent, finding.name)
    return gatingml(gates, plan.matrix)


def _before_and_after(calibration: Calibration, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """A file's events as compensated, and after the transform and `normalisation`."""
    gated, usable = calibration.gated(sample), calibration.compensated(sample)
    linear = usable.events[np.searchsorted(usable.rows, gated.rows)]
    aligned = calibration.normalised(gated.events, sample.header.source.batch)
    return linear, aligned.astype(np.float32)


def _unaligned(limits: Limits, linear: np.ndarray, aligned: np.ndarray) -> np.ndarray:
    """The limits that part this file's own values as the given ones part its aligned values."""
    own, ends = np.sort(linear[:, limits.channel]), limits.linear
    own = np.r_[own[0] - 1, own, own[-1] + 1]
    for side in np.flatnonzero(np.isfinite(ends)):
        below = np.count_nonzero(aligned[:, limits.channel] < limits.transformed[side])
        ends[side] = own[below : below + 2].mean()
    return ends
