"""Sequential minimal optimisation of the C-SVM's dual, on a kernel matrix held in memory.

The unknowns are β = yα, each within a box, with Σβ = 0, and the gradient is g = y - Kβ. Pairs are
chosen by second-order information (Fan, Chen and Lin, 2005). A subject is held out by closing its
box to a point; its gradient is kept up to date, and so gives its decision value for nothing.
"""

import numpy as np

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from levelgate._simd cimport dispatched

cdef double BARRED = 1e100  # Added to the gradient of a subject that cannot move that way.
cdef double TOLERANCE = 1e-3  # As in LIBSVM.
cdef int MAX_STEPS = 1000000


cdef inline double tagged(double x, uint64_t subject) noexcept nogil:
    """x with a subject's number in its last 16 bits: so a plain maximum also says whose it is."""
    cdef uint64_t bits
    memcpy(&bits, &x, 8)
    bits = (bits & ~0xFFFFULL) | subject
    memcpy(&x, &bits, 8)
    return x


cdef inline Py_ssize_t tag(double x) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &x, 8)
    return bits & 0xFFFF


cdef struct Dual:
    Py_ssize_t n
    const double* kernel
    const double* ease  # One over the curvature along each pair.
    const double* y
    double* beta
    double* gradient
    double* floor
    double* ceiling
    double* no_rise
    double* no_fall
    double offset


cdef inline void place(Dual* p, Py_ssize_t t, double beta) noexcept nogil:
    p.beta[t] = beta
    p.no_rise[t] = BARRED * (beta >= p.ceiling[t])
    p.no_fall[t] = BARRED * (beta <= p.floor[t])


cdef dispatched optimise(Dual* p) noexcept nogil:
    """Solve from the present β and set the offset. Return how many β are at ±C."""
    cdef Py_ssize_t n = p.n, t, i = 0, j = 0
    cdef double* g = p.gradient
    cdef const double* no_rise = p.no_rise
    cdef const double* no_fall = p.no_fall
    cdef const double* row
    cdef const double* other
    cdef double step = 0, top = 0, lowest = 0, best, fall, rise, total = 0
    cdef int _step, free = 0, capped = 0
    for _step in range(MAX_STEPS):
        row, other, top = p.kernel + i * n, p.kernel + j * n, -2 * BARRED
        for t in range(n):
            g[t] -= step * (row[t] - other[t])
            top = max(top, tagged(g[t] - no_rise[t], t))
        i = tag(top)
        row, best, lowest = p.ease + i * n, -1, BARRED
        for t in range(n):
            lowest = min(lowest, g[t] + no_fall[t])
            fall = max(top - (g[t] + no_fall[t]), 0)
            best = max(best, tagged(fall * fall * row[t] + 1e-200, t))
        if top - lowest < TOLERANCE:
            break
        j = tag(best)
        rise, fall = p.ceiling[i] - p.beta[i], p.beta[j] - p.floor[j]
        step = min((g[i] - g[j]) * row[j], rise, fall)
        place(p, i, p.ceiling[i] if step == rise else p.beta[i] + step)
        place(p, j, p.floor[j] if step == fall else p.beta[j] - step)
    for t in range(n):
        if no_rise[t] + no_fall[t] == 0:
            free += 1
            total += g[t]
        else:
            capped += p.beta[t] != 0
    p.offset = total / free if free else 0.5 * (top + lowest)
    return capped


cdef class Solver:
    """The machines on one kernel matrix. `y` is ±1."""

    cdef Dual dual
    cdef object memory

    def __init__(self, const double[:, ::1] kernel, const double[::1] y):
        cdef Py_ssize_t n = y.shape[0], i, j
        cdef double[:, ::1] ease = np.empty((n, n)), work = np.zeros((6, n))
        with nogil:
            for i in range(n):
                work[0, i] = kernel[i, i]
            for i in range(n):
                for j in range(n):
                    ease[i, j] = 1 / max(work[0, i] + work[0, j] - 2 * kernel[i, j], 1e-12)
        self.memory = (kernel, y, ease, work)
        self.dual = Dual(
            n=n, kernel=&kernel[0, 0], ease=&ease[0, 0], y=&y[0], beta=&work[0, 0],
            gradient=&work[1, 0], floor=&work[2, 0], ceiling=&work[3, 0], no_rise=&work[4, 0],
            no_fall=&work[5, 0], offset=0,
        )

    cdef int solve(self, double cost, double growth, const int32_t* folds, int held) noexcept nogil:
        """Solve without fold `held`, starting from `growth` times the last solution."""
        cdef Dual* p = &self.dual
        cdef Py_ssize_t t
        cdef double edge
        for t in range(p.n):
            edge = p.y[t] * cost * (folds[t] != held)
            p.floor[t], p.ceiling[t] = min(edge, 0), max(edge, 0)
            p.gradient[t] = p.y[t] - growth * (p.y[t] - p.gradient[t])
            place(p, t, min(max(growth * p.beta[t], p.floor[t]), p.ceiling[t]))
        return optimise(p)

    def fit(self, double cost):
        """The weights β and the offset b of the decision function Kβ + b."""
        cdef int32_t[::1] folds = np.zeros(self.dual.n, np.int32)
        with nogil:
            self.solve(cost, 0, &folds[0], -1)
        return np.array(<double[:self.dual.n]>self.dual.beta), self.dual.offset

    def held_out(self, const double[::1] costs, const int32_t[::1] folds):
        """(costs, subjects) decision values, each from the machine that left its fold out.

        Costs must rise. Once no β is at its bound, a larger cost changes nothing.
        """
        cdef Dual* p = &self.dual
        cdef double[:, ::1] decisions = np.empty((costs.shape[0], p.n))
        cdef int fold, c, capped, n_folds = np.max(folds) + 1
        cdef Py_ssize_t t
        with nogil:
            for fold in range(n_folds):
                capped = 1
                for c in range(costs.shape[0]):
                    if capped:
                        capped = self.solve(
                            costs[c], costs[c] / costs[c - 1] if c else 0, &folds[0], fold
                        )
                    for t in range(p.n):
                        if folds[t] == fold:
                            decisions[c, t] = p.y[t] - p.gradient[t] + p.offset
        return np.asarray(decisions)
