"""Which gates say again what a finding says."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from levelgate.findings.candidates import Candidates
from levelgate.findings.units import Counted
from levelgate.gates.grid import count, inside, parts_of

# Overlap runs from 0, which chance gives, to 1, where either gate lies within the other. Less of it
# makes a variant of a gate that cuts one of the finding's markers in the same way.
_OVERLAP, _WITH_A_CUT = 0.3, 0.05
_OF_ITS_KIND = 0.5  # Of what chance gives: a mirror holds so many of the finding's kind of cell.
_REACH = 10  # A finding explains no change of over so many times its own share.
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

    @cached_property
    def _changes(self) -> np.ndarray:
        """How far each gate's share of all events differs between the two ends of the outcome."""
        counts, is_high = self.counted.counts, self.counted.is_high
        low, high = (counts.sum(axis=0, where=side[:, None]) for side in (~is_high, is_high))
        return np.abs(high / high[0] - low / low[0])

    def of(self, row: int, rises: np.ndarray, does_rise: bool) -> np.ndarray:
        """The gates that hold its events and change as it does, and those that mirror it."""
        if row not in self._known:
            is_in_reach = self._changes <= _REACH * self.shares[row]
            self._known[row] = self._overlapping(row) & is_in_reach, self._across(row) & is_in_reach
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

    def _common(self, gate: np.ndarray, rows: np.ndarray | slice) -> tuple[np.ndarray, float]:
        """The share of all events that each of these gates has in common with one, and its own."""
        is_inside = inside(self.counted.codes, gate)
        own, share = self.counted.codes[is_inside], float(is_inside.mean())
        own = np.ascontiguousarray(own[:: len(own) // _ENOUGH + 1])
        return share * count(own, self.candidates.gates[rows]) / max(len(own), 1), share

    def _cutting(self, marker: int, is_below: bool) -> np.ndarray:
        """The gates whose own cuts keep this side of a marker."""
        rows, places = np.nonzero(self.candidates.own_markers == marker)
        return rows[parts_of(self.candidates.gates[rows, places])[2] == is_below]

    def _overlapping(self, row: int) -> np.ndarray:
        """By Loevinger's coefficient."""
        common, share = self._common(self.candidates.gates[row], np.s_[:])
        enough = np.full(len(common), _OVERLAP)
        for marker, _, is_below in zip(*parts_of(self.candidates.own_cuts(row)), strict=True):
            enough[self._cutting(marker, is_below)] = _WITH_A_CUT
        by_chance = share * self.shares
        return common - by_chance >= enough * (np.minimum(share, self.shares) - by_chance)

    def _across(self, row: int) -> np.ndarray:
        """The gates that cut one of its markers the other way, among the same kind of cell.

        Cells that move along that marker leave one of the two and enter the other.
        """
        gate, own_cuts = self.candidates.gates[row], self.candidates.own_cuts(row)
        lies_across = np.zeros(len(self.shares), bool)
        for marker, _, is_below in zip(*parts_of(own_cuts), strict=True):
            rows = self._cutting(marker, not is_below)
            of_marker = own_cuts[parts_of(own_cuts)[0] == marker]
            common, share = self._common(gate * ~np.isin(gate, of_marker), rows)
            lies_across[rows] |= common >= _OF_ITS_KIND * share * self.shares[rows]
        return lies_across
