"""The passes of the local outlier factor over one block of neighbourhoods.

Points are distinct, and `copies` says how many events each stands for. Every neighbourhood holds
its own point, whose other copies count as neighbours. `first` is the block's first point.
"""

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t

from levelgate._simd cimport LANES, dispatched
from levelgate.neighbours._tree cimport select, squared_distance

cdef double TINY = 1e-280  # The least squared distance between different points.


def narrow(const double[:, ::1] points, const int32_t[::1] copies, Py_ssize_t first,
           const int64_t[::1] starts, const int32_t[::1] positions,
           const double[::1] squared_radii, int k):
    """Cut neighbourhoods down to k other events and their ties, or the nearest different ones."""
    cdef Py_ssize_t m = squared_radii.shape[0], i, at, n, _copy, kept = 0
    cdef Py_ssize_t longest = np.diff(starts).max()
    cdef int64_t[::1] new_starts = np.zeros(m + 1, np.int64)
    cdef int32_t[::1] new_positions = np.empty(positions.shape[0] + 1, np.int32)
    cdef double[::1] radii = np.array(squared_radii), squared = np.empty(longest)
    cdef double[::1] ranked = np.empty(longest * min(k + 1, np.max(copies)))
    cdef const int32_t* near
    cdef Py_ssize_t size
    with nogil:
        for i in range(m):
            near, size, n = &positions[starts[i]], starts[i + 1] - starts[i], 0
            for at in range(size):
                n += copies[near[at]]
                new_positions[kept + at] = near[at]
            if n == k + 1 and copies[first + i] <= k:
                kept += size
            else:
                n = 0
                for at in range(size):
                    squared[at] = squared_distance(
                        &points[near[at], 0], &points[first + i, 0], points.shape[1]
                    )
                    # The point's own copies fill k places at most, so a different point follows.
                    for _copy in range(min(copies[near[at]], k + (near[at] != first + i))):
                        ranked[n] = squared[at]
                        n += 1
                select(<uint64_t*>&ranked[0], n, k)
                radii[i] = ranked[k]
                for at in range(size):
                    new_positions[kept] = near[at]
                    kept += squared[at] <= radii[i]
            radii[i] = max(radii[i], TINY)
            new_starts[i + 1] = kept
    return np.asarray(new_starts), np.asarray(new_positions[:kept]), np.asarray(radii)


cdef dispatched add_reaches(
    const double* points, int d, const int32_t* copies, const double* squared_radii,
    Py_ssize_t point, const int32_t* near, Py_ssize_t size, double* out
) noexcept nogil:
    cdef double reach[LANES]
    cdef double weight[LANES]
    cdef double total[LANES]
    cdef Py_ssize_t lane, n, count = 0
    for lane in range(LANES):
        total[lane] = 0
    while size > 0:
        n = min(size, LANES)
        for lane in range(n):
            count += copies[near[lane]]
            weight[lane] = copies[near[lane]] - (near[lane] == point)
            reach[lane] = max(squared_radii[near[lane]], squared_distance(
                points + <Py_ssize_t>near[lane] * d, points + point * d, d
            ))
        for lane in range(n):
            total[lane] += weight[lane] * sqrt(reach[lane])
        near += n
        size -= n
    for lane in range(1, LANES):
        total[0] += total[lane]
    out[0] = (count - 1) / total[0]
    return 0


def reachability_density(const double[:, ::1] points, const int32_t[::1] copies, Py_ssize_t first,
                         const int64_t[::1] starts, const int32_t[::1] positions,
                         const double[::1] squared_radii):
    """One over each point's mean reachability distance. `squared_radii` covers all points."""
    cdef double[::1] density = np.empty(starts.shape[0] - 1)
    cdef Py_ssize_t i
    with nogil:
        for i in range(density.shape[0]):
            add_reaches(&points[0, 0], points.shape[1], &copies[0], &squared_radii[0], first + i,
                        &positions[starts[i]], starts[i + 1] - starts[i], &density[i])
    return np.asarray(density)


def density_ratio(const int32_t[::1] copies, Py_ssize_t first, const int64_t[::1] starts,
                  const int32_t[::1] positions, const double[::1] density):
    """The mean density of each point's neighbours over its own. `density` covers all points."""
    cdef double[::1] ratio = np.empty(starts.shape[0] - 1)
    cdef Py_ssize_t i, at, count
    cdef double excess, own
    with nogil:
        for i in range(ratio.shape[0]):
            excess, count, own = 0, -1, density[first + i]
            for at in range(starts[i], starts[i + 1]):
                excess += copies[positions[at]] * (density[positions[at]] - own)
                count += copies[positions[at]]
            ratio[i] = 1 + excess / (count * own)
    return np.asarray(ratio)
