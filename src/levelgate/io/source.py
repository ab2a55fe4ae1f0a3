"""Where an input is: a file, or a member of a zip. Members are read in place, never unpacked."""

import hashlib
import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import IO
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile

from levelgate.errors import InputError, listing

FCS_SUFFIXES = (".fcs", ".lmd")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = FCS_SUFFIXES + TEXT_SUFFIXES + EXCEL_SUFFIXES
RESULTS_MARK = ".cohort"  # A file by which a folder of results is known.


@lru_cache(maxsize=4)
def _archive(path: str, _changed: int) -> ZipFile:
    return ZipFile(path)


@dataclass(frozen=True)
class Source:
    path: str
    member: str | None = None
    dataset: int | None = None  # Which of the file's data sets, if the sheet says.
    batch: str = ""  # Only where batches are aligned, since it then changes the events.

    def __str__(self) -> str:
        file = self.path if self.member is None else f"{self.path}/{self.member}"
        return f"{file}#{self.dataset}" if self.dataset else file

    @property
    def suffix(self) -> str:
        return Path(self.member or self.path).suffix.lower()

    @property
    def archive(self) -> ZipFile:
        return _archive(self.path, Path(self.path).stat().st_ctime_ns)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report a failure of the disk or the archive as a fault of this input."""
        try:
            yield
        except (OSError, BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(
                f"{self}: cannot be read ({cause}). Check the path, or copy the file again."
            ) from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.reading():
            if self.member and self.archive.getinfo(self.member).flag_bits & 1:
                raise InputError(f"{self}: is encrypted. Unpack the zip, and give the folder.")
            with self.archive.open(self.member) if self.member else Path(self.path).open("rb") as f:
                yield f

    def checksum(self) -> str:
        with self.open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]

    def stamp(self) -> list[int]:
        """The size, then numbers that change whenever the content is edited or replaced."""
        with self.reading():
            if self.member:
                info = self.archive.getinfo(self.member)
                return [info.file_size, info.CRC]
            status = Path(self.path).stat()
            return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _key(name: str) -> str:
    return normalize("NFC", name.replace("\\", "/")).casefold()


class Folder:
    """The files under a folder or in a zip, found by name in any subfolder and letter case."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise InputError(f"{path}: no such folder or zip. Check the setting `data`.")

    @cached_property
    def files(self) -> dict[str, Source]:
        """Every file by its path within the folder, less hidden files and the workflow's own."""
        if self.path.is_file():
            whole = Source(str(self.path))
            with whole.reading():
                found = {name: Source(whole.path, name) for name in whole.archive.namelist()}
        else:
            found = {name: Source(str(self.path / name)) for name in self._walk()}
        return {
            name: found[name]
            for name in sorted(found)
            if not name.endswith("/") and not Path(name).name.startswith((".", "~$"))
        }

    def _walk(self) -> Iterator[str]:
        visited = set()
        for folder, subfolders, names in os.walk(self.path, followlinks=True):
            real = Path(folder).resolve()
            if real in visited or RESULTS_MARK in names:
                subfolders.clear()
                continue
            visited.add(real)
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            within = Path(folder).relative_to(self.path)
            yield from ((within / name).as_posix() for name in names)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self.files:
            if self.files[name].suffix in SUFFIXES:
                index[_stem(name)].append(name)
        return index

    def matching(self, pattern: str) -> list[Source]:
        """The files whose own name fits a pattern with wildcards, in order of that name."""
        names = [name for name in self.files if fnmatchcase(_key(Path(name).name), _key(pattern))]
        return [self.files[name] for name in sorted(names, key=lambda name: Path(name).name)]

    def find(self, name: str) -> Source | None:
        """The file that a sheet means: at that path, or else of that name. `7` means 0007.fcs."""
        if self.path.is_dir() and os.path.isfile(self.path / name):  # noqa: PTH113 (never raises)
            return Source(str(self.path / name))
        wanted = PurePosixPath(_key(name))
        similar = self._by_stem.get(_stem(name), [])
        if len(wanted.parts) > 1:  # A file in another subfolder is another file.
            similar = [one for one in similar if _same_folders(PurePosixPath(_key(one)), wanted)]
        exact = [one for one in similar if PurePosixPath(_key(one)).name == wanted.name]
        fcs = [one for one in similar if self.files[one].suffix in FCS_SUFFIXES]
        if wanted.suffix in SUFFIXES:
            # The AML release's sheet says 0004.FCS for its 0004.CSV. Other names mean themselves.
            fcs = []
            similar = [
                one
                for one in similar
                if wanted.stem.isdigit() and PurePosixPath(one).stem == wanted.stem
            ]
        matches = [name] if name in self.files else exact or fcs or similar
        if len(matches) > 1:
            raise InputError(
                f"{self.path}: '{name}' could be {listing(matches)}. Give its path in the sheet."
            )
        return self.files[matches[0]] if matches else None


def _same_folders(found: PurePosixPath, wanted: PurePosixPath) -> bool:
    depth = len(wanted.parts)
    return found.parts[-depth:-1] == wanted.parts[:-1]


def _stem(name: str) -> str:
    """A file's name without folder, known suffix or, if it is a number, leading zeros."""
    path = PurePosixPath(_key(name))
    stem = path.stem if path.suffix in SUFFIXES else path.name
    return stem.lstrip("0") if stem.isdigit() else stem
