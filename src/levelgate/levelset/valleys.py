"""Testing the valley between two groups of events.

Events are counted along a line, which makes the test one-dimensional however many channels there
are. A score is how many standard errors the count falls short of `depth` times that beside it.
"""

import numpy as np

from levelgate.levelset._valleys import between
from levelgate.levelset.groups import Group

NO_VALLEY = -100.0
PRIOR = 5  # Events for each channel that a group's covariance borrows from the pooled one.
FEW_CHANNELS = 3  # In more, the density from an event's neighbours shows few valleys.
_ONE_MARKER = 0.75  # Past this share of the separation, one marker alone parts two groups.
_STAINED = 0.5  # Of a channel's range. Background lies nearer than this to the negative cells.
_FEWEST = 8  # Events in a group that may stand alone, and one more for every five channels.
MARKER_DEPTH = 0.7  # Counting alone gives one marker shallow dips, just above its zero.


def valley(one: Group, other: Group, depth: float) -> float:
    """On the line that best separates the groups, or else on the marker that does.

    A small population on the flank of a large one needs no peak of its own,
    unless one marker's background could explain it.
    """
    if min(one.n, other.n) < _FEWEST + len(one.mean) // 5:
        return NO_VALLEY
    step, shape = other.mean - one.mean, _summed_covariance(one, other)
    inverse = np.linalg.inv(shape)
    direction = inverse @ step
    # Each event pulls the line towards itself, which moves its group away from the other.
    pull = sum(np.vdot(inverse, group.scatter) / group.n**2 for group in (one, other))
    length = direction @ step - pull
    if length <= 0.1 * pull + 1e-12:
        return NO_VALLEY
    marker_gains = step * step / shape.diagonal()
    marker = int(marker_gains.argmax())
    is_alone = len(step) > FEW_CHANNELS and marker_gains[marker] > _ONE_MARKER * (direction @ step)
    shoulders = not (is_alone and _is_background(one, other, marker))

    line = (direction / length).astype(np.float32)
    first = one.events @ line - np.float32(one.mean @ line)
    second = other.events @ line - np.float32(other.mean @ line - 1)
    on_line = between(first, second, depth, shoulders)
    start, length = np.float32(one.mean[marker]), np.float32(step[marker])
    first, second = ((group.events[:, marker] - start) / length for group in (one, other))
    return max(on_line, between(first, second, min(depth, MARKER_DEPTH), False))


def _is_background(one: Group, other: Group, marker: int) -> bool:
    """Whether the brighter group is wider and not far off, as stray counts above a negative are."""
    dimmer, brighter = sorted((one, other), key=lambda group: group.mean[marker])
    variances = [group.scatter[marker, marker] / group.n for group in (dimmer, brighter)]
    return variances[1] > variances[0] and brighter.mean[marker] - dimmer.mean[marker] < _STAINED


def _summed_covariance(one: Group, other: Group) -> np.ndarray:
    """A small group's own covariance is noisy, so each is drawn towards the pooled one."""
    d, n = len(one.mean), one.n + other.n
    pooled = (one.scatter + other.scatter) / n
    pooled.flat[:: d + 1] += pooled.trace() / d * (1e-3 + d / n) + 1e-12
    borrowed = PRIOR * d * pooled
    first, second = ((group.scatter + borrowed) / (group.n + PRIOR * d) for group in (one, other))
    return first + second
