"""The order in which gates are listed: by evidence, and among the certain by what they add."""

import numpy as np

from levelgate.findings.variants import Variants

_BEYOND_DOUBT = 4.0  # Evidence that chance gives a family in about 3 studies of 1,000.
# What is left of the evidence beyond that: with each further marker in a gate, and with each
# earlier finding that has one of its markers.
_FOR_A_MARKER, _FOR_A_REPEAT = 0.7, 0.5
_NEARLY = 0.5  # A variant with so much of it may stand for the gate of a rare subset.
_RARE = 0.025  # Of all events.


class Shortlist:
    def __init__(self, evidence: np.ndarray, rises: np.ndarray, variants: Variants) -> None:
        self._rises, self._variants = rises, variants
        self._within = np.minimum(evidence, _BEYOND_DOUBT)
        further = np.maximum(variants.candidates.n_markers - 1, 0).astype(np.float32)
        self._beyond = np.maximum(evidence - _BEYOND_DOUBT, 0) * _FOR_A_MARKER**further

    def best(self) -> tuple[int, float]:
        """Of the gates that are left, with its merit. With none left, that is -inf."""
        merits = self._within + self._beyond
        row = int(merits.argmax())
        return row, float(merits[row])

    def take(self, row: int, does_rise: bool) -> np.ndarray:
        """List a gate. Returns whether each gate is a variant of it, and so is out."""
        is_variant = self._variants.of(row, self._rises, does_rise)
        np.putmask(self._within, is_variant, -np.inf)
        self._beyond[self._variants.sharing_a_marker(row)] *= _FOR_A_REPEAT
        return is_variant

    def first(self, most: int, outcome: np.ndarray) -> dict[int, float]:
        """The gates in turn, each with what was left of its evidence then.

        `outcome` weighs the units' shares to give their change with the outcome.
        """
        merits: dict[int, float] = {}
        while len(merits) < most:
            best, merit = self.best()
            if merit == -np.inf:
                break
            widest = self._widest(best, outcome)
            merits[widest] = merit
            for row in {best, widest}:
                self.take(row, self._rises[row])
        return merits

    def _widest(self, row: int, outcome: np.ndarray) -> int:
        """The purest core of a rare subset has the most evidence, but people want all of it."""
        variants, rises = self._variants, self._rises
        candidates = variants.candidates
        is_rival = variants.of(row, rises, rises[row]) & (rises == rises[row])
        is_rival &= (self._within == _BEYOND_DOUBT) & (self._beyond >= _NEARLY * self._beyond[row])
        is_rival &= variants.shares < _RARE
        is_rival &= candidates.parent == candidates.parent[row]
        is_rival &= candidates.n_markers <= candidates.n_markers[row]
        rivals = np.append(row, np.flatnonzero(is_rival))
        counts = variants.counted.counts
        parent = int(candidates.parent[row])
        wholes = counts[:, parent : parent + 1].clip(min=1)
        shares = counts[:, rivals] / wholes
        return int(rivals[np.abs(outcome @ shares).argmax()])
