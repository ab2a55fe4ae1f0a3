"""Writing a command's outputs so that none is left half done, and no input is overwritten."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from levelgate.errors import InputError


@contextmanager
def replacing(paths: Sequence[Path], inputs: Sequence[Path]) -> Iterator[list[Path]]:
    """Give drafts to write, which take the places of `paths`, all in one folder, if all succeed."""
    _refuse_overwriting(paths, inputs)
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft", dir=paths[0].parent) as folder:
        drafts = [Path(folder, path.name) for path in paths]
        yield drafts
        for draft, path in zip(drafts, paths, strict=True):
            draft.replace(path)


def move_into(drafts: Path, folder: Path, inputs: Sequence[Path]) -> None:
    """Give each file below `drafts` the same place below `folder`. Other files there stay."""
    made = sorted(path.relative_to(drafts) for path in drafts.rglob("*") if path.is_file())
    _refuse_overwriting([folder / path for path in made], inputs)
    for path in made:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (drafts / path).replace(folder / path)


def _refuse_overwriting(paths: Sequence[Path], inputs: Sequence[Path]) -> None:
    read = {path.resolve() for path in inputs}
    for path in paths:
        if path.resolve() in read:
            raise InputError(
                f"{path}: is an input, and would be overwritten. Choose another output."
            )
        if path.exists() and not path.is_file():
            raise InputError(
                f"{path}: is not a plain file, so it cannot be replaced. Choose another output."
            )
