# What lets plain loops use the vector units.
#
# A `cdef` function that returns `dispatched` (an int) is compiled for each vector width, and the
# loader picks one for the processor. Inline functions take the width of their caller. Sums run in
# LANES fixed accumulators, so the width never changes a result.

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

cdef extern from *:
    """
    #if defined(LEVELGATE_CHECKED)
    #define dispatched int
    #elif defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
    #define dispatched __attribute__((flatten, target_clones("arch=x86-64-v3", "default"))) int
    #else
    #define dispatched int
    #endif
    """
    ctypedef int dispatched
    int lowest_bit "__builtin_ctz"(unsigned int) noexcept nogil
    int count_bits "__builtin_popcount"(unsigned int) noexcept nogil
    void prefetch "__builtin_prefetch"(const void*) noexcept nogil

cdef enum:
    LANES = 32


cdef inline double decay(double x) noexcept nogil:
    """exp(-x) for x >= 0, to 2 ulp, in a form that vectorises. Zero past the normal range."""
    cdef double capped = min(x, 708.0)
    # Adding 1.5 * 2^52 leaves the nearest whole number in the low bits.
    cdef double shifted = 6755399441055744.0 - capped * 1.4426950408889634
    cdef double whole = shifted - 6755399441055744.0
    cdef double r = (-capped - whole * 0.6931471803691238) - whole * 1.9082149292705877e-10
    cdef double p = 1.0 / 479001600 + r * (1.0 / 6227020800.0)
    p = 1.0 / 362880 + r * (1.0 / 3628800 + r * (1.0 / 39916800 + r * p))
    p = 1.0 / 720 + r * (1.0 / 5040 + r * (1.0 / 40320 + r * p))
    p = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * p)))))
    cdef int64_t bits
    memcpy(&bits, &shifted, 8)
    bits = (bits + 1023) << 52
    memcpy(&shifted, &bits, 8)
    return p * shifted if x < 708.0 else 0.0


cdef inline float rough_decay(float x) noexcept nogil:
    """exp(-x) for x >= 0, to about 1e-5. Never below exp(-80)."""
    cdef float power = min(x, <float>80) * <float>-1.442695041
    cdef float shifted = power + <float>12582912
    cdef float r = power - (shifted - <float>12582912)
    cdef float p = <float>0.05550411 + r * (<float>0.00961813 + r * <float>0.00133336)
    p = <float>1 + r * (<float>0.69314718 + r * (<float>0.24022651 + r * p))
    cdef int32_t bits
    memcpy(&bits, &shifted, 4)
    bits = (bits + 127) << 23
    memcpy(&shifted, &bits, 4)
    return p * shifted
