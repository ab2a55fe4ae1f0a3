"""Significant features over a range of bandwidths."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from levelgate.density.bandwidth import few_channels
from levelgate.density.kernel import bandwidth_matrix
from levelgate.significance.features import Significance, default_bandwidth, feature_significance
from levelgate.significance.grid import GridTooLarge

FACTORS = tuple(2 ** (step / 3) for step in range(-6, 7))


def scale_space(
    X: ArrayLike,
    bandwidth: ArrayLike | None = None,
    factors: Sequence[float] = FACTORS,
    alpha: float = 0.05,
) -> Iterator[tuple[float, Significance]]:
    """The features at multiples of a bandwidth. Those too fine for any grid are passed over."""
    X = few_channels(X)
    H = default_bandwidth(X) if bandwidth is None else bandwidth_matrix(bandwidth, X.shape[1])
    for factor in sorted(factors):
        with suppress(GridTooLarge):
            yield factor, feature_significance(X, H * factor**2, alpha=alpha)


def persistence(scales: Iterable[tuple[float, Significance]], names: Sequence[str]) -> pd.DataFrame:
    """One row for each region followed from fine to coarse: where it is, and how long it lasts.

    A region carries on as the nearest one within 3 bandwidths at the next scale. Where several
    would, the highest does and the others end.
    """
    tracks: list[dict[str, float]] = []
    alive: list[tuple[int, np.ndarray]] = []
    for factor, found in scales:
        peaks = np.array([region.peak for region in found.regions])
        heirs: dict[int, int] = {}
        for track, peak in alive if len(peaks) else []:
            distances = np.linalg.norm((peaks - peak) / np.sqrt(np.diag(found.bandwidth)), axis=1)
            if distances.min() <= 3:
                heirs.setdefault(int(distances.argmin()), track)
        alive = []
        for number, peak in enumerate(peaks):
            if number not in heirs:
                heirs[number] = len(tracks)
                place = dict(zip(names, peak, strict=True))
                tracks.append({"from_factor": factor, "scales": 0} | place)
            tracks[heirs[number]]["to_factor"] = factor
            tracks[heirs[number]]["scales"] += 1
            alive.append((heirs[number], peak))
    table = pd.DataFrame(tracks, columns=["scales", "from_factor", "to_factor", *names])
    return table.sort_values("scales", ascending=False, kind="stable", ignore_index=True)


def grid_table(found: Significance, names: Sequence[str], **more: np.ndarray) -> pd.DataFrame:
    """A row for each grid point within the box where there are events. Channels come first."""
    busy = np.argwhere(found.effective_events >= min(0.5, found.effective_events.max()))
    box = tuple(map(slice, np.maximum(busy.min(axis=0) - 1, 0), busy.max(axis=0) + 2, strict=True))
    axes = [axis[part] for axis, part in zip(found.axes, box, strict=True)]
    table = pd.MultiIndex.from_product(axes).to_frame(False, name=list(names))
    gradient = found.gradient if found.slope is None else found.gradient * found.slope
    grids = {"density": found.density, "gradient": gradient.astype(int), "region": found.region_map}
    return table.assign(**{name: values[box].ravel() for name, values in (grids | more).items()})
