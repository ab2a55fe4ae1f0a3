"""Dataclasses stored as one .npz: their arrays, and JSON for the rest. Never a pickle."""

import json
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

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
def _adapter(kind: Any) -> TypeAdapter:
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))


def build[Kind](kind: type[Kind], plain: Any) -> Kind:
    """Check plain data against a type's annotations, and make it an instance."""
    return _adapter(kind).validate_python([plain])[0]  # type: ignore[arg-type]


def save(path: Path, value: Any) -> None:
    arrays: dict[str, Any] = {}
    text = to_json(value, arrays)
    with path.open("wb") as file:
        np.savez_compressed(file, json=np.frombuffer(text.encode(), np.uint8), **arrays)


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
