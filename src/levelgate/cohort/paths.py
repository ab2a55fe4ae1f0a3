"""The names that tubes and chunks of files have in paths."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from levelgate.cohort.samples import SheetRow

_CHUNK_BYTES = 64_000_000


def safe_names(tubes: Iterable[str]) -> dict[str, str]:
    """Each tube under a name that is safe in a path or a command: `B_cells` for `B cells`."""
    plain = {tube: re.sub(r"[^\w-]+", "_", tube)[:40].strip("_-") or "tube" for tube in tubes}
    counts = Counter(name.casefold() for name in plain.values())  # Some disks ignore case.
    names = {}
    for tube, name in plain.items():
        if counts[name.casefold()] > 1:
            name += "_" + hashlib.sha256(tube.encode()).hexdigest()[:6]
        names[name] = tube
    return names


def chunks(
    rows: Sequence[SheetRow], most_files: int, size: Callable[[SheetRow], int]
) -> dict[str, list[SheetRow]]:
    """Halve the files by their random bits until each part is small enough for one job.

    A new file then changes only one chunk.
    """
    bits = {row: row.random_bits for row in rows}
    found, pending = {}, [(0, list(rows))]
    while pending:
        depth, part = pending.pop()
        if len(part) > most_files or (len(part) > 1 and sum(map(size, part)) > _CHUNK_BYTES):
            for bit in "10":
                pending.append((depth + 1, [row for row in part if bits[row][depth] == bit]))
        elif part:
            first = min(bits[row] for row in part)
            found[f"{int(first, 2):032x}"[:24]] = part
    return found
