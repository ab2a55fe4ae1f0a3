from libc.stdint cimport int32_t


# One cell, seen along one axis.
cdef struct Span:
    const double* column  # The axis's value of event e is column[e * stride].
    Py_ssize_t stride
    const int32_t* events  # The cell's events, in order along the axis.
    Py_ssize_t n
    const double* everyone  # The sorted values of the whole sample, which give the candidates.
    Py_ssize_t total
    double lower
    double upper
    int axis
    bint tied  # Whether any value of the whole sample is repeated on this axis.
    bint l2


cdef struct Cut:
    double gain  # Negative until a cut is found.
    double at
    Py_ssize_t left  # How many events lie at or below it.
    int axis
    double assured  # A gain that some candidate, perhaps not yet found, is known to reach.


cdef void scan_all(const Span* span, Cut* best) noexcept nogil
cdef void probe(const Span* span, Cut* best) noexcept nogil
cdef void scan_bounded(const Span* span, Cut* best) noexcept nogil
cdef void nelder_mead(const Span* span, Cut* best, int itermax) noexcept nogil
