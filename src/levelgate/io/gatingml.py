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
    channels: Sequence[str] = ()
    transforms: Sequence[Transform] = ()  # Without them the axes are linear.
    parent: str = ""
    is_ratio: bool = False  # Its one axis is the first channel over the second.
    is_raw: bool = False  # It applies before compensation.
    title: str = ""  # Free text, which a gate's name cannot be.


def _add(parent: xml.Element, tag: str, **attributes: object) -> xml.Element:
    """Attributes take the prefix of the tag, and hyphens for underscores."""
    prefix = tag.split(":")[0]
    values = {f"{prefix}:{key.replace('_', '-')}": str(value) for key, value in attributes.items()}
    printable = {key: re.sub(r"[\0-\x1f]", " ", text) for key, text in values.items()}
    return xml.SubElement(parent, tag, printable)


def write_gatingml(path: Path, gates: Mapping[str, Shape], spillover: pd.DataFrame | None) -> None:
    path.write_bytes(gatingml(gates, spillover))


def gatingml(gates: Mapping[str, Shape], spillover: pd.DataFrame | None) -> bytes:
    """A document of gates, named by plain words, on compensated and then transformed channels."""
    namespaces = {f"xmlns:{prefix}": f"{_STANDARD}/{name}" for prefix, name in _NAMESPACES.items()}
    root = xml.Element("gating:Gating-ML", namespaces)
    unmixed = [] if spillover is None else list(spillover.columns)
    if spillover is not None:
        _add_matrix(root, spillover)
    scales = {str(scale): scale for shape in gates.values() for scale in shape.transforms}
    scales.pop("none", None)
    scale_ids = {text: f"scale{number}" for number, text in enumerate(scales, 1)}
    for text, scale in scales.items():
        _add_transform(_add(root, "transforms:transformation", id=scale_ids[text]), scale)

    def add_gate(tag: str, name: str, parent: str) -> xml.Element:
        gate = _add(root, f"gating:{tag}", id=name)
        if parent:
            gate.set("gating:parent_id", parent)
        if name in gates and (title := gates[name].title):
            _add(gate, "data-type:custom_info").text = re.sub(r"[\0-\x1f]", " ", title)
        return gate

    def add_dimensions(gate: xml.Element, shape: Shape, box: np.ndarray | None = None) -> None:
        for axis, name in enumerate(shape.channels[:1] if shape.is_ratio else shape.channels):
            ends = [] if box is None else zip(["min", "max"], box[:, axis].tolist(), strict=True)
            attributes: dict[str, object] = {end: at for end, at in ends if math.isfinite(at)}
            if box is not None and not attributes:
                continue
            is_unmixed = name in unmixed and not (shape.is_raw or shape.is_ratio)
            attributes["compensation_ref"] = "spillover" if is_unmixed else "uncompensated"
            if shape.transforms and (scale := scale_ids.get(str(shape.transforms[axis]))):
                attributes["transformation_ref"] = scale
            dimension = _add(gate, "gating:dimension", **attributes)
            if shape.is_ratio:
                ratio = _add_ratio(root, shape)
                _add(dimension, "data-type:new-dimension", transformation_ref=ratio)
            else:
                channel = f"Comp-{name}" if is_unmixed else name
                _add(dimension, "data-type:fcs-dimension", name=channel)

    for name, shape in gates.items():
        if shape.polygon is not None:
            add_dimensions(gate := add_gate("PolygonGate", name, shape.parent), shape)
            for point in shape.polygon.tolist():
                vertex = _add(gate, "gating:vertex")
                for value in point:
                    _add(vertex, "gating:coordinate").set("data-type:value", repr(value))
        elif shape.boxes is not None and len(shape.boxes) == 1:
            add_dimensions(add_gate("RectangleGate", name, shape.parent), shape, shape.boxes[0])
        elif shape.boxes is not None:
            parts = [f"{name}_box{number + 1}" for number in range(len(shape.boxes))]
            for part, box in zip(parts, shape.boxes, strict=True):
                add_dimensions(add_gate("RectangleGate", part, shape.parent), shape, box)
            union = _add(add_gate("BooleanGate", name, shape.parent), "gating:or")
            for part in parts:
                _add(union, "gating:gateReference", ref=part)
    xml.indent(root)
    return xml.tostring(root, "UTF-8", xml_declaration=True)


def _add_ratio(root: xml.Element, shape: Shape) -> str:
    """Returns the id of a new transformation: the first channel over the second."""
    name = f"ratio{len(root)}"
    transformation = _add(root, "transforms:transformation", id=name)
    ratio = _add(transformation, "transforms:fratio", A=1, B=0, C=0)
    for channel in shape.channels:
        _add(ratio, "data-type:fcs-dimension", name=channel)
    return name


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
        top, width, decades = given["top"], given["width"], given["decades"]
        _add(parent, "transforms:logicle", T=top, W=width, M=decades, A=0)
    elif transform.kind == "arcsinh":  # With these, fasinh is exactly arcsinh(x / cofactor).
        top = given["cofactor"] * math.sinh(1)
        _add(parent, "transforms:fasinh", T=top, M=1 / math.log(10), A=0)
    else:
        raise InputError(
            f"Gating-ML has no equal of the {transform.kind} transform. Use logicle or arcsinh."
        )
