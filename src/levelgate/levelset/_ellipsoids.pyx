"""Each event's nearest ellipsoid.

An event's value under an ellipsoid is a sum that only grows. So a block of like events tries its
likeliest ellipsoid first, and leaves each other one as soon as that has lost for all of them.
"""

import numpy as np

from levelgate.neighbours._tree import aligned

from libc.stdint cimport int32_t

from levelgate._simd cimport LANES, dispatched


cdef inline bint measure(
    const float* block, int d, const float* root, const float* shift, float floor,
    const float* least, float* values
) noexcept nogil:
    """For LANES events, stored channel by channel. False if every value would pass `least`."""
    cdef float total[LANES]
    cdef float upper[LANES]
    cdef float lower[LANES]
    cdef float above, below
    cdef int column, lane, in_the_race
    cdef int row = d % 2  # Rows go in pairs, which share each load. An odd first row goes alone.
    for lane in range(LANES):
        upper[lane] = shift[0] + root[0] * block[lane]
        total[lane] = floor + row * upper[lane] * upper[lane]
    root += row * d
    while row < d:
        for lane in range(LANES):
            upper[lane], lower[lane] = shift[row], shift[row + 1]
        for column in range(row + 1):
            above, below = root[column], root[d + column]
            for lane in range(LANES):
                upper[lane] += above * block[column * LANES + lane]
                lower[lane] += below * block[column * LANES + lane]
        row, in_the_race = row + 1, 0
        for lane in range(LANES):
            lower[lane] += root[d + row] * block[row * LANES + lane]
            total[lane] += upper[lane] * upper[lane]
            total[lane] += lower[lane] * lower[lane]
            in_the_race |= total[lane] <= least[lane]
        if not in_the_race:
            return False
        row, root = row + 1, root + 2 * d
    for lane in range(LANES):
        values[lane] = total[lane]
    return True


cdef dispatched search_block(
    const float* block, int d, const float* roots, const float* shifts, const float* floors, int k,
    int likeliest, float* least, int32_t* winner
) noexcept nogil:
    """Of equal values the earliest ellipsoid wins, whichever is tried first."""
    cdef float values[LANES]
    cdef const float* root
    cdef int turn, at, lane, wins
    for lane in range(LANES):
        least[lane], winner[lane] = 3e38, 0
    for turn in range(k):
        at = likeliest if turn == 0 else turn - (turn <= likeliest)
        root = roots + <Py_ssize_t>at * d * d
        if measure(block, d, root, shifts + at * d, floors[at], least, values):
            for lane in range(LANES):
                wins = (values[lane] == least[lane]) & (at < winner[lane])
                wins |= values[lane] < least[lane]
                winner[lane] += wins * (at - winner[lane])
                least[lane] = min(values[lane], least[lane])
    return 0


def nearest(const float[:, ::1] X, const float[:, :, ::1] roots, const float[:, ::1] shifts,
            const float[::1] floors, const Py_ssize_t[::1] order, const Py_ssize_t[::1] guesses):
    """Each row's least `floor + |root @ row + shift|²`: its place, then its value.

    The roots are lower triangular. `guesses` are the rows' likeliest places, and `order` brings
    equal guesses together. Both change only the time.
    """
    cdef Py_ssize_t n = X.shape[0], first = 0, size, row, lane
    cdef int d = X.shape[1], column
    cdef float[:, ::1] block = aligned((d, LANES), np.float32)
    cdef float[::1] values = np.empty(n, np.float32)
    cdef int32_t[::1] places = np.empty(n, np.int32)
    cdef float least[LANES]
    cdef int32_t winner[LANES]
    with nogil:
        while first < n:
            size = min(LANES, n - first)
            for lane in range(LANES):
                row = order[first + min(lane, size - 1)]
                for column in range(d):
                    block[column, lane] = X[row, column]
            search_block(&block[0, 0], d, &roots[0, 0, 0], &shifts[0, 0], &floors[0],
                         floors.shape[0], guesses[order[first]], least, winner)
            for lane in range(size):
                places[order[first + lane]], values[order[first + lane]] = winner[lane], least[lane]
            first += size
    return np.asarray(places), np.asarray(values)
