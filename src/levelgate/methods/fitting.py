"""Fitting a method to a tube's pooled events."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from levelgate.arrays import owned, standardiser, thinned
from levelgate.io.archive import build
from levelgate.methods.registry import method_class
from levelgate.settings.section import Section

_LARGEST_SHARE = 4  # No member gives the pool more than this many times the median member.
_POOL_VALUES = 30_000_000  # Events times channels.


def pool(members: Iterable[np.ndarray], most: int, seed: int) -> np.ndarray:
    """At most `most` events, cutting the largest members first. `members` is read twice."""
    shapes = np.array([events.shape for events in members])
    sizes, most = np.sort(shapes[:, 0]), min(most, _POOL_VALUES // int(shapes[0, 1]))
    # The cap at which the smaller members, whole, and the rest, cut to it, fill the pool.
    even = (most - (np.cumsum(sizes) - sizes)) // np.arange(len(sizes), 0, -1)
    typical = np.median(sizes[sizes > 0]) if sizes.any() else 0
    cap = int(max(min(_LARGEST_SHARE * typical, *even[even < sizes][:1], most), 1))
    rng = np.random.default_rng(seed)
    return np.concatenate([owned(thinned(events, cap, rng)) for events in members])


@dataclass
class FittedMethod:
    """A method with the scaling of its tube. Channels that are constant there are left out."""

    name: str
    columns: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    method: Any

    def __post_init__(self) -> None:
        if isinstance(self.method, dict):
            self.method = build(method_class(self.name), self.method)

    def scaled(self, events: np.ndarray) -> np.ndarray:
        return _scaled(events, self.columns, self.centre, self.spread)

    def features(self, events: np.ndarray) -> np.ndarray:
        return self.method.transform(self.scaled(events))

    def labels(self, events: np.ndarray) -> np.ndarray:
        return self.method.label(self.scaled(events))


def _scaled(
    events: np.ndarray, columns: np.ndarray, centre: np.ndarray, spread: np.ndarray
) -> np.ndarray:
    varying = events if len(columns) == events.shape[1] else events[:, columns]
    scaled = varying - centre
    scaled /= spread
    return scaled


def standard_pool(
    members: Iterable[np.ndarray], most: int, seed: int, n_channels: int | None = None
) -> tuple[np.ndarray, ...]:
    """The pool in standard units, then the columns, centre and spread that made it so."""
    pooled = pool(members, most, seed)[:, :n_channels]
    if not len(pooled):  # A cutoff can leave nothing. Every method then finds one cluster.
        pooled = np.zeros((1, pooled.shape[1]), np.float32)
    varies = pooled.max(axis=0) > pooled.min(axis=0)
    columns = np.flatnonzero(varies) if varies.any() else np.arange(1)
    centre, spread = (part[columns].astype(np.float32) for part in standardiser(pooled))
    return _scaled(pooled, columns, centre, spread), columns, centre, spread


def fit(
    members: Iterable[np.ndarray],
    name: str,
    options: Section | Mapping[str, Any],
    most: int,
    seed: int,
    n_channels: int | None = None,
) -> FittedMethod:
    """Fit on all members' events, without their labels: on all channels, or the first so many."""
    return fit_each(members, name, [options], most, seed, n_channels)[0]


def fit_each(
    members: Iterable[np.ndarray],
    name: str,
    variants: Iterable[Section | Mapping[str, Any]],
    most: int,
    seed: int,
    n_channels: int | None = None,
) -> list[FittedMethod]:
    """`fit` under several sets of options, on one pool."""
    kind = method_class(name)
    X, *scaling = standard_pool(members, min(most, kind.enough_events), seed, n_channels)
    methods = (kind.fit(X, kind.Options.model_validate(options), seed) for options in variants)
    return [FittedMethod(name, *scaling, one) for one in methods]  # type: ignore[call-arg]
