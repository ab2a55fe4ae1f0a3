"""Exact k nearest neighbours, ties included.

Each query guesses its radius from the query before it, counts the points within, and corrects the
guess until a few more than k lie inside. All that is float32. The points so near the k-th distance
that rounding could matter are measured again in float64, so the answer is that of float64.
"""

import numpy as np

from libc.math cimport sqrt, sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from levelgate._simd cimport LANES, count_bits, dispatched
from levelgate.neighbours._tree cimport (
    Walk, Walker, begin, lanes_within, select, squared_distance, widen
)

cdef float EVERYTHING = 1e30  # A squared distance past every point, short of the unused lanes.

cdef int32_t SET_BITS[256][8]  # Where the ones of each byte are.
SET_BITS = [([bit for bit in range(8) if byte >> bit & 1] + [0] * 8)[:8] for byte in range(256)]


cdef struct Search:
    Walk* walk
    const double* points
    int k
    float guess
    double rounding  # How far float32 may have moved the query, or a point near it.
    float low  # Fewer than k points lie within this squared distance,
    int n_low
    float high  # and at least k within this one.
    int n_high
    uint32_t* masks
    int32_t* slots
    int32_t* found
    float* rough
    double* exact
    double* ranked


cdef inline float margin(const Search* s, float squared, int sign) noexcept nogil:
    """A squared distance moved out (+1) or in (-1) by more than twice the rounding error."""
    cdef double radius = sqrt(squared)
    radius += sign * (s.rounding + radius * (s.walk.d + 8) * 1.2e-7)
    return radius * radius if radius > 0 else -1


cdef inline int count_within(const float* values, Py_ssize_t groups, float limit) noexcept nogil:
    cdef int counts[LANES]
    cdef int lane, total = 0
    cdef Py_ssize_t _group
    for lane in range(LANES):
        counts[lane] = 0
    for _group in range(groups):
        for lane in range(LANES):
            counts[lane] += values[lane] <= limit
        values += LANES
    for lane in range(LANES):
        total += counts[lane]
    return total


cdef inline void record(Search* s, float limit, int count) noexcept nogil:
    if count < s.k:
        s.low, s.n_low = limit, count
    else:
        s.high, s.n_high = limit, count


cdef inline float between(const Search* s, float wanted) noexcept nogil:
    """The squared distance that should hold `wanted` points, if they grow as its square."""
    cdef float fewer = sqrtf(s.n_low), low = max(s.low, 0)
    cdef float share = (sqrtf(wanted) - fewer) / (sqrtf(s.n_high) - fewer)
    return low + (s.high - low) * min(max(share, <float>0.05), <float>0.95)


cdef inline void bracket(Search* s) noexcept nogil:
    """Walk the tree until `high` holds k points, and not many more."""
    cdef Walk* walk = s.walk
    cdef float limit = s.guess, wanted = 1.15 * s.k + 2
    cdef int count, _attempt, rounds = 0
    s.low, s.n_low, s.n_high = -1, 0, 0
    while not s.n_high:
        widen(walk, margin(s, limit, 1))
        count = count_within(walk.distance, walk.n_seen, limit)
        record(s, limit, count)
        rounds += 1
        limit *= min(sqrtf(wanted / (count + <float>1)), 2) if rounds < 8 else 4
        limit = min(max(limit, s.low * <float>1.03), EVERYTHING)
    for _attempt in range(8):
        if s.n_high <= 1.5 * s.k + 12:
            break
        limit = between(s, wanted)
        record(s, limit, count_within(walk.distance, walk.n_seen, limit))


cdef inline int collect(Search* s, float limit) noexcept nogil:
    """List the measured points within `limit`, with no branch that depends on the data."""
    cdef Walk* walk = s.walk
    cdef uint32_t* masks = s.masks
    cdef int32_t* slots = s.slots
    cdef int32_t* found = s.found
    cdef float* rough = s.rough
    cdef const int32_t* leaf = walk.leaf
    cdef const float* distance = walk.distance
    cdef int32_t* eight
    cdef int at, lane, byte, n = 0, filled = 0
    cdef uint32_t mask, slot
    for at in range(walk.n_seen):
        mask = lanes_within(distance + <Py_ssize_t>at * LANES, limit)
        masks[filled], slots[filled] = mask, at
        filled += mask != 0
    for at in range(filled):
        for byte in range(LANES // 8):
            mask = (masks[at] >> 8 * byte) & 255
            slot = slots[at] * LANES + 8 * byte
            eight = found + n
            for lane in range(8):
                eight[lane] = SET_BITS[mask][lane] + slot
            n += count_bits(mask)
    for at in range(n):
        slot = found[at]
        rough[at], found[at] = distance[slot], leaf[slot // LANES] * LANES + slot % LANES
    for at in range(LANES):
        rough[n + at] = 2 * EVERYTHING
    return n


cdef dispatched nearest(
    Search* s, const float* rounded, const double* query, int32_t* out, double* radius
) noexcept nogil:
    """Write one query's neighbours and squared radius, and return how many neighbours there are."""
    cdef int at, _attempt, n, sure = 0, doubtful = 0, d = s.walk.d
    cdef double length = 0
    cdef float limit, inner, outer
    cdef const float* rough = s.rough
    cdef int32_t* found = s.found
    for at in range(d):
        length += <double>rounded[at] * rounded[at]
    s.rounding = 3e-7 * sqrt(length) + 1e-17
    begin(s.walk, rounded)
    bracket(s)
    n = collect(s, margin(s, s.high, 1))
    for _attempt in range(10):
        if s.n_high - s.n_low <= 4:
            break
        limit = between(s, s.k + (1 if s.n_high - s.k > s.k - s.n_low else -2 if s.k > 2 else 0))
        record(s, limit, count_within(rough, (n + LANES - 1) // LANES, limit))

    inner = margin(s, s.low, -1) if s.low > 0 else -1
    outer = margin(s, s.high, 1)
    for at in range(n):
        limit = rough[at]
        out[sure] = found[doubtful] = found[at]
        sure += limit <= inner
        doubtful += (limit <= outer) - (limit <= inner)
    for at in range(doubtful):
        s.exact[at] = squared_distance(s.points + <Py_ssize_t>found[at] * d, query, d)
        s.ranked[at] = s.exact[at]
    select(<uint64_t*>s.ranked, doubtful, s.k - sure - 1)
    radius[0] = s.ranked[s.k - sure - 1]
    for at in range(doubtful):
        out[sure] = found[at]
        sure += s.exact[at] <= radius[0]
    s.guess = max(0.8 * s.high, 1e-30)
    return sure


def search(tree, const double[:, ::1] points, const float[:, ::1] rounded,
           const double[:, ::1] queries, int k):
    """Each query's neighbours as (starts, positions in the tree, squared radii)."""
    cdef Py_ssize_t m = queries.shape[0], room = points.shape[0] + 2 * LANES, done = 0
    cdef Walker walker = Walker(tree)
    cdef int32_t[:, ::1] whole = np.empty((3, room), np.int32)
    cdef float[::1] rough = np.empty(room, np.float32)
    cdef double[:, ::1] fine = np.empty((2, room))
    cdef int64_t[::1] starts = np.zeros(m + 1, np.int64)
    cdef double[::1] radii = np.empty(m)
    cdef int32_t[::1] out
    cdef Search s
    s.walk, s.points, s.k, s.guess = &walker.walk, &points[0, 0], k, 1e4
    s.masks, s.slots, s.found = <uint32_t*>&whole[0, 0], &whole[1, 0], &whole[2, 0]
    s.rough, s.exact, s.ranked = &rough[0], &fine[0, 0], &fine[1, 0]
    positions = np.empty(m * (k + 1) + room, np.int32)
    while True:
        out = positions
        with nogil:
            while done < m and starts[done] + room <= out.shape[0]:
                starts[done + 1] = starts[done] + nearest(
                    &s, &rounded[done, 0], &queries[done, 0], &out[starts[done]], &radii[done]
                )
                done += 1
        if done == m:
            return np.asarray(starts), positions[:starts[m]].copy(), np.asarray(radii)
        positions = np.resize(positions, 2 * len(positions))  # Ties took more than k each.
