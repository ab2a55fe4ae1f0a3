"""Events that are copies of each other, as when a file was resampled or saved under two names."""

import numpy as np

from levelgate.arrays import blocks, transposed

_ODD = np.uint64(0x9E3779B97F4A7C15)
_AT_ONCE = 16_384  # Rows.


def row_hashes(events: np.ndarray) -> np.ndarray:
    """One well-mixed 64-bit number for each row. Rows equal as float32 get the same."""
    hashes = np.zeros(len(events), np.uint64)
    for rows in blocks(len(events), _AT_ONCE):
        with np.errstate(over="ignore", invalid="ignore"):
            columns = transposed(events[rows], np.float32) + np.float32(0)  # No negative zero.
        own = hashes[rows]
        for column in columns:
            own ^= column.view(np.uint32)
            own *= _ODD
            own ^= own >> np.uint64(32)
    return hashes


def _repeated_share(events: np.ndarray) -> float:
    """Of the distinct rows, so that one large pile at a detector's limit counts once."""
    hashes = np.sort(row_hashes(events))
    is_copy = np.append(False, hashes[1:] == hashes[:-1])
    is_second = is_copy[1:] & ~is_copy[:-1]
    return is_second.sum() / max((~is_copy).sum(), 1)


def original_rows(events: np.ndarray) -> np.ndarray:
    """The rows to keep: all, unless events were drawn with replacement. Then the first of each.

    Coarse values coincide by chance too, but they still do when each column is shuffled.
    """
    every = np.arange(len(events))
    if (repeated := _repeated_share(events)) < 0.01:
        return every
    by_chance = _repeated_share(np.random.default_rng(0).permuted(events, axis=0))
    if repeated < 20 * by_chance or by_chance > 0.01:
        return every
    return np.sort(np.unique(row_hashes(events), return_index=True)[1])
