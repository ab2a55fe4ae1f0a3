"""Each channel through its own piecewise linear curve."""

import numpy as np

from levelgate._simd cimport dispatched

# Steps past either end: about three ranges. One wild event would else decide a group's shape.
cdef enum:
    FARTHEST = 600

ctypedef fused real:
    float
    double


cdef dispatched map_rows(
    const real* X, Py_ssize_t n, int d, const double* starts, const double* rates,
    const float* curves, int length, int* knots, float* out
) noexcept nogil:
    """A row's knots are found first, in a loop that vectorises, and then looked up."""
    cdef Py_ssize_t _row
    cdef int j, knot, last = length - 2
    cdef double place
    cdef float before
    for _row in range(n):
        for j in range(d):
            place = min(max((X[j] - starts[j]) * rates[j], <double>-FARTHEST), last + FARTHEST)
            knot = min(max(<int>place, 0), last)
            knots[j], out[j] = j * length + knot, <float>(place - knot)
        for j in range(d):
            before = curves[knots[j]]
            out[j] = before + out[j] * (curves[knots[j] + 1] - before)
        X, out = X + d, out + d
    return 0


def mapped(const real[:, ::1] X, const double[::1] starts, const double[::1] rates,
           const float[:, ::1] curves):
    """`curves` at `(X - starts) * rates`. Past its ends, a curve goes straight on, then flat."""
    cdef float[:, ::1] out = np.empty((X.shape[0], X.shape[1]), np.float32)
    cdef int[::1] knots = np.empty(X.shape[1], np.intc)
    if X.shape[0]:
        with nogil:
            map_rows(&X[0, 0], X.shape[0], X.shape[1], &starts[0], &rates[0], &curves[0, 0],
                     curves.shape[1], &knots[0], &out[0, 0])
    return np.asarray(out)
