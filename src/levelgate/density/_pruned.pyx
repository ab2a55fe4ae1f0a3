"""The log of a Gaussian kernel sum, to a relative tolerance.

The walk over the tree widens until the boxes that it has not entered, each counted at its nearest
point, could add no more than the tolerance.
"""

import numpy as np

from libc.math cimport log

from levelgate._simd cimport LANES, dispatched, rough_decay
from levelgate.neighbours._tree cimport Walk, Walker, begin, widen

cdef float EVERYTHING = 1e30


cdef inline float nearest_left(const Walk* walk) noexcept nogil:
    """The squared distance to the nearest box not yet entered."""
    cdef float nearest = EVERYTHING
    cdef unsigned int lane
    cdef int at
    for at in range(walk.n_open):
        for lane in range(LANES):
            nearest = min(
                nearest, walk.gap[at * LANES + lane] + EVERYTHING * ((walk.entered[at] >> lane) & 1)
            )
    return nearest


cdef inline double lane_sum(const float* lanes) noexcept nogil:
    cdef double total = 0
    cdef int lane
    for lane in range(LANES):
        total += lanes[lane]
    return total


cdef inline double mass_left(
    const Walk* walk, const float* counts, float origin, float rate
) noexcept nogil:
    cdef float lanes[LANES]
    cdef const float* gap
    cdef const float* count
    cdef unsigned int lane, waiting
    cdef int at
    for lane in range(LANES):
        lanes[lane] = 0
    for at in range(walk.n_open):
        gap, count = walk.gap + at * LANES, counts + <Py_ssize_t>walk.node[at] * LANES
        waiting = ~walk.entered[at]
        for lane in range(LANES):
            lanes[lane] += (count[lane] * <float><int>((waiting >> lane) & 1)
                            * rough_decay(min(max(gap[lane] - origin, 0), EVERYTHING) * rate))
    return lane_sum(lanes)


cdef inline double mass_seen(const Walk* walk, int first, float origin, float rate) noexcept nogil:
    cdef float lanes[LANES]
    cdef const float* distance
    cdef double total = 0
    cdef int at, lane
    while first < walk.n_seen:
        for lane in range(LANES):
            lanes[lane] = 0
        for at in range(first, min(first + 64, walk.n_seen)):  # Short sums stay exact in float32.
            distance = walk.distance + <Py_ssize_t>at * LANES
            for lane in range(LANES):
                lanes[lane] += rough_decay(min(distance[lane] - origin, EVERYTHING) * rate)
        total += lane_sum(lanes)
        first += 64
    return total


cdef dispatched log_sum(
    Walk* walk, const float* counts, const float* query, float rate, double tolerance, double* out
) noexcept nogil:
    # Terms are relative to the nearest event so far, at squared distance `origin`.
    cdef float origin = EVERYTHING, nearest, limit = 0
    cdef double total = 0, left = 1
    cdef Py_ssize_t at
    cdef int summed
    begin(walk, query)
    while True:
        summed, nearest = walk.n_seen, nearest_left(walk)
        if nearest >= EVERYTHING or nearest >= origin and left <= tolerance * total:
            break
        limit = max(nearest * <float>1.02, limit + <float>1 / rate)
        widen(walk, min(limit, EVERYTHING / 2))
        nearest = origin
        for at in range(<Py_ssize_t>summed * LANES, <Py_ssize_t>walk.n_seen * LANES):
            nearest = min(nearest, walk.distance[at])
        if nearest < origin:
            total *= rough_decay((origin - nearest) * rate)
            origin = nearest
        total += mass_seen(walk, summed, origin, rate)
        left = mass_left(walk, counts, origin, rate)
    out[0] = log(total) - <double>origin * rate
    return 0


def log_sums(tree, const float[:, ::1] queries, const float[::1] rates, double tolerance):
    """log Σ exp(-rate · distance²) for each query, with everything in the tree's units."""
    cdef Walker walker = Walker(tree)
    cdef const float[:, ::1] counts = tree.counts
    cdef double[::1] out = np.empty(queries.shape[0])
    cdef Py_ssize_t i
    with nogil:
        for i in range(queries.shape[0]):
            log_sum(&walker.walk, &counts[0, 0], &queries[i, 0], rates[i], tolerance, &out[i])
    return np.asarray(out)
