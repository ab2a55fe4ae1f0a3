"""Leafsfirst (Klemelä, 2009): cells enter from the highest down and join the components they touch.

Components are a union-find forest. To find what a cell touches, it descends a fixed hierarchy of
bounding boxes, LANES children to a node, skipping every box that it misses and every box in which
nothing has entered yet. No list of touching pairs is kept. A cell's shortcut, if it has one, is a
cell that entered earlier and counts as touched.
"""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint8_t, uint32_t

from levelgate._simd cimport LANES, dispatched, lowest_bit
from levelgate.neighbours._tree cimport squared_distance


cdef dispatched touched(
    const double* boxes, const double* lower, const double* upper, int d
) noexcept nogil:
    """A bit for each of a node's boxes that meets the closed box from `lower` to `upper`."""
    cdef double apart[LANES]
    cdef uint32_t lane, mask = 0
    cdef int axis
    for lane in range(LANES):
        apart[lane] = 0
    for axis in range(d):
        for lane in range(LANES):
            apart[lane] = max(
                apart[lane], boxes[lane] - upper[axis], lower[axis] - boxes[LANES + lane]
            )
        boxes += 2 * LANES
    for lane in range(LANES):
        mask |= (<uint32_t>(apart[lane] == 0)) << lane
    return <int>mask


cdef class Sweep:
    """Arrays are indexed by cell. A component's root is the cell that entered it last."""

    cdef const double[:, ::1] lower, upper, middle
    cdef const double[::1] level
    cdef const double[:, :, :, ::1] boxes
    cdef const int32_t[::1] first_child, cell_at, rank, shortcut
    cdef uint32_t[::1] entered
    cdef int32_t[::1] link, peak, waiting, above
    cdef int bottom
    cdef int bridge  # The entering cell's neighbour in the highest component that it has joined.
    cdef readonly int32_t[::1] parent, uphill
    cdef readonly uint8_t[::1] is_mode

    def __init__(self, lower, upper, level, rank, shortcut, boxes, first_child, cell_at):
        n = len(level)
        self.lower, self.upper, self.middle = lower, upper, (lower + upper) / 2
        self.level, self.rank, self.shortcut = level, rank, shortcut
        self.boxes, self.first_child, self.cell_at = boxes, first_child, cell_at
        self.bottom = (n + LANES - 1) // LANES
        self.entered = np.zeros(len(boxes), np.uint32)
        self.waiting = np.empty(len(boxes), np.int32)
        self.link, self.peak = np.tile(np.arange(n, dtype=np.int32), (2, 1))
        self.parent, self.uphill = np.full((2, n), -1, np.int32)
        self.is_mode = np.zeros(n, np.uint8)
        # Where each node hangs, as its parent's number times LANES plus its lane there.
        self.above = np.full(len(boxes), -1, np.int32)
        for node in range(self.bottom, len(boxes)):  # A later node takes back what is its own.
            for lane in range(min(LANES, node - first_child[node])):
                self.above[first_child[node] + lane] = node * LANES + lane

    cdef int root(self, int cell) noexcept nogil:
        while self.link[cell] != cell:
            self.link[cell] = self.link[self.link[cell]]
            cell = self.link[cell]
        return cell

    cdef void join(self, int cell, int root, int contact) noexcept nogil:
        """Hang a component under the entering cell. The lower of the two peaks ends here."""
        cdef int lower_peak = self.peak[root]
        self.parent[root] = self.link[root] = cell
        if self.rank[lower_peak] < self.rank[self.peak[cell]]:
            lower_peak, self.peak[cell], self.bridge = self.peak[cell], lower_peak, contact
        if self.level[lower_peak] == self.level[cell]:
            self.is_mode[lower_peak] = False
            if lower_peak != cell:  # A leaf on a plateau: it climbs with the higher component.
                self.uphill[lower_peak] = self.bridge

    cdef void enter(self, int cell) noexcept nogil:
        cdef int d = self.lower.shape[1], n_waiting = 1, node, child, other
        cdef double slope, steepest = -1
        cdef uint32_t mask
        self.is_mode[cell] = True
        self.waiting[0] = self.boxes.shape[0] - 1
        while n_waiting:
            n_waiting -= 1
            node = self.waiting[n_waiting]
            mask = self.entered[node] & <uint32_t>touched(
                &self.boxes[node, 0, 0, 0], &self.lower[cell, 0], &self.upper[cell, 0], d
            )
            while mask:
                child = self.first_child[node] + lowest_bit(mask)
                mask &= mask - 1
                if node >= self.bottom:
                    self.waiting[n_waiting] = child
                    n_waiting += 1
                    continue
                other = self.cell_at[child]
                slope = (self.level[other] - self.level[cell]) / sqrt(
                    1e-300 + squared_distance(&self.middle[other, 0], &self.middle[cell, 0], d)
                )
                if slope > steepest or (
                    slope == steepest and self.rank[other] < self.rank[self.uphill[cell]]
                ):
                    steepest, self.uphill[cell] = slope, other
                if self.root(other) != cell:
                    self.join(cell, self.root(other), other)
        other = self.shortcut[cell]
        if other >= 0 and self.root(other) != cell:
            self.uphill[cell] = other
            self.join(cell, self.root(other), other)

    def run(self, const int32_t[::1] order, const int32_t[::1] position):
        cdef int i, slot
        with nogil:
            for i in range(order.shape[0]):
                self.enter(order[i])
                slot = position[order[i]]
                while slot >= 0:
                    self.entered[slot // LANES] |= 1U << (slot % LANES)
                    slot = self.above[slot // LANES]


def add_to_parents(double[:, ::1] values, const int32_t[::1] order, const int32_t[::1] parent):
    """Turn each row into the sum over its subtree. Children come before parents in `order`."""
    cdef Py_ssize_t i, column
    with nogil:
        for i in range(order.shape[0]):
            for column in range(values.shape[1] if parent[order[i]] >= 0 else 0):
                values[parent[order[i]], column] += values[order[i], column]
