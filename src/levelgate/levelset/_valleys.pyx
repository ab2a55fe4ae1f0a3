"""How deep a valley is in a histogram, in standard errors."""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int32_t

cdef enum:
    BINS = 32  # From the mean of one group to that of the other. As many again lie beyond each.
    EDGES = 3 * BINS + 1

cdef double NO_VALLEY = -100


cdef inline double shortfall(double expected, double found, double noise) noexcept nogil:
    """In standard errors. Anscombe's square root gives a count a variance of a quarter.

    What is expected has `noise` times that variance.
    """
    return 2 * (sqrt(expected + 0.375) - sqrt(found + 0.375)) / sqrt(1 + noise)


cdef double dip(const int32_t* below, int low, int high, double depth) noexcept nogil:
    """The most that a window about an edge falls short of the lower of the peaks beside it."""
    cdef int32_t left[EDGES]
    cdef int32_t count, right
    cdef int at, width = 4
    cdef double best = NO_VALLEY
    while width <= 16:
        right = 0
        for at in range(EDGES - width):
            left[at] = max(below[at + width] - below[at], left[at - 1] if at else 0)
        for at in range(EDGES - width - 1, -1, -1):
            count = below[at + width] - below[at]
            right = max(right, count)
            if low <= at + width // 2 <= high:
                best = max(best, shortfall(depth * min(left[at], right), count, 1))
        width *= 2
    return best


cdef double shoulder(const int32_t* below, int low, int high, double depth) noexcept nogil:
    """The most that a window falls short of the steepest slope that one population can have.

    That is Cauchy's, on which the inverse square root of the density is a straight line.
    """
    cdef int at, width, halves, gap
    cdef double before, after, expected, noise, found, best = NO_VALLEY
    for width in range(4, 13, 4):
        for halves in range(2, 5):
            gap = width * halves // 2
            for at in range(low - width // 2, high - width // 2 + 1):
                if at < gap or at + gap + width >= EDGES:
                    continue
                before = sqrt(below[at - gap + width] - below[at - gap] + 0.5)
                after = sqrt(below[at + gap + width] - below[at + gap] + 0.5)
                expected = (2 * before * after / (before + after)) ** 2
                # The smaller count rules what is expected, so its error counts for more.
                noise = 4 * (before ** 4 + after ** 4) / (before + after) ** 4
                found = below[at + width] - below[at]
                best = max(best, shortfall(depth * expected, found, max(noise, 1)))
    return best


cdef void count_below(const float[::1] along, int32_t* below) noexcept nogil:
    """The events below each edge. The edges run from -1 to 2."""
    cdef Py_ssize_t i
    for i in range(EDGES + 1):
        below[i] = 0
    for i in range(along.shape[0]):
        below[<int>min(max(along[i] * BINS + (BINS + 1), <float>0), <float>EDGES)] += 1
    for i in range(EDGES):
        below[i + 1] += below[i]


def between(const float[::1] one, const float[::1] other, double depth, bint shoulders):
    """The score of the valley where two groups meet, on a line with their means at 0 and 1."""
    cdef int32_t first[EDGES + 1]
    cdef int32_t second[EDGES + 1]
    cdef int at, ends = 0, starts = 0
    count_below(one, first)
    count_below(other, second)
    for at in range(EDGES):  # A valley inside either group does not count.
        ends += first[at] < 0.8 * one.shape[0]
        starts += second[at] < 0.2 * other.shape[0]
        first[at] += second[at]
    cdef int low = min(max(min(ends, starts), BINS), 2 * BINS)
    cdef int high = min(max(ends, starts, BINS), 2 * BINS)
    if shoulders:
        return max(dip(first, low, high, depth), shoulder(first, low, high, depth))
    return dip(first, low, high, depth)


def anywhere(values, double depth):
    """The score of the deepest valley of values that run from 0 to 1."""
    cdef int32_t below[EDGES + 1]
    count_below(np.ascontiguousarray(3 * values - 1, np.float32), below)
    return dip(below, 0, EDGES, depth)
