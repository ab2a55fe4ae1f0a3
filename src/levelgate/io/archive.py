"""Dataclasses stored as one .npz: their arrays, and JSON for the rest. Never a pickle."""

import json
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from pydantic import BaseModel, ConfigDict, TypeAdapter


def to_json(value: Any, arrays: dict[str, np.ndarray] | None = None) -> str:
    """JSON in which each array is replaced by the name under which it joins `arrays`."""

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray) and arrays is not None:
            arrays[name := f"array{len(arrays)}"] = item
            return {"@array": name}
        if is_dataclass(item):
            return {field.name: getattr(item, field.name) for field in fields(item)}
        return item.model_dump(mode="json") if isinstance(item, BaseModel) else item.tolist()

    return json.dumps(value, default=plain, indent=1, ensure_ascii=False)


@cache
def adapter(kind: Any) -> TypeAdapter:
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))


def build[Kind](kind: type[Kind], plain: Any) -> Kind:
    """Check plain data against a type's annotations, and make it an instance."""
    return adapter(kind).validate_python([plain])[0]  # type: ignore[arg-type]


def save(path: Path, value: Any) -> None:
    arrays: dict[str, Any] = {}
    text = to_json(value, arrays)
    # As `np.savez_compressed`, which has no quick level of compression.
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in {"json": np.frombuffer(text.encode(), np.uint8), **arrays}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array)


def load_plain(path: Path) -> Any:
    with np.load(path, allow_pickle=False) as stored:
        return json.loads(
            stored["json"].tobytes(),
            object_hook=lambda item: stored[item["@array"]] if list(item) == ["@array"] else item,
        )


def load_json[Kind](path: Path, kind: type[Kind]) -> Kind:
    return build(kind, json.loads(path.read_text("utf-8")))


def load[Kind](path: Path, kind: type[Kind]) -> Kind:
    return build(kind, load_plain(path))
