"""A digest of the code that a stage can reach, so that an edit reruns just what it affects."""

import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^\s*from (levelgate[\w.]*) c?import (\w*)", re.MULTILINE)


@cache
def _files(module: str) -> list[Path]:
    """A module's source, with a kernel's compiled code and the pages' templates."""
    stem = _PACKAGE.joinpath(*module.split(".")[1:])
    found = [path for kind in (".py", ".pyx", ".pxd") if (path := stem.with_suffix(kind)).is_file()]
    if stem.with_suffix(".pyx") in found and (spec := find_spec(module)) and spec.origin:
        found.append(Path(spec.origin))
    if module == "levelgate.plots.pages":
        found += sorted(stem.with_name("templates").iterdir())
    return found


@cache
def _imports(module: str) -> set[str]:
    sources = (path for path in _files(module) if path.suffix in (".py", ".pyx", ".pxd"))
    pairs = [pair for path in sources for pair in _IMPORT.findall(path.read_text("utf-8"))]
    return {name if _files(name) else f"{name}.{first}" for name, first in pairs}


@cache
def _digest(module: str) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _files(module))).digest()


def reachable(*modules: str) -> set[str]:
    seen, pending = set(), set(modules)
    while pending:
        seen.add(module := pending.pop())
        pending |= _imports(module) - seen
    return seen


@cache
def fingerprint(*modules: str) -> str:
    return hashlib.sha256(b"".join(map(_digest, sorted(reachable(*modules))))).hexdigest()[:16]
