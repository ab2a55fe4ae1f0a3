"""An odd function from a table of polynomials, one for each 32nd of an octave of 1 + |x|.

A float's exponent and first five bits are the row of the table, so no logarithm is taken.
"""

import numpy as np

from libc.math cimport copysign, fabs
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

cdef enum:
    BITS = 5
    TERMS = 6

PIECES, DEGREE = 1 << BITS, TERMS - 1


def evaluated(const double[::1] x, double unit, double at_zero, const double[:, ::1] table):
    """`at_zero` plus the function at `x / unit`. The table must reach that far.

    Each row holds the coefficients, from the constant up, in the distance from its piece's start.
    """
    cdef double[::1] out = np.empty(x.shape[0])
    cdef double place, start, step, value, rate = 1 / unit
    cdef const double* terms
    cdef uint64_t bits
    cdef Py_ssize_t i
    cdef int term
    with nogil:
        for i in range(x.shape[0]):
            place = 1 + fabs(x[i]) * rate
            memcpy(&bits, &place, 8)
            bits >>= 52 - BITS
            terms = &table[bits - (1023 << BITS), 0]
            bits <<= 52 - BITS
            memcpy(&start, &bits, 8)
            step, value = place - start, terms[TERMS - 1]
            for term in range(TERMS - 2, -1, -1):
                value = value * step + terms[term]
            out[i] = at_zero + copysign(value, x[i])
    return np.asarray(out)
