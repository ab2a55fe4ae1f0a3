"""Counting the events in many rectangular gates at once.

Each cut of a block of events is a set of bits, so a gate costs an AND for each of its cuts and a
count of bits, for 64 events at a time. `grid.py` describes the codes and the numbers of cuts.
"""

import numpy as np

from levelgate.neighbours._tree import aligned

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memset

from levelgate._simd cimport LANES, dispatched

cdef extern from *:
    "typedef unsigned long long four_words __attribute__((vector_size(32), aligned(8)));"
    ctypedef uint64_t four_words  # Compilers would take a plain loop over words apart.
    int count_bits "__builtin_popcountll"(uint64_t) noexcept nogil

cdef enum:
    WORDS = 32  # In a block.
    FOURS = 8


cdef inline void fill_cuts(
    const uint8_t[:, ::1] codes, Py_ssize_t first, Py_ssize_t n, uint64_t[:, :, :, ::1] bits
) noexcept nogil:
    """`bits` is (markers, levels, at least or below, words), for n events from the first."""
    cdef Py_ssize_t marker, level, event, word, levels = bits.shape[1]
    cdef Py_ssize_t markers = codes.shape[1]
    cdef const uint8_t* code
    cdef uint64_t* above
    cdef uint64_t* below
    cdef const uint64_t* other
    for marker in range(bits.shape[0]):
        above, code = &bits[marker, 0, 0, 0], &codes[first, marker]
        for level in range(levels):
            memset(above + 2 * WORDS * level, 0, 8 * WORDS)
        for event in range(n):
            above[2 * WORDS * code[event * markers] + (event >> 6)] |= 1ULL << (event & 63)
        for level in range(levels - 2, -1, -1):
            above, other = &bits[marker, level, 0, 0], &bits[marker, level + 1, 0, 0]
            for word in range(WORDS):
                above[word] |= other[word]
        other = &bits[marker, 0, 0, 0]
        for level in range(levels):
            above, below = &bits[marker, level, 0, 0], &bits[marker, level, 1, 0]
            for word in range(WORDS):
                below[word] = other[word] ^ above[word]


cdef inline int32_t count_one(
    const uint64_t* bits, const int32_t* cuts, Py_ssize_t width
) noexcept nogil:
    cdef four_words inside[FOURS]
    cdef const four_words* row = <const four_words*>(bits + WORDS * cuts[0])
    cdef Py_ssize_t at, word
    cdef int32_t count = 0
    for word in range(FOURS):
        inside[word] = row[word]
    for at in range(1, width):  # Taking cut 0 too is quicker than a branch round it.
        row = <const four_words*>(bits + WORDS * cuts[at])
        for word in range(FOURS):
            inside[word] &= row[word]
    for word in range(WORDS):
        count += count_bits((<uint64_t*>inside)[word])
    return count


cdef dispatched count_all(
    const uint8_t[:, ::1] codes,
    const int32_t[:, ::1] gates,
    uint64_t[:, :, :, ::1] bits,
    int32_t[::1] counts,
) noexcept nogil:
    cdef Py_ssize_t first = 0, n, gate
    while first < codes.shape[0]:
        n = min(codes.shape[0] - first, 64 * WORDS)
        fill_cuts(codes, first, n, bits)
        for gate in range(gates.shape[0]):
            counts[gate] += count_one(&bits[0, 0, 0, 0], &gates[gate, 0], gates.shape[1])
        first += n
    return 0


cdef dispatched code_all(
    const float[:, :] events, const float[:, ::1] thresholds, uint8_t[:, ::1] codes
) noexcept nogil:
    """LANES values meet every threshold at once, which is quicker than a search for each."""
    cdef float values[LANES]
    cdef int32_t reached[LANES]
    cdef Py_ssize_t first = 0, n, marker, level, lane
    cdef float threshold
    for lane in range(LANES):
        values[lane] = 0
    while first < events.shape[0]:
        n = min(events.shape[0] - first, LANES)
        for marker in range(events.shape[1]):
            for lane in range(n):
                values[lane] = events[first + lane, marker]
            for lane in range(LANES):
                reached[lane] = 0
            for level in range(thresholds.shape[1]):
                threshold = thresholds[marker, level]
                for lane in range(LANES):
                    reached[lane] += values[lane] >= threshold
            for lane in range(n):
                codes[first + lane, marker] = <uint8_t>reached[lane]
        first += n
    return 0


def level_codes(const float[:, :] events, const float[:, ::1] thresholds):
    """How many of its marker's thresholds each value reaches."""
    cdef uint8_t[:, ::1] codes = np.empty((events.shape[0], events.shape[1]), np.uint8)
    with nogil:
        code_all(events, thresholds, codes)
    return np.asarray(codes)


def count_in_gates(const uint8_t[:, ::1] codes, const int32_t[:, ::1] gates, int levels):
    """The events in each gate. Neither the codes nor the cuts are checked."""
    cdef uint64_t[:, :, :, ::1] bits = aligned((codes.shape[1], levels, 2, WORDS), np.uint64)
    cdef int32_t[::1] counts = np.zeros(gates.shape[0], np.int32)
    with nogil:
        count_all(codes, gates, bits, counts)
    return np.asarray(counts)
