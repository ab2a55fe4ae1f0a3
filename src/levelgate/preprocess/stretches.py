"""Stretches of a file's rows that are unlike the rest of it.

The rows are cut into bins. A bin's signs are the shares of its events below a few quantiles of each
channel, so no transform is needed. Windows of 1, 2, 4 and more bins are set beside the usual bin.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

QUANTILES = np.array([0.05, 0.2, 0.4, 0.6, 0.8, 0.95])
_MOST_BINS, _FEWEST_IN_A_BIN, _MOST_COUNTED = 1024, 8, 128  # The last two are events.
_BLOCKS = 32  # The usual value of a sign is its median in so many parts of the file.
# A fault stands out by so many standard errors, by so many times the file's own wandering, and
# by this much: in a share, on the scale of `_change`, and in the log of the rate.
_ERRORS, _WANDERINGS, _LEAST_IN_SHARE, _LEAST_IN_RATE = 6, 4, 0.35, np.log(2.5)
_EDGE = 0.15  # A fault reaches as far as this part of its mean change.
_MOST_STRETCHES = 40


@dataclass
class Stretch:
    start: int  # Rows.
    stop: int
    channel: int  # That which changes most.
    fall: float  # In that channel. It is negative if the channel gets brighter.
    slowness: float  # The log of the usual rate over its own.


@dataclass
class Bins:
    edges: np.ndarray
    counted: int  # Of each bin's events.
    signs: np.ndarray  # (bins, channels × quantiles + 1). The last is the slowness.

    @classmethod
    def of(cls, values: np.ndarray, columns: list[int], floors: np.ndarray) -> Self:
        """Values at or under a column's floor are all the same to it."""
        n_bins = min(len(values) // _FEWEST_IN_A_BIN, _MOST_BINS)
        edges = np.arange(n_bins + 1) * len(values) // n_bins
        size = len(values) // n_bins
        counted = min(size, _MOST_COUNTED)
        rows = edges[:-1] + (np.arange(counted) * size // counted)[:, None]
        with np.errstate(over="ignore"):
            events = np.array([values[:, at][rows.ravel()] for at in columns], np.float32)
        ordered = np.sort(events[:, :: rows.size // 3000 | 1])
        signs = np.zeros((n_bins, len(columns), len(QUANTILES)), np.float32)
        for at, cuts in enumerate(ordered[:, (QUANTILES * ordered.shape[1]).astype(int)].T):
            is_below = events <= np.maximum(cuts, floors, dtype=np.float32)[:, None]
            by_bin = is_below.view(np.uint8).reshape(-1, counted, n_bins)
            signs[..., at] = by_bin.sum(axis=1, dtype=np.uint8).T / np.float32(counted)
        return cls(edges, counted, np.pad(signs.reshape(n_bins, -1), [(0, 0), (0, 1)]))

    def are_alike(self, first: slice, second: slice) -> bool:
        """Whether two runs of bins differ by no more than the parts of one acquisition do."""
        one, other = self.signs[first], self.signs[second]
        change = np.abs(_change(one.mean(axis=0), other.mean(axis=0)))
        error = np.sqrt((1 / len(one) + 1 / len(other)) / self.counted)
        return bool(change.max() < np.hypot(4 * error, _LEAST_IN_SHARE / 3))


def _change(signs: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """For shares, the signed root of the deviance. From n events it has a variance of 1 / n."""
    shares, expected = signs.clip(1e-6, 1 - 1e-6), usual.clip(0.01, 0.99)
    divergence = shares * np.log(shares / expected)
    divergence += (1 - shares) * np.log((1 - shares) / (1 - expected))
    change = np.copysign(np.sqrt(2 * np.abs(divergence)), shares - expected)
    change[..., -1] = signs[..., -1] - usual[-1]
    return change


class Scan:
    def __init__(self, bins: Bins) -> None:
        self.bins, self._signs = bins, bins.signs.copy()
        n_blocks = int(np.clip(len(bins.signs) // 8, 5, _BLOCKS))
        blocks = np.array([own.mean(axis=0) for own in np.array_split(bins.signs, n_blocks)])
        self._usual = np.median(blocks, axis=0)
        spread = 1.4826 * np.median(np.abs(_change(blocks, self._usual)), axis=0)
        noise = n_blocks / (len(bins.signs) * bins.counted)
        wandering = np.sqrt(np.maximum(spread**2 - 2 * noise, 0))
        least = np.append(np.full(len(wandering) - 1, _LEAST_IN_SHARE), _LEAST_IN_RATE)
        self._least = np.maximum(least, _WANDERINGS * wandering).astype(np.float32)

    def stretches(self) -> list[Stretch]:
        """In the order of the rows. Those that touch are joined."""
        is_faulty = np.zeros(len(self._signs), bool)
        for _ in range(_MOST_STRETCHES):
            if not (window := self._clearest()):
                break
            whole = self._whole(window)
            is_faulty[whole], self._signs[whole] = True, self._usual
        ends = np.flatnonzero(np.diff(is_faulty, prepend=False, append=False))
        return [self._described(slice(*pair)) for pair in ends.reshape(-1, 2)]

    def _clearest(self) -> slice | None:
        """The window that passes its limit by the most standard errors."""
        best, clearest, step = 0.0, None, 1
        means, size = self._signs, 1
        while size <= len(self._signs) // 3:
            error = 1 / (size * self.bins.counted) ** 0.5
            limits = np.hypot(self._least, _ERRORS * error)
            excess = (np.abs(_change(means, self._usual)) - limits).max(axis=1) / error
            if excess.max() > best:
                best, first = excess.max(), step * int(excess.argmax())
                clearest = slice(first, first + size)
            # From the second size on, each window overlaps half of the next.
            first_halves = means[:-1] if size == 1 else means[:-2:2]
            second_halves = means[1:] if size == 1 else means[2::2]
            means = (first_halves + second_halves) / 2
            step, size = size, 2 * size
        return clearest

    def _whole(self, window: slice) -> slice:
        """The fault that a window is part of. A change that sets in slowly is followed back."""
        change = _change(self._signs[window].mean(axis=0), self._usual)
        error = 1 / np.sqrt((window.stop - window.start) * self.bins.counted)
        is_telling = np.abs(change) > np.maximum(4 * error, 0.5 * self._least)
        weights = np.where(is_telling, change, 0)
        usual = self._usual[:-1]
        weights[:-1] /= np.sqrt(usual * (1 - usual) + 0.02)
        course = (self._signs - self._usual) @ weights
        peak = window.start + int(course[window].argmax())
        core = _run(course - 0.5 * course[window].mean(), peak)
        whole = _run(course - _EDGE * course[core].mean(), peak)
        if not self._stands_out(whole):  # It has run on into the file's slight wandering.
            whole = core = core if self._stands_out(core) else window
        start = whole.start - 1 - max(core.start - whole.start, 0) // 2
        stop = whole.stop + 1 + max(whole.stop - core.stop, 0) // 2
        return slice(max(start, 0), min(stop, len(course)))

    def _stands_out(self, bins: slice) -> bool:
        change = _change(self._signs[bins].mean(axis=0), self._usual)
        return bool((np.abs(change) > self._least).any())

    def _described(self, bins: slice) -> Stretch:
        change = _change(self.bins.signs[bins].mean(axis=0), self._usual)
        sign = int(np.abs(change[:-1]).argmax())
        start, stop = self.bins.edges[[bins.start, bins.stop]].tolist()
        return Stretch(start, stop, sign // len(QUANTILES), float(change[sign]), float(change[-1]))


def _run(gains: np.ndarray, within: int) -> slice:
    """The run of bins round this one whose gains have the greatest sum."""
    sums = np.cumulative_sum(gains, include_initial=True)
    return slice(int(sums[: within + 1].argmin()), within + 1 + int(sums[within + 1 :].argmax()))
