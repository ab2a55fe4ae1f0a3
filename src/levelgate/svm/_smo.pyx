"""Sequential minimal optimisation of the C-SVM's dual, on a kernel matrix held in memory.

The unknowns are β = yα, each within a box, with Σβ = 0, and the gradient is g = y - Kβ. Pairs are
chosen by second-order information (Fan, Chen and Lin, 2005). A subject is held out by closing its
box to a point; its gradient is kept up to date, and so gives its decision value for nothing.
"""

import numpy as np

from libc.math cimport fabs
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from levelgate._simd cimport dispatched

cdef double BARRED = 1e100  # Added to the gradient of a subject that cannot move that way.
cdef double TOLERANCE = 1e-3  # As in LIBSVM.
cdef double CLEARANCE = 8  # A decision this many tolerances from zero has found its sign.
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


cdef dispatched optimise(Dual* p, double tolerance) noexcept nogil:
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
        if top - lowest < tolerance:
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


cdef inline void withdraw(Dual* p, Py_ssize_t leaving) noexcept nogil:
    """Hand a subject's β to those most like it, which changes the machine least."""
    cdef const double* ease = p.ease + leaving * p.n
    cdef const double* barred = p.no_rise if p.beta[leaving] > 0 else p.no_fall
    cdef double rest = p.beta[leaving], best, edge, step
    cdef Py_ssize_t t, heir
    while rest != 0:
        best = -1
        for t in range(p.n):
            best = max(best, tagged(ease[t] - barred[t], t))
        if best < 0:  # What is left is rounding.
            break
        heir = tag(best)
        edge = p.ceiling[heir] if rest > 0 else p.floor[heir]
        step = min(rest, edge - p.beta[heir]) if rest > 0 else max(rest, edge - p.beta[heir])
        place(p, heir, p.beta[heir] + step if step == rest else edge)
        for t in range(p.n):
            p.gradient[t] += step * (p.kernel[leaving * p.n + t] - p.kernel[heir * p.n + t])
        rest -= step
    p.beta[leaving] = 0


cdef dispatched leave_out(Dual* p, const int32_t* folds, int fold) noexcept nogil:
    """From the solution with all subjects to that without one fold."""
    cdef Py_ssize_t t
    cdef double nearest, tolerance = 0.1
    cdef int capped
    for t in range(p.n):
        if folds[t] == fold:
            p.floor[t] = p.ceiling[t] = 0
            p.no_rise[t] = p.no_fall[t] = BARRED
    for t in range(p.n):
        if folds[t] == fold:
            withdraw(p, t)
    # Only the signs of the fold's decisions count, so go on just until none is in doubt.
    while True:
        capped, nearest = optimise(p, tolerance), BARRED
        for t in range(p.n):
            if folds[t] == fold:
                nearest = min(nearest, fabs(p.y[t] - p.gradient[t] + p.offset))
        if tolerance <= max(nearest / CLEARANCE, TOLERANCE):
            return capped
        tolerance = max(0.8 * nearest / CLEARANCE, tolerance / 8, TOLERANCE)


cdef int misclassified(const Dual* p, const int32_t* folds, int fold) noexcept nogil:
    cdef Py_ssize_t t
    cdef int count = 0
    for t in range(p.n):
        if folds[t] == fold:
            count += (p.y[t] - p.gradient[t] + p.offset > 0) != (p.y[t] > 0)
    return count


cdef void move_forward(int32_t* order, int at, const int32_t* errors) noexcept nogil:
    """One step of an insertion sort, by falling errors."""
    while at and errors[order[at]] > errors[order[at - 1]]:
        order[at], order[at - 1] = order[at - 1], order[at]
        at -= 1


cdef void raise_cost(Dual* p, double cost, double growth) noexcept nogil:
    """Solve with all subjects, starting from `growth` times the last solution."""
    cdef Py_ssize_t t
    for t in range(p.n):
        p.floor[t], p.ceiling[t] = min(p.y[t] * cost, 0), max(p.y[t] * cost, 0)
        p.gradient[t] = p.y[t] - growth * (p.y[t] - p.gradient[t])
        place(p, t, min(max(growth * p.beta[t], p.floor[t]), p.ceiling[t]))
    optimise(p, TOLERANCE)


cdef class Solver:
    """The machines on one kernel matrix. `y` is ±1."""

    cdef Dual whole, part  # With all subjects, and without one fold.
    cdef double[:, :, ::1] work
    cdef object memory

    def __init__(self, const double[:, ::1] kernel, const double[::1] y):
        cdef Py_ssize_t n = y.shape[0], i, j
        cdef double[:, ::1] ease = np.empty((n, n))
        cdef double[::1] own = np.diag(kernel).copy()
        cdef double[:, :, ::1] work = np.zeros((2, 6, n))
        cdef Dual* p
        self.work, self.memory = work, (kernel, y, ease)
        with nogil:
            for i in range(n):
                for j in range(n):
                    ease[i, j] = 1 / max(own[i] + own[j] - 2 * kernel[i, j], 1e-12)
            for i in range(2):
                p = &self.part if i else &self.whole
                p.n, p.kernel, p.ease, p.y = n, &kernel[0, 0], &ease[0, 0], &y[0]
                p.beta, p.gradient, p.floor = &work[i, 0, 0], &work[i, 1, 0], &work[i, 2, 0]
                p.ceiling, p.no_rise, p.no_fall = &work[i, 3, 0], &work[i, 4, 0], &work[i, 5, 0]

    def fit(self, double cost):
        """The weights β and the offset b of the decision function Kβ + b."""
        with nogil:
            raise_cost(&self.whole, cost, 0)
        return np.array(self.work[0, 0]), self.whole.offset

    def errors(self, const double[::1] costs, const int32_t[::1] folds, int enough):
        """For each cost, the subjects that are misclassified while their fold is left out.

        Costs must rise. Once none of a fold's β is at its bound, a larger cost changes nothing.
        A count that passes `enough`, or a whole count before it, is left unfinished. So the folds
        that have erred most go first. With a negative `enough`, every count is finished.
        """
        cdef int n_folds = np.max(folds) + 1, c, turn, fold, wrong
        cdef int32_t[::1] totals = np.zeros(costs.shape[0], np.int32)
        cdef int32_t[::1] capped = np.ones(n_folds, np.int32), own = np.zeros(n_folds, np.int32)
        cdef int32_t[::1] order = np.arange(n_folds, dtype=np.int32)
        cdef bint is_waiting = True
        with nogil:
            for c in range(costs.shape[0]):
                if is_waiting:
                    raise_cost(&self.whole, costs[c], costs[c] / costs[c - 1] if c else 0)
                is_waiting, wrong = False, 0
                for turn in range(n_folds):
                    fold = order[turn]
                    if capped[fold] and not 0 <= enough < wrong:
                        memcpy(self.part.beta, self.whole.beta, 6 * 8 * self.part.n)
                        capped[fold] = leave_out(&self.part, &folds[0], fold)
                        own[fold] = misclassified(&self.part, &folds[0], fold)
                    wrong += own[fold]
                    is_waiting |= capped[fold] != 0
                    move_forward(&order[0], turn, &own[0])
                totals[c], enough = wrong, min(enough, wrong)
        return np.asarray(totals)
