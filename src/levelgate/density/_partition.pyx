"""Growing a binary partition, and sending events down it.

Every axis keeps its own sorted list of the events, and a cell is the same range in each list. A cut
divides the lists without changing their order, so nothing is sorted twice. Nodes are rows of flat
arrays; a node's children are `child` and `child + 1`, and a final cell has child 0.
"""

import numpy as np

from cython cimport floating
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from levelgate.density._cuts cimport Cut, Span, nelder_mead, probe, scan_all, scan_bounded

cpdef enum Search:
    NAIVE
    EXACT
    NELDER_MEAD

cdef enum:
    BLOCK = 1024  # Events that go down the tree together.


cdef class Grower:
    """Cuts cells of X until each holds at most `minobs` events or gains less than `min_gain`.

    At every cut it also records the gain that Nelder-Mead reaches with each iteration limit in
    `rivals`. Column 0 of `gains` is the gain of the cut that was made.
    """

    cdef const double[:, ::1] X, everyone
    cdef int32_t[:, ::1] lists
    cdef const uint8_t[::1] tied
    cdef const int32_t[::1] rivals
    cdef uint32_t[::1] marks
    cdef int32_t[::1] spare, pending
    cdef int32_t[:, ::1] nodes  # first event, count, axis, child
    cdef double[:, :, ::1] boxes
    cdef double[:, ::1] gains
    cdef Py_ssize_t minobs, n_nodes, n_pending
    cdef double min_gain
    cdef int itermax
    cdef Search search
    cdef bint l2

    def __init__(self, X, lists, everyone, *, minobs, min_gain, search, itermax, l2, rivals):
        self.X, self.lists, self.everyone = X, lists, everyone
        self.tied = np.array([(row[1:] == row[:len(row) - 1]).any() for row in everyone], np.uint8)
        self.minobs, self.min_gain, self.search = minobs, min_gain, search
        self.itermax, self.l2, self.rivals = itermax, l2, np.array(rivals, np.int32)
        self.marks = np.zeros(len(X) // 32 + 1, np.uint32)
        self.spare = np.empty(len(X) + 1, np.int32)
        self.nodes = np.array([[0, len(X), 0, 0]], np.int32)
        self.boxes = np.array([[everyone[:, 0], everyone[:, len(X) - 1]]])
        self.gains = np.zeros((1, 1 + len(rivals)))
        self.pending = np.zeros(1, np.int32)
        self.n_nodes = self.n_pending = 1

    cdef list arrays(self):
        return [np.asarray(self.nodes), np.asarray(self.boxes), np.asarray(self.gains)]

    def grow(self):
        """Return the arrays of the finished tree: nodes, boxes and gains."""
        while self.n_pending:
            room = 4 * self.nodes.shape[0]
            self.nodes, self.boxes, self.gains, self.pending = [
                np.resize(array, (room, *np.shape(array)[1:]))
                for array in [*self.arrays(), np.asarray(self.pending)]
            ]
            with nogil:
                while self.n_pending and self.n_nodes + 2 <= self.nodes.shape[0]:
                    self.n_pending -= 1
                    self.split(self.pending[self.n_pending])
        return [array[:self.n_nodes].copy() for array in self.arrays()]

    cdef Span span(self, int node, int axis) noexcept nogil:
        cdef Span span
        span.column, span.stride = &self.X[0, axis], self.X.shape[1]
        span.events, span.n = &self.lists[axis, self.nodes[node, 0]], self.nodes[node, 1]
        span.everyone, span.total = &self.everyone[axis, 0], self.X.shape[0]
        span.lower, span.upper = self.boxes[node, 0, axis], self.boxes[node, 1, axis]
        span.axis, span.tied, span.l2 = axis, self.tied[axis], self.l2
        return span

    cdef Cut best_cut(self, int node, Search search, int itermax) noexcept nogil:
        cdef Cut best = Cut(gain=-1, at=0, left=0, axis=0, assured=-1)
        cdef Span span
        cdef int axis
        for axis in range(self.X.shape[1] if search == EXACT else 0):
            span = self.span(node, axis)
            probe(&span, &best)
        for axis in range(self.X.shape[1]):
            span = self.span(node, axis)
            if search == EXACT:
                scan_bounded(&span, &best)
            elif search == NAIVE:
                scan_all(&span, &best)
            else:
                nelder_mead(&span, &best, itermax)
        return best

    cdef void split(self, int node) noexcept nogil:
        cdef int first = self.nodes[node, 0], n = self.nodes[node, 1], child, i
        if n <= self.minobs:
            return
        cdef Cut cut = self.best_cut(node, self.search, self.itermax)
        if cut.gain < self.min_gain:
            return
        self.gains[node, 0] = cut.gain
        for i in range(self.rivals.shape[0]):
            self.gains[node, i + 1] = self.best_cut(node, NELDER_MEAD, self.rivals[i]).gain
        if max(cut.left, n - cut.left) > self.minobs:
            self.divide_lists(first, n, cut.axis, cut.left)
        self.nodes[node, 2], self.nodes[node, 3] = cut.axis, self.n_nodes
        for i in range(2):
            child = self.n_nodes + i
            self.nodes[child, 0] = first + cut.left if i else first
            self.nodes[child, 1] = n - cut.left if i else cut.left
            self.nodes[child, 2] = self.nodes[child, 3] = 0
            memcpy(&self.boxes[child, 0, 0], &self.boxes[node, 0, 0], 16 * self.X.shape[1])
            self.boxes[child, 1 - i, cut.axis] = cut.at
            self.pending[self.n_pending + i] = child
        self.n_nodes += 2
        self.n_pending += 2

    cdef void divide_lists(self, int first, int n, int cut_axis, int left) noexcept nogil:
        cdef const int32_t* ordered = &self.lists[cut_axis, first]
        cdef uint32_t* marks = &self.marks[0]
        cdef bint mark_left = 2 * left < n
        cdef int start = 0 if mark_left else left, stop = left if mark_left else n, i, axis
        for i in range(start, stop):
            marks[ordered[i] >> 5] |= 1U << (ordered[i] & 31)
        for axis in range(self.X.shape[1]):
            if axis == cut_axis:
                continue
            # The marked side is the smaller; the other closes up towards its own end.
            if mark_left:
                sift(&self.lists[axis, first + n - 1], n, -1, marks, &self.spare[0])
            else:
                sift(&self.lists[axis, first], n, 1, marks, &self.spare[0])
        for i in range(start, stop):
            marks[ordered[i] >> 5] = 0


cdef inline void sift(
    int32_t* events, Py_ssize_t n, Py_ssize_t step, const uint32_t* marks, int32_t* spare
) noexcept nogil:
    """Move the marked events behind the others, reading in the direction of `step`."""
    cdef Py_ssize_t i, moved = 0
    cdef uint32_t event
    for i in range(n):
        event = events[i * step]
        events[(i - moved) * step] = spare[moved] = event
        moved += (marks[event >> 5] >> (event & 31)) & 1
    for i in range(moved):
        events[(n - moved + i) * step] = spare[i]


def descend(const floating[:, :] X, const int32_t[::1] axis, const double[::1] cut,
            const int32_t[::1] child, const int32_t[::1] cell):
    """The final cell of each row of X. A block of rows is divided at each node in turn."""
    cdef int32_t[::1] out = np.empty(X.shape[0], np.int32), rows = np.empty(BLOCK, np.int32)
    cdef int64_t[:, ::1] pending = np.empty((BLOCK + 1, 3), np.int64)
    cdef Py_ssize_t block, base, node, first, stop, middle, i, depth, row, column
    cdef double at
    with nogil:
        for block in range((X.shape[0] + BLOCK - 1) // BLOCK):
            base = block * BLOCK
            node, first, stop, depth = 0, 0, min(BLOCK, X.shape[0] - base), 0
            for i in range(stop):
                rows[i] = base + i
            while True:
                while child[node]:
                    middle, column, at = first, axis[node], cut[node]
                    for i in range(first, stop):
                        row = rows[i]
                        rows[i] = rows[middle]
                        rows[middle] = row
                        middle += X[row, column] <= at
                    node = child[node] + (middle == first)
                    if first < middle < stop:
                        pending[depth, 0], pending[depth, 1] = node + 1, middle
                        pending[depth, 2] = stop
                        depth += 1
                        stop = middle
                for i in range(first, stop):
                    out[rows[i]] = cell[node]
                if depth == 0:
                    break
                depth -= 1
                node, first, stop = pending[depth, 0], pending[depth, 1], pending[depth, 2]
    return np.asarray(out)
