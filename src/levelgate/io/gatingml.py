"""Writing Gating-ML 2.0 (Spidlen et al., 2015)."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree as xml

import numpy as np
import pandas as pd

from levelgate.errors import InputError
from levelgate.scales import Transform

_STANDARD = "http://www.isac-net.org/std/Gating-ML/v2.0"
_NAMESPACES = {"gating": "gating", "transforms": "transformations", "data-type": "datatypes"}


@dataclass
class Shape:
    """A polygon (vertices, 2), or a union of boxes (boxes, 2, d) that hold their lower bounds."""

    polygon: np.ndarray | None = None
    boxes: np.ndarray | None = None


def _add(parent: xml.Element, tag: str, **attributes: object) -> xml.Element:
    """Attributes take the prefix of the tag, and hyphens for underscores."""
    prefix = tag.split(":")[0]
    values = {f"{prefix}:{key.replace('_', '-')}": str(value) for key, value in attributes.items()}
    return xml.SubElement(
        parent, tag, {key: re.sub(r"[\0-\x1f]", " ", text) for key, text in values.items()}
    )


def write_gatingml(
    path: Path,
    gates: Mapping[str, Shape],
    channels: Sequence[str],
    transforms: Sequence[Transform],
    spillover: pd.DataFrame | None,
) -> None:
    """Write gates, named by plain words, on compensated and then transformed channels."""
    root = xml.Element(
        "gating:Gating-ML", {f"xmlns:{k}": f"{_STANDARD}/{v}" for k, v in _NAMESPACES.items()}
    )
    if spillover is not None:
        _add_matrix(root, spillover)
    dimensions = []
    for number, (name, transform) in enumerate(zip(channels, transforms, strict=True), 1):
        is_unmixed = spillover is not None and name in spillover.columns
        references = {"compensation_ref": "spillover" if is_unmixed else "uncompensated"}
        if transform.kind != "none":
            references["transformation_ref"] = f"scale{number}"
            _add_transform(_add(root, "transforms:transformation", id=f"scale{number}"), transform)
        dimensions.append((f"Comp-{name}" if is_unmixed else name, references))

    def add_dimensions(gate: xml.Element, box: np.ndarray | None = None) -> None:
        for axis, (name, references) in enumerate(dimensions):
            ends = [] if box is None else zip(["min", "max"], box[:, axis].tolist(), strict=True)
            bounds = {end: value for end, value in ends if math.isfinite(value)}
            if box is None or bounds:
                _add(
                    _add(gate, "gating:dimension", **references, **bounds),
                    "data-type:fcs-dimension",
                    name=name,
                )

    for name, shape in gates.items():
        if shape.polygon is not None:
            add_dimensions(gate := _add(root, "gating:PolygonGate", id=name))
            for point in shape.polygon.tolist():
                vertex = _add(gate, "gating:vertex")
                for value in point:
                    _add(vertex, "gating:coordinate").set("data-type:value", repr(value))
        elif shape.boxes is not None and len(shape.boxes) == 1:
            add_dimensions(_add(root, "gating:RectangleGate", id=name), shape.boxes[0])
        elif shape.boxes is not None:
            parts = [f"{name}_box{number + 1}" for number in range(len(shape.boxes))]
            for part, box in zip(parts, shape.boxes, strict=True):
                add_dimensions(_add(root, "gating:RectangleGate", id=part), box)
            union = _add(_add(root, "gating:BooleanGate", id=name), "gating:or")
            for part in parts:
                _add(union, "gating:gateReference", ref=part)
    xml.indent(root)
    xml.ElementTree(root).write(path, "UTF-8", xml_declaration=True)


def _add_matrix(root: xml.Element, spillover: pd.DataFrame) -> None:
    matrix = _add(root, "transforms:spectrumMatrix", id="spillover")
    for group, prefix in ("fluorochromes", "Comp-"), ("detectors", ""):
        names = _add(matrix, f"transforms:{group}")
        for name in spillover.columns:
            _add(names, "data-type:fcs-dimension", name=prefix + name)
    for row in spillover.to_numpy().tolist():
        spectrum = _add(matrix, "transforms:spectrum")
        for value in row:
            _add(spectrum, "transforms:coefficient", value=value)


def _add_transform(parent: xml.Element, transform: Transform) -> None:
    given = transform.parameters
    if transform.kind == "logicle":
        _add(
            parent, "transforms:logicle", T=given["top"], W=given["width"], M=given["decades"], A=0
        )
    elif transform.kind == "arcsinh":  # With these, fasinh is exactly arcsinh(x / cofactor).
        _add(
            parent, "transforms:fasinh", T=given["cofactor"] * math.sinh(1), M=1 / math.log(10), A=0
        )
    else:
        raise InputError(
            f"Gating-ML has no equal of the {transform.kind} transform. Use logicle or arcsinh."
        )
