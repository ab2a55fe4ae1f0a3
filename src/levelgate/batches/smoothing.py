"""From one marker's evenly spaced quantiles in a batch, and where they should be, to a curve."""

from itertools import product

import numpy as np

from levelgate.piles import Piles

POINTS = 17
_STIFFNESS = 0.01
_REACH = 0.03  # The share of events on each side of a quantile that shows how well it is known.
_LEAST_SLOPE = 0.2


def line_through(
    before: np.ndarray, after: np.ndarray, piles: Piles
) -> tuple[np.ndarray, np.ndarray]:
    """Two points of the straight line under which the two distributions overlap most.

    It is a first guess. Unlike a curve, it cannot force cells from one population into another.
    """
    ends, width = before[[0, -1]], np.ptp(after) / 25 or 1
    places = np.linspace(after[0] - 3 * width, after[-1] + 3 * width, 40)
    lines = [ends]
    for pair in product([0.01, 0.05, 0.2], [0.8, 0.95, 0.99]):
        (low, high), (new_low, new_high) = (np.quantile(one, pair) for one in (before, after))
        if high > low and new_high > new_low:
            lines.append(new_low + (ends - low) * (new_high - new_low) / (high - low))

    def density(values: np.ndarray) -> np.ndarray:
        return np.exp(-0.5 * np.square((places[:, None] - values) / width)).sum(axis=1)

    wanted = density(after)
    overlaps = [np.sqrt(wanted * density(np.interp(before, ends, line))).sum() for line in lines]
    return ends, lines[int(np.argmax(overlaps))]


def curve_through(
    before: np.ndarray, after: np.ndarray, piles: Piles
) -> tuple[np.ndarray, np.ndarray]:
    """The points of a smooth, rising curve.

    A quantile in a valley or a tail moves far when a few cells more lie on one side, so it counts
    for little. Following it would tear a population, and a kink would put a valley in one.
    """
    is_free = piles.is_free(before) & piles.is_free(after)
    if is_free.sum() < 3 or not np.ptp(before[is_free]):
        return np.full(POINTS, before.mean()), np.full(POINTS, after.mean())
    points = np.linspace(before[is_free][0], before[is_free][-1], POINTS)
    spans = _spans(before) + _spans(after)
    weights = 1 / (spans[is_free] + np.median(spans[is_free]) + 1e-30) ** 2
    weights /= weights.sum()

    free = before[is_free]
    hats = [np.interp(free, points, unit) for unit in np.eye(POINTS)]
    basis = np.stack(hats)
    bends = np.diff(np.eye(POINTS), 2, axis=0)
    system = (basis * weights) @ basis.T + _STIFFNESS * bends.T @ bends
    moved = points + np.linalg.solve(system, basis @ (weights * (after - before)[is_free]))
    least = _LEAST_SLOPE * (points - points[0]) * np.ptp(after[is_free]) / np.ptp(points)
    moved = np.maximum.accumulate(moved - least) + least
    for end, place, pile in (
        (piles.low, 0, after <= piles.lowest),
        (piles.high, -1, after >= piles.highest),
    ):
        if (pile & piles.is_free(before)).any():  # All that lies beyond this point joins the pile.
            moved[place] = end
    return points, moved


def _spans(quantiles: np.ndarray) -> np.ndarray:
    reach = round(_REACH * len(quantiles))
    padded = np.pad(quantiles, reach, "reflect", reflect_type="odd")
    return padded[2 * reach :] - padded[: -2 * reach]
