"""Building the tree that `_tree.pxd` describes."""

import numpy as np

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcmp

from levelgate._simd cimport LANES

WIDTH = LANES


def aligned(shape, dtype):
    """An empty array that starts on a cache line, so that no vector straddles two."""
    size = np.prod(shape, dtype=np.int64) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start:start + size].view(dtype).reshape(shape)


cdef class Walker:
    """The memory for one thread's walks over a BoxTree."""

    def __init__(self, tree):
        cdef const float[:, :, ::1] leaves = tree.leaves
        cdef const float[:, :, :, ::1] boxes = tree.boxes
        cdef const int32_t[::1] first_child = tree.first_child
        cdef int32_t[::1] node = np.empty(len(boxes), np.int32)
        cdef float[::1] gap = aligned(len(boxes) * LANES, np.float32)
        cdef uint32_t[::1] entered = np.empty(len(boxes), np.uint32)
        cdef int32_t[::1] leaf = np.empty(len(leaves), np.int32)
        cdef float[::1] distance = aligned(len(leaves) * LANES, np.float32)
        self.memory = (tree, node, gap, entered, leaf, distance)
        self.walk = Walk(
            d=leaves.shape[1], root=len(boxes) - 1, bottom=(len(leaves) + LANES - 1) // LANES,
            leaves=&leaves[0, 0, 0], boxes=&boxes[0, 0, 0, 0], first_child=&first_child[0],
            query=NULL, n_open=0, node=&node[0], gap=&gap[0], entered=&entered[0],
            n_seen=0, leaf=&leaf[0], distance=&distance[0],
        )


cdef inline Py_ssize_t move_below(uint64_t* keys, Py_ssize_t n, uint64_t limit) noexcept nogil:
    cdef Py_ssize_t at, below = 0
    cdef uint64_t key
    for at in range(n):
        key = keys[at]
        keys[at] = keys[below]
        keys[below] = key
        below += key < limit
    return below


cdef void select(uint64_t* keys, Py_ssize_t n, Py_ssize_t rank) noexcept nogil:
    """Quickselect: put the key of this rank in its place, with no larger key before it."""
    cdef uint64_t a, b, pivot, dice = n
    cdef Py_ssize_t below
    while n > 1:
        dice = dice * 6364136223846793005ULL + 1442695040888963407ULL
        a, b = keys[((dice >> 32) * n) >> 32], keys[(<uint32_t>dice * <uint64_t>n) >> 32]
        pivot = max(min(a, b), min(max(a, b), keys[n // 2]))
        below = move_below(keys, n, pivot)
        if rank < below:
            n = below
            continue
        if below == 0:
            below = move_below(keys, n, pivot + 1)
            if rank < below:
                return
        keys += below
        n -= below
        rank -= below


cdef int widest_axis(const float[:, ::1] points, const uint64_t* keys, Py_ssize_t n) noexcept nogil:
    """The axis of largest variance, judged from at most 128 of the points."""
    cdef Py_ssize_t at, stride = max(n // 64, 1), count = (n + stride - 1) // stride
    cdef double total, squares, value, origin, best = -1
    cdef int axis, widest = 0
    for axis in range(points.shape[1]):
        total = squares = 0
        origin = points[<uint32_t>keys[0], axis]
        for at in range(count):
            value = points[<uint32_t>keys[at * stride], axis] - origin
            total += value
            squares += value * value
        if squares - total * total / count > best:
            best = squares - total * total / count
            widest = axis
    return widest


cdef void arrange(const float[:, ::1] points, uint64_t* keys, Py_ssize_t n) noexcept nogil:
    """Halve the rows again and again, always between whole children of a node."""
    if n <= LANES:
        return
    cdef Py_ssize_t at, child = LANES
    while child * LANES < n:
        child *= LANES
    cdef Py_ssize_t left = (n + child - 1) // child // 2 * child
    cdef int axis = widest_axis(points, keys, n)
    cdef uint32_t row, bits
    for at in range(n):
        # A key is the coordinate, as bits that sort like it, above the row number.
        row = <uint32_t>keys[at]
        bits = (<const uint32_t*>&points[row, axis])[0]
        bits ^= <uint32_t>(<int32_t>bits >> 31) | 0x80000000U
        keys[at] = (<uint64_t>bits << 32) | row
    select(keys, n, left)
    arrange(points, keys, left)
    arrange(points, keys + left, n - left)


def tree_order(const float[:, ::1] points):
    """The rows, in an order in which each run of 32, of 32², and so on is compact."""
    cdef uint64_t[::1] keys = np.arange(points.shape[0], dtype=np.uint64)
    with nogil:
        arrange(points, &keys[0], keys.shape[0])
    return np.asarray(keys).astype(np.int32)


def first_copies(const uint64_t[:, ::1] bits):
    """For each row, the first row with the same bits. One pass, through a hash table."""
    cdef Py_ssize_t n = bits.shape[0], d = bits.shape[1], row, axis
    cdef int shift = 64 - int(2 * n).bit_length()
    cdef int32_t[::1] table = np.full(1ULL << (64 - shift), -1, np.int32)
    cdef int32_t[::1] first = np.empty(n, np.int32)
    cdef uint64_t slot
    with nogil:
        for row in range(n):
            slot = 0
            for axis in range(d):
                slot ^= bits[row, axis]
                slot = (slot ^ (slot >> 32)) * 0x9E3779B97F4A7C15ULL
            slot >>= shift
            while table[slot] >= 0 and memcmp(&bits[table[slot], 0], &bits[row, 0], 8 * d):
                slot = (slot + 1) & (table.shape[0] - 1)
            if table[slot] < 0:
                table[slot] = row
            first[row] = table[slot]
    return np.asarray(first)
