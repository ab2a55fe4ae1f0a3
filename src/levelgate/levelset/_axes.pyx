"""Each channel through its own piecewise linear curve."""

import numpy as np

# Steps past either end: about three ranges. One wild event would else decide a group's shape.
cdef double FARTHEST = 600

ctypedef fused real:
    float
    double


def mapped(const real[:, ::1] X, const double[::1] starts, const double[::1] rates,
           const float[:, ::1] curves):
    """`curves` at `(X - starts) * rates`. Past its ends, a curve goes straight on, then flat."""
    cdef float[:, ::1] out = np.empty((X.shape[0], X.shape[1]), np.float32)
    cdef Py_ssize_t i, j
    cdef int knot, last = curves.shape[1] - 2
    cdef double place
    cdef float before
    with nogil:
        for i in range(X.shape[0]):
            for j in range(X.shape[1]):
                place = min(max((X[i, j] - starts[j]) * rates[j], -FARTHEST), last + FARTHEST)
                knot = min(max(<int>place, 0), last)
                before = curves[j, knot]
                out[i, j] = before + <float>(place - knot) * (curves[j, knot + 1] - before)
    return np.asarray(out)
