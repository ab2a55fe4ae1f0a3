"""Which gates say again what a finding says."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from levelgate.findings.candidates import Candidates
from levelgate.findings.units import Counted
from levelgate.gates.grid import count, inside, parts_of

_OVERLAP = 0.3  # Of the way from what chance would give two gates in common to all they could have.
_ENOUGH = 16_384  # Of a gate's events, to see what else holds them.


@dataclass
class Variants:
    candidates: Candidates
    counted: Counted
    _known: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    _sharing: dict[int, np.ndarray] = field(default_factory=dict)

    @cached_property
    def shares(self) -> np.ndarray:
        """Of each gate, among the events of all units."""
        totals = self.counted.counts.sum(axis=0)
        return totals / totals[0]

    def of(self, row: int, rises: np.ndarray, does_rise: bool) -> np.ndarray:
        """The gates that hold its events and change as it does, and those that mirror it."""
        if row not in self._known:
            self._known[row] = self._overlapping(self.candidates.gates[row]), self._across(row)
        overlaps, lies_across = self._known[row]
        is_variant = np.where(rises == does_rise, overlaps, lies_across)
        is_variant[row] = True
        return is_variant

    def sharing_a_marker(self, row: int) -> np.ndarray:
        if row not in self._sharing:
            markers = self.candidates.own_markers
            is_shared = np.isin(markers, markers[row][markers[row] >= 0])
            self._sharing[row] = np.flatnonzero(is_shared.any(axis=1))
        return self._sharing[row]

    def _overlapping(self, gate: np.ndarray, rows: np.ndarray | slice = np.s_[:]) -> np.ndarray:
        """By Loevinger's coefficient, which is 1 if either gate lies within the other."""
        is_inside, shares = inside(self.counted.codes, gate), self.shares[rows]
        own, share = self.counted.codes[is_inside], is_inside.mean()
        own = np.ascontiguousarray(own[:: len(own) // _ENOUGH + 1])
        common = share * count(own, self.candidates.gates[rows]) / max(len(own), 1)
        by_chance = share * shares
        return common - by_chance >= _OVERLAP * (np.minimum(share, shares) - by_chance)

    def _across(self, row: int) -> np.ndarray:
        """The gates that cut one of its markers the other way, among the same kind of cell.

        Cells that move along that marker leave one of the two and enter the other.
        """
        gates = self.candidates.gates
        markers, _, are_below = parts_of(gates)
        lies_across = np.zeros(len(gates), bool)
        for marker, _, is_below in zip(*parts_of(self.candidates.own_cuts(row)), strict=True):
            is_facing = (gates > 0) & (markers == marker) & (are_below != is_below)
            rows = np.flatnonzero(is_facing.any(axis=1))
            others = gates[row] * (markers[row] != marker)
            lies_across[rows] |= self._overlapping(others, rows) if others.any() else True
        return lies_across
