"""Linear binning: each event shares its unit weight among the corners of its grid cell."""

import numpy as np


def bin_linearly(const double[:, ::1] X, const double[::1] origin, const double[::1] step,
                 const Py_ssize_t[::1] shape):
    """The weights on a grid of up to 4 axes, flat in C order. Events off the grid are skipped."""
    cdef double[::1] counts = np.zeros(np.prod(shape))
    cdef double weight[16]
    cdef Py_ssize_t corner[16]
    cdef Py_ssize_t event, axis, n, i, below
    cdef double place
    if X.shape[1] > 4:
        raise ValueError("at most 4 axes")
    with nogil:
        for event in range(X.shape[0]):
            n, weight[0], corner[0] = 1, 1, 0
            for axis in range(X.shape[1]):
                place = (X[event, axis] - origin[axis]) / step[axis]
                if not 0 <= place <= shape[axis] - 1:
                    n = 0
                    break
                below = min(<Py_ssize_t>place, shape[axis] - 2)
                for i in range(n):
                    corner[i] = corner[i] * shape[axis] + below
                    corner[n + i] = corner[i] + 1
                    weight[n + i] = weight[i] * (place - below)
                    weight[i] -= weight[n + i]
                n *= 2
            for i in range(n):
                counts[corner[i]] += weight[i]
    return np.asarray(counts)
