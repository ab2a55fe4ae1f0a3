"""What a calibration removes from one sample, as a chain of gates that Gating-ML can express."""

from dataclasses import replace

import numpy as np

from levelgate.arrays import LARGEST
from levelgate.gates.boxes import boxes_for
from levelgate.io.gatingml import Shape
from levelgate.io.sample import Sample
from levelgate.preprocess.calibration import Calibration
from levelgate.preprocess.gating import area_over_height


def parent_gates(calibration: Calibration, sample: Sample) -> dict[str, Shape]:
    """Each gate by its name, within the one before. Limits are exact; regions become boxes."""
    plan = calibration.plan_again(sample.header)
    names = [sample.header.names[at] for at in plan.columns]
    gates: dict[str, Shape] = {}
    if (course := calibration.course(sample)).removed and (clock := course.clock):
        ends = [(clock.before(one.start), clock.before(one.stop)) for one in course.removed]
        spans = np.r_[-np.inf, np.ravel(ends), np.inf].reshape(-1, 2, 1)
        time = [sample.header.names[clock.column]]
        gates["steady"] = Shape(
            boxes=spans[spans[:, 0, 0] < spans[:, 1, 0]], channels=time, is_raw=True
        )
    if saturating := calibration.saturating:
        ceilings = np.take(calibration.ceilings(sample), saturating).clip(max=LARGEST)
        box, own = [np.full(len(ceilings), -np.inf), ceilings], [names[at] for at in saturating]
        gates["unsaturated"] = Shape(
            boxes=np.array([box]), channels=own, parent=["", *gates][-1], is_raw=True
        )
    if not calibration.gates:
        return gates

    steps = calibration.gated(sample).steps
    raw = sample.events.where(sample.events.abs() < LARGEST, 0)
    linear = raw.copy()
    if plan.matrix is not None:
        dyes = plan.matrix.columns
        linear[dyes] = raw[dyes].to_numpy() @ np.linalg.inv(plan.matrix)

    def add(name: str, X: np.ndarray, is_kept: np.ndarray, like: Shape) -> None:
        boxes = boxes_for(X, is_kept.astype(int), calibration.settings.seed)[1].boxes
        if like.is_ratio and boxes is not None:  # FlowKit needs both ends of a ratio.
            boxes = boxes.clip(-LARGEST, LARGEST)
        name = f"{name}{len(gates) + 1}" if name in gates else name
        gates[name] = replace(like, boxes=boxes, parent=["", *gates][-1])

    for gate, before, after in zip(calibration.gates, steps, steps[1:], strict=False):
        kind = gate.settings.kind
        own = [names[at] for at in gate.columns] or sample.header.names
        X, is_ratio = linear[own].to_numpy()[before], kind == "singlets"
        X = area_over_height(X)[:, None] if is_ratio else X
        add(kind, X, np.isin(before, after), Shape(channels=own, is_ratio=is_ratio))
    return gates
