"""Exact sums of the standard Gaussian kernel and of its first two moments, over all events."""

import numpy as np

from levelgate._simd cimport LANES, decay, dispatched


cdef dispatched add_group(
    const double* events, const double* point, int d, int order, double* steps, double* sums
) noexcept nogil:
    """Add LANES events, stored axis by axis, to rows of sums: w, then w·u, then w·u·u'."""
    cdef double weight[LANES]
    cdef double moment[LANES]
    cdef double* second = sums + (1 + d) * LANES
    cdef double centre
    cdef int i, j, lane
    for lane in range(LANES):
        weight[lane] = 0
    for i in range(d):
        centre = point[i]
        for lane in range(LANES):
            moment[lane] = events[i * LANES + lane] - centre
            weight[lane] += moment[lane] * moment[lane]
        for lane in range(LANES if order else 0):
            steps[i * LANES + lane] = moment[lane]
    for lane in range(LANES):
        weight[lane] = decay(0.5 * weight[lane])
        sums[lane] += weight[lane]
    for i in range(d if order else 0):
        for lane in range(LANES):
            moment[lane] = weight[lane] * steps[i * LANES + lane]
            sums[(1 + i) * LANES + lane] += moment[lane]
        for j in range(i + 1 if order == 2 else 0):
            for lane in range(LANES):
                second[lane] += moment[lane] * steps[j * LANES + lane]
            second += LANES
    return 0


def moments(const double[:, :, ::1] groups, const double[:, ::1] points, int order):
    """For each point, with u = event - point and w = exp(-|u|²/2): Σw, Σw·u, and Σw·u·u'.

    The last is packed as a lower triangle. Moments above `order` are left out.
    """
    cdef int d = points.shape[1], terms = 1 + d * (order > 0) + d * (d + 1) // 2 * (order > 1)
    cdef Py_ssize_t first, point, group, size
    cdef double[:, ::1] steps = np.empty((d, LANES))
    cdef double[:, :, ::1] sums
    out = np.empty((points.shape[0], terms))
    # A few points share each group of events while it is in the cache.
    for first in range(0, points.shape[0], 8):
        size = min(8, points.shape[0] - first)
        sums = np.zeros((size, terms, LANES))
        with nogil:
            for group in range(groups.shape[0]):
                for point in range(size):
                    add_group(&groups[group, 0, 0], &points[first + point, 0], d, order,
                              &steps[0, 0], &sums[point, 0, 0])
        out[first:first + size] = np.sum(sums, axis=2)
    return out
