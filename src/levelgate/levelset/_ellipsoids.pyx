"""Each event's nearest ellipsoid."""

import numpy as np

from levelgate.neighbours._tree import aligned

from libc.stdint cimport int32_t

from levelgate._simd cimport LANES, dispatched


cdef dispatched search_block(
    const float* block, int d, const float* roots, const float* shifts, const float* floors, int k,
    float* least, int32_t* winner
) noexcept nogil:
    """For LANES events, stored channel by channel."""
    cdef float total[LANES]
    cdef float upper[LANES]
    cdef float lower[LANES]
    cdef float above, below
    cdef int at, row, column, lane, is_less
    for at in range(k):
        row = d % 2  # Rows go in pairs, which share each load. An odd first row goes alone.
        for lane in range(LANES):
            upper[lane] = shifts[0] + roots[0] * block[lane]
            total[lane] = floors[at] + row * upper[lane] * upper[lane]
        roots += row * d
        while row < d:
            for lane in range(LANES):
                upper[lane], lower[lane] = shifts[row], shifts[row + 1]
            for column in range(row + 1):
                above, below = roots[column], roots[d + column]
                for lane in range(LANES):
                    upper[lane] += above * block[column * LANES + lane]
                    lower[lane] += below * block[column * LANES + lane]
            row += 1
            for lane in range(LANES):
                lower[lane] += roots[d + row] * block[row * LANES + lane]
                total[lane] += upper[lane] * upper[lane]
                total[lane] += lower[lane] * lower[lane]
            row += 1
            roots += 2 * d
        shifts += d
        for lane in range(LANES):
            is_less = (total[lane] < least[lane]) | (at == 0)
            winner[lane] += is_less * (at - winner[lane])
            least[lane] = total[lane] if at == 0 else min(total[lane], least[lane])


def nearest(const float[:, ::1] X, const float[:, :, ::1] roots, const float[:, ::1] shifts,
            const float[::1] floors):
    """Each row's least `floor + |root @ row + shift|²`: its place, then its value.

    The roots are lower triangular.
    """
    cdef Py_ssize_t n = X.shape[0], first, lane, _block
    cdef int d = X.shape[1], column
    cdef float[:, ::1] block = aligned((d, LANES), np.float32)
    cdef float[::1] least = np.zeros(n + LANES, np.float32)
    cdef int32_t[::1] winner = np.zeros(n + LANES, np.int32)
    block[:] = 0
    with nogil:
        for _block in range((n + LANES - 1) // LANES):
            first = _block * LANES
            for lane in range(min(LANES, n - first)):
                for column in range(d):
                    block[column, lane] = X[first + lane, column]
            search_block(&block[0, 0], d, &roots[0, 0, 0], &shifts[0, 0], &floors[0],
                         floors.shape[0], &least[first], &winner[first])
    return np.asarray(winner[:n]), np.asarray(least[:n])
