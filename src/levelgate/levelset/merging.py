"""Joining groups of events wherever no valley parts them."""

import numpy as np

from levelgate.levelset.groups import Group
from levelgate.levelset.relief import Relief
from levelgate.levelset.valleys import valley

_NEIGHBOURS = 3  # A group is tested against this many of the nearest.


class Merger:
    """Groups keep their numbers. When two join, the lower number stands for both."""

    def __init__(self, groups: list[Group], depth: float, relief: Relief | None = None) -> None:
        self.owners = np.arange(len(groups))  # The group that each is now part of.
        self._groups, self._depth, self._relief = dict(enumerate(groups)), depth, relief
        self._means = np.array([group.mean for group in groups])
        self._covariances = np.array([group.scatter / group.n for group in groups])
        self._is_gone = np.zeros(len(groups), bool)
        self._gaps = np.array([self._gaps_from(at) for at in range(len(groups))])
        self._scores = np.full(self._gaps.shape, np.nan)

    @property
    def groups(self) -> list[Group]:
        """Those that are left."""
        return list(self._groups.values())

    def join_below(self, significance: float) -> None:
        """Join neighbours until a valley of this score parts all. The closest are tested first."""
        while len(untested := np.flatnonzero(self._neighbours() & np.isnan(self._scores))):
            for pair in untested[np.argsort(self._gaps.take(untested), kind="stable")].tolist():
                one, other = sorted(divmod(pair, len(self.owners)))
                if self._score(one, other) < significance:
                    self._join(one, other)
                    break

    def join_weakest(self) -> tuple[int, int, float]:
        """Fill the shallowest valley. Returns the two groups, and its score."""
        pairs = np.sort(np.argwhere(self._neighbours())).tolist()
        score, one, other = min((self._score(one, other), one, other) for one, other in pairs)
        self._join(one, other)
        return one, other, score

    def _gaps_from(self, at: int) -> np.ndarray:
        """To each group: the distance of the means, over the two spreads in that direction."""
        steps = self._means - self._means[at]
        own = np.einsum("ki,ki->k", steps @ self._covariances[at], steps)
        theirs = (steps[:, None] @ self._covariances @ steps[..., None]).ravel()
        spreads = np.sqrt(np.abs(own)) + np.sqrt(np.abs(theirs))
        gaps = np.einsum("ki,ki->k", steps, steps) / (spreads + 1e-30)
        gaps[self._is_gone] = gaps[at] = np.inf
        return gaps

    def _neighbours(self) -> np.ndarray:
        """For each group, the others that are nearest or that touch it."""
        reach = np.sort(self._gaps, axis=1)[:, :_NEIGHBOURS][:, -1:]
        is_near = self._gaps <= np.minimum(reach, 1e300)
        return is_near | (self._relief.saddles > -np.inf) if self._relief else is_near

    def _score(self, one: int, other: int) -> float:
        if np.isnan(self._scores[one, other]):
            score = valley(self._groups[one], self._groups[other], self._depth)
            if self._relief:
                score = self._relief.checked(score, one, other)
            self._scores[one, other] = self._scores[other, one] = score
        return self._scores[one, other]

    def _join(self, kept: int, gone: int) -> None:
        group = self._groups[kept] = self._groups[kept] + self._groups[gone]
        del self._groups[gone]
        self.owners[self.owners == gone] = kept
        self._means[kept], self._covariances[kept] = group.mean, group.scatter / group.n
        self._is_gone[gone] = True
        self._gaps[gone] = self._gaps[:, gone] = np.inf
        self._gaps[kept] = self._gaps[:, kept] = self._gaps_from(kept)
        self._scores[kept] = self._scores[:, kept] = np.nan
        if self._relief:
            self._relief.join(kept, gone)
