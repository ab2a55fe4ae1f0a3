"""Each event's nearest ellipsoid."""

import numpy as np

from libc.stdint cimport int32_t

from levelgate._simd cimport LANES, dispatched


cdef dispatched search_block(
    const float* block, int d, const float* roots, const float* shifts, const float* floors, int k,
    float* least, int32_t* winner
) noexcept nogil:
    """For LANES events, stored channel by channel."""
    cdef float total[LANES]
    cdef float whitened[LANES]
    cdef float weight
    cdef int at, row, column, lane
    for at in range(k):
        for lane in range(LANES):
            total[lane] = floors[at]
        for row in range(d):
            for lane in range(LANES):
                whitened[lane] = shifts[row]
            for column in range(row + 1):
                weight = roots[column]
                for lane in range(LANES):
                    whitened[lane] += weight * block[column * LANES + lane]
            for lane in range(LANES):
                total[lane] += whitened[lane] * whitened[lane]
            roots += d
        shifts += d
        for lane in range(LANES):
            winner[lane] = at if (total[lane] < least[lane]) | (at == 0) else winner[lane]
            least[lane] = total[lane] if at == 0 else min(total[lane], least[lane])


def nearest(const float[:, ::1] X, const float[:, :, ::1] roots, const float[:, ::1] shifts,
            const float[::1] floors):
    """Each row's least `floor + |root @ row + shift|²`: its place, then its value.

    The roots are lower triangular.
    """
    cdef Py_ssize_t n = X.shape[0], first, lane, _block
    cdef int d = X.shape[1], column
    cdef float[:, ::1] block = np.zeros((d, LANES), np.float32)
    cdef float[::1] least = np.zeros(n + LANES, np.float32)
    cdef int32_t[::1] winner = np.zeros(n + LANES, np.int32)
    with nogil:
        for _block in range((n + LANES - 1) // LANES):
            first = _block * LANES
            for lane in range(min(LANES, n - first)):
                for column in range(d):
                    block[column, lane] = X[first + lane, column]
            search_block(&block[0, 0], d, &roots[0, 0, 0], &shifts[0, 0], &floors[0],
                         floors.shape[0], &least[first], &winner[first])
    return np.asarray(winner[:n]), np.asarray(least[:n])
