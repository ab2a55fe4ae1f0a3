"""Where a population lies on each channel, and what counts there as negative, dim or positive."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from levelgate.arrays import sorted_columns
from levelgate.io.channels import Channel
from levelgate.scales import MASS_COFACTOR

if TYPE_CHECKING:  # It is slow to import, and most jobs do without it.
    from levelgate.preprocess.calibration import Calibration

NEGATIVE, DIM, POSITIVE = range(3)  # For scatter: low, in between, high.
_ENOUGH = 4000  # Events behind a profile.
_COMMON = 0.002  # A rarer population sets neither end of a marker's scale.
_CLEAR = 2.5  # Spreads of the negative cells, by which a stained population stands above them.
# Of the way from the negative level to the brightest population.
_DIM, _POSITIVE_WITHIN = 0.25, (0.35, 0.6)
_LEAST_COUNTS = np.arcsinh(np.array([3, 10]) / MASS_COFACTOR)  # Of ions, for dim and for positive.


@dataclass
class Profile:
    share: float
    median: np.ndarray
    below: np.ndarray  # The spread below the median, and that above: one standard deviation each.
    above: np.ndarray
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, pool: np.ndarray, rows: np.ndarray) -> Self:
        events = pool[rows[:: len(rows) // _ENOUGH + 1]].astype(float)
        ordered = sorted_columns(events)
        low, median, high = (ordered[:, int(part * len(events))] for part in (0.16, 0.5, 0.84))
        moments = events.mean(axis=0), events.std(axis=0)
        return cls(len(rows) / len(pool), median, median - low, high - median, *moments)

    def gaps(self, other: Profile, least_spread: np.ndarray) -> np.ndarray:
        """How far its median lies above the other's, over the two spreads that face each other."""
        step = self.median - other.median
        facing = np.where(step > 0, self.below + other.above, self.above + other.below)
        return step / (facing + least_spread)


def short_label(label: str) -> str:
    """`CD45` for `CD45-ECD` and for `154Sm_CD45`, and `FSC-A` for `FSC-A_Duplicate`."""
    channel = Channel(label)
    return channel.stain or channel.short_name


def short_labels(labels: list[str]) -> list[str]:
    """Each short, unless two would then be the same."""
    shorts = [short_label(label) for label in labels]
    pairs = zip(shorts, labels, strict=True)
    return [short if shorts.count(short) == 1 else whole for short, whole in pairs]


def as_word(label: str) -> str:
    """`CD10` for `CD10 (v)`, and `HLA_DR` for `HLA DR`."""
    return "_".join(re.sub(r"(?<=\S) \(.*\)$", "", label).split())


def _as_words(labels: list[str]) -> list[str]:
    words = list(map(as_word, labels))
    return words if len(set(words)) == len(words) else ["_".join(one.split()) for one in labels]


@dataclass
class Panel:
    """A tube's analysed channels."""

    tube: str
    labels: list[str]  # Each one word.
    is_scatter: np.ndarray
    is_counted: np.ndarray  # By a mass cytometer, and on its usual scale.
    zero: np.ndarray  # No signal, after the transform. NaN if the files came transformed.
    n_defining: int  # So many, the first, define populations.

    @classmethod
    def of(cls, tube: str, calibration: Calibration) -> Self:
        is_scatter = np.array([channel.is_scatter for channel in calibration.chosen])
        zero = calibration.transformed(np.zeros((1, len(calibration.channels))))[0]
        zero = np.where([one.kind == "none" for one in calibration.transforms], np.nan, zero)
        labels = _as_words(short_labels(calibration.labels))
        cofactors = np.array([one.parameters.get("cofactor") for one in calibration.transforms])
        of_chosen = (cofactors == MASS_COFACTOR)[: len(labels)], zero[: len(labels)]
        return cls(tube, labels, is_scatter, *of_chosen, calibration.n_defining)


@dataclass
class MarkerScales:
    panel: Panel
    span: np.ndarray  # Of nearly all events.
    dim_from: np.ndarray
    positive_from: np.ndarray

    @classmethod
    def of(cls, panel: Panel, pool: np.ndarray, profiles: list[Profile]) -> Self:
        """The dimmest population shows the negative level, unless even that is far above zero."""
        bottom, top = np.quantile(pool[:: len(pool) // 50_000 + 1], [0.001, 0.999], axis=0)
        span = np.where(top > bottom, top - bottom, 1)
        largest = max(one.share for one in profiles)
        common = [one for one in profiles if one.share >= min(_COMMON, largest)]
        medians, channels = np.array([one.median for one in common]), np.arange(len(span))
        dimmest, brightest = medians.min(axis=0), medians.max(axis=0)
        noise = np.array([one.above for one in common])[medians.argmin(axis=0), channels]

        # Most markers have negative cells, and those of a panel lie at about the same level.
        usual = np.median(dimmest[~panel.is_scatter | panel.is_scatter.all()])
        zero = np.clip(
            np.where(np.isnan(panel.zero), usual, panel.zero), bottom - span, bottom + span / 2
        )
        is_all_stained = (dimmest - zero > 0.5 * (top - zero)) & (dimmest - zero > 5 * noise)
        is_all_stained |= bottom - zero > 0.3 * (top - zero)
        # If most markers seem so, it is their negative cells that glow.
        is_all_stained &= is_all_stained[~panel.is_scatter].sum() <= 0.6 * (~panel.is_scatter).sum()
        negative = np.where(is_all_stained & ~panel.is_scatter, zero, dimmest)
        reach = brightest - negative
        ends = negative + np.outer(_POSITIVE_WITHIN, reach)
        between = np.array([_widest_gap(medians[:, at], *ends[:, at]) for at in channels])
        graded = np.array([negative + _DIM * reach, between])

        # A marker that no population has would else be graded by its background.
        clear = negative + np.clip(_CLEAR * noise, 0.12 * span, 0.2 * span)
        counts = _LEAST_COUNTS[:, None]
        floors = np.where(panel.is_counted, counts, -np.inf)
        least = np.maximum(clear, floors)
        in_between = np.array([bottom - span, top + span])
        of_scatter = np.where(reach < _CLEAR * noise, in_between, graded)
        return cls(panel, span, *np.where(panel.is_scatter, of_scatter, np.maximum(graded, least)))

    def grades(self, profile: Profile) -> np.ndarray:
        """NEGATIVE, DIM or POSITIVE for each channel."""
        return (profile.median > self.dim_from).astype(int) + (profile.median > self.positive_from)


def _widest_gap(medians: np.ndarray, low: float, high: float) -> float:
    """The place from `low` to `high` that is farthest from any population."""
    places = np.linspace(low, high, 11)
    return places[np.abs(places[:, None] - medians).min(axis=1).argmax()]
