"""Cutting a continuum: dividing a population at one value of one channel, valley or none."""

from dataclasses import dataclass

import numpy as np

from levelgate.arrays import sorted_columns


@dataclass(frozen=True)
class Division:
    """The events of `label` that lie above `threshold` get the next unused label."""

    label: int
    channel: int
    threshold: float


def divided(
    events: np.ndarray, labels: np.ndarray, count: int, divisions: list[Division]
) -> np.ndarray:
    """The labels, of which there were `count`, after each division in turn."""
    labels = labels.astype(np.intp)
    for new, division in enumerate(divisions, count):
        rows = np.flatnonzero(labels == division.label)
        labels[rows[events[rows, division.channel] > division.threshold]] = new
    return labels


def best_cut(events: np.ndarray) -> tuple[float, int, float]:
    """The sum of squares that the best cut explains in all channels, its channel and threshold.

    Each channel offers the threshold that suits it best (Otsu, 1979).
    """
    if (n := len(events)) < 2:
        return 0, 0, 0
    centre, channels = events.mean(axis=0), np.arange(events.shape[1])
    ordered, below = sorted_columns(events), np.arange(1, n)
    own_gains = np.cumsum(ordered - centre[:, None], axis=1)[:, :-1] ** 2 / (below * (n - below))
    places = (own_gains * (np.diff(ordered) > 0)).argmax(axis=1)
    thresholds = (ordered[channels, places] + ordered[channels, places + 1]) / 2
    is_above = events > thresholds
    above = is_above.sum(axis=0)
    sums = is_above.T.astype(events.dtype) @ (events - centre)
    gains = np.square(sums).sum(axis=1) / np.maximum(above * (n - above), 1) * n
    return gains.max(), int(gains.argmax()), float(thresholds[gains.argmax()])


def best_divisions(events: np.ndarray, groups: list[np.ndarray], count: int) -> list[Division]:
    """Up to `count` divisions of these groups of rows, each the one that then explains most."""
    groups, divisions = list(groups), []
    cuts = [best_cut(events[rows]) for rows in groups] if count > 0 else []
    for _ in range(count):
        label = max(range(len(cuts)), key=cuts.__getitem__)
        gain, channel, threshold = cuts[label]
        if gain <= 0:
            break
        divisions.append(Division(label, channel, threshold))
        is_above = events[groups[label], channel] > threshold
        groups.append(groups[label][is_above])
        groups[label] = groups[label][~is_above]
        cuts[label] = best_cut(events[groups[label]])
        cuts.append(best_cut(events[groups[-1]]))
    return divisions
