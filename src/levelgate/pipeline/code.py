"""A digest of the code that a job can reach, so that an edit reruns just what it affects."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# Modules, and the files beside them that they read.
_READS = {"pages.py": "templates/*", "style.py": "*.mplstyle", "parameters.py": "fitted.yaml"}


def file_of(module: str) -> Path | None:
    """A module's source, or a kernel's compiled code. None for anything but a module of ours."""
    package, *parts = module.split(".")
    stem = _PACKAGE.joinpath(*parts)
    if package != "levelgate" or not parts:
        return None
    if stem.with_suffix(".pyx").is_file() and (spec := find_spec(module)) and spec.origin:
        return Path(spec.origin)
    return stem.with_suffix(".py") if stem.with_suffix(".py").is_file() else None


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A digest of a file's code, without comments, docstrings or layout, and what it imports."""
    if path.suffix != ".py":
        return hashlib.sha256(path.read_bytes()).digest(), []
    tree, modules = ast.parse(path.read_bytes()), []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules += [node.module or "", *(f"{node.module}.{one.name}" for one in node.names)]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
    imported = list(filter(None, map(file_of, modules)))
    if path.name in _READS:
        imported += path.parent.glob(_READS[path.name])
    return hashlib.sha256(ast.dump(tree).encode()).digest(), imported


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, but not into the expressions, which are most of the nodes."""
    yield node
    for block in "body", "orelse", "finalbody", "handlers", "cases":
        for child in getattr(node, block, []):
            yield from _statements(child)


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def reachable(*starts: Path | str) -> set[Path]:
    """The files of these scripts and modules, and of all that they import from the package."""
    seen: set[Path] = set()
    pending = {start if isinstance(start, Path) else file_of(start) for start in starts}
    while pending:
        if (path := pending.pop()) and path not in seen:
            seen.add(path)
            pending.update(_read(path)[1])
    return seen


@cache
def fingerprint(*starts: Path | str) -> str:
    digests = sorted(_read(path)[0] for path in reachable(*starts))
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
