"""The three searches for a cell's best cut along one axis.

With a share p of the cell's n events and a share q of its width to the left, a cut raises the
log-likelihood by n·KL(p‖q), and the L2 criterion by a multiple of n·χ²(p‖q). Both are convex and
grow away from p = q, so two corners bound a whole range of cuts. Gap g of a cell lies between its
events g - 1 and g.
"""

from libc.math cimport fabs, log, nextafter

cdef double NO_CUT = -1
cdef double THINNEST = 1e-200  # A floor on q, which keeps the bounds finite at a cell's edge.

# Nelder-Mead's coefficients and tolerance, from §6.2 of the thesis.
cdef double REFLECT = 1, EXPAND = 2, CONTRACT = 0.25, SHRINK = -0.25, TOLERANCE = 1e-6


cdef inline double value(const Span* span, Py_ssize_t i) noexcept nogil:
    return span.column[span.events[i] * span.stride]


cdef inline double midpoint(double a, double b) noexcept nogil:
    cdef double middle = 0.5 * (a + b)
    return middle if middle < b else a  # Neighbouring doubles have nothing between them.


cdef inline Py_ssize_t sample_rank(const Span* span, double x) noexcept nogil:
    """How many values of the whole sample are at most x."""
    cdef Py_ssize_t base = 0, n = span.total
    while n > 1:
        base += (n // 2) * (span.everyone[base + n // 2 - 1] <= x)
        n -= n // 2
    return base + (span.everyone[base] <= x)


cdef inline Py_ssize_t cell_rank(const Span* span, double x) noexcept nogil:
    """How many of the cell's events are at most x."""
    cdef Py_ssize_t base = 0, n = span.n
    while n > 1:
        base += (n // 2) * (value(span, base + n // 2 - 1) <= x)
        n -= n // 2
    return base + (value(span, base) <= x)


cdef inline double just_below(double x) noexcept nogil:
    return nextafter(x, -1e300)


cdef inline double candidate(const Span* span, Py_ssize_t rank) noexcept nogil:
    return midpoint(span.everyone[rank - 1], span.everyone[rank])


cdef inline double gain(const Span* span, double left, double at) noexcept nogil:
    cdef double right = span.n - left, width = span.upper - span.lower
    cdef double due_left = span.n * max((at - span.lower) / width, THINNEST)
    cdef double due_right = span.n * max((span.upper - at) / width, THINNEST)
    if span.l2:
        return max(left * left / due_left + right * right / due_right - span.n, 0)
    return max(left * log(left / due_left) + right * log(right / due_right), 0)


cdef inline double offer(const Span* span, Cut* best, Py_ssize_t left, double at) noexcept nogil:
    """Score a cut, and keep it if it wins. Ties go to the lowest axis, then the lowest cut."""
    cdef double score = gain(span, left, at)
    if at > span.lower and (score > best.gain or score == best.gain and (
        span.axis < best.axis or span.axis == best.axis and at < best.at
    )):
        best[0] = Cut(gain=score, at=at, left=left, axis=span.axis, assured=best.assured)
    return score


cdef void scan_all(const Span* span, Cut* best) noexcept nogil:
    """The naive search: every candidate between the cell's first and last event."""
    cdef Py_ssize_t rank = sample_rank(span, value(span, 0)), left = 1
    cdef double last = value(span, span.n - 1)
    while span.everyone[rank - 1] < last:
        if span.everyone[rank - 1] < span.everyone[rank]:
            while value(span, left) <= span.everyone[rank - 1]:
                left += 1
            offer(span, best, left, candidate(span, rank))
        rank += 1


cdef inline double contender(const Span* span, const Cut* best) noexcept nogil:
    """The least bound that could still hide a winner, allowing for rounding."""
    cdef double assured = max(best.gain, best.assured)
    return assured - 1e-12 * (span.n + fabs(assured))


cdef void scan_gap(const Span* span, Cut* best, Py_ssize_t gap) noexcept nogil:
    """Within a gap the gain is convex: go in from each end for as long as it contends."""
    cdef double low = value(span, gap - 1), high = value(span, gap)
    if low == high:
        return
    cdef Py_ssize_t first = sample_rank(span, low), last = sample_rank(span, just_below(high))
    while offer(span, best, gap, candidate(span, first)) >= contender(span, best) and first < last:
        first = sample_rank(span, span.everyone[first])
    while first < last and offer(span, best, gap, candidate(span, last)) >= contender(span, best):
        last = sample_rank(span, just_below(span.everyone[last - 1]))


cdef inline double corner(const Span* span, double left, double at, double least) noexcept nogil:
    """The gain at one corner of a range, or a cheaper bound on it if that is below `least`."""
    cdef double p = left / span.n, q = (at - span.lower) / (span.upper - span.lower)
    cdef double spread = max(min(q * (1 - q), p * (1 - p)) * 2, q * (1 - q))
    if not span.l2 and 1e-3 < q < 0.999 and span.n * (p - q) * (p - q) < least * spread:
        return NO_CUT - 1
    return gain(span, left, at)


cdef inline double bound(
    const Span* span, const Cut* best, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    cdef double low = value(span, first - 1), high = value(span, last)
    cdef double least = contender(span, best)
    if low == high:
        return NO_CUT - 1
    return max(corner(span, last, low, least), corner(span, first, high, least))


cdef inline void assure(const Span* span, Cut* best, Py_ssize_t gap) noexcept nogil:
    """By convexity, some candidate of a gap gains at least what its middle does."""
    cdef double low = value(span, gap - 1), high = value(span, gap)
    if span.lower < low < high:
        best.assured = max(best.assured, gain(span, gap, midpoint(low, high)))


cdef enum:
    SHORTLIST = 256


# Finding a gap's candidates is the slow step, so gaps wait here, and most are beaten meanwhile.
cdef struct Shortlist:
    int n
    Py_ssize_t gap[SHORTLIST]
    double bound[SHORTLIST]


cdef void settle(const Span* span, Cut* best, Shortlist* waiting) noexcept nogil:
    while waiting.n:
        waiting.n -= 1
        if waiting.bound[waiting.n] >= contender(span, best):
            scan_gap(span, best, waiting.gap[waiting.n])


cdef void scan_gaps(
    const Span* span, Cut* best, Shortlist* waiting, Py_ssize_t first, Py_ssize_t last, double most
) noexcept nogil:
    """Search a range of gaps, none of which gains more than `most`."""
    if most < contender(span, best):
        return
    if first == last:
        assure(span, best, first)
        waiting.gap[waiting.n], waiting.bound[waiting.n] = first, most
        waiting.n += 1
        if waiting.n == SHORTLIST:
            settle(span, best, waiting)
        return
    cdef Py_ssize_t middle = (first + last) // 2
    cdef double below = bound(span, best, first, middle)
    cdef double above = bound(span, best, middle + 1, last)
    if below >= above:
        scan_gaps(span, best, waiting, first, middle, below)
    scan_gaps(span, best, waiting, middle + 1, last, above)
    if below < above:
        scan_gaps(span, best, waiting, first, middle, below)


cdef void probe(const Span* span, Cut* best) noexcept nogil:
    """Try a few gaps, so that the bounded search of every axis starts with a gain to beat."""
    cdef int i
    for i in range(4):
        assure(span, best, max(span.n * (1 + 4 * i) // 14, 1))


cdef void scan_bounded(const Span* span, Cut* best) noexcept nogil:
    """The exact search: the naive search's answer, by branch and bound over the gaps."""
    cdef Shortlist waiting
    waiting.n = 0
    scan_gaps(span, best, &waiting, 1, span.n - 1, bound(span, best, 1, span.n - 1))
    settle(span, best, &waiting)


cdef struct Vertex:
    double at
    double gain


cdef inline Vertex visit(
    const Span* span, Cut* seen, double at, double low, double high
) noexcept nogil:
    if not low <= at <= high:
        return Vertex(at=at, gain=NO_CUT)
    return Vertex(at=at, gain=offer(span, seen, cell_rank(span, at), at))


cdef void nelder_mead(const Span* span, Cut* best, int itermax) noexcept nogil:
    """The thesis's search: a simplex of two cuts, between the first and last candidate."""
    cdef double least = value(span, 0), most = value(span, span.n - 1)
    if least == most:
        return
    cdef double low = candidate(span, sample_rank(span, least))
    cdef double high = candidate(span, sample_rank(span, just_below(most)))
    cdef double second = value(span, cell_rank(span, least))
    cdef double penultimate = value(span, cell_rank(span, just_below(most)) - 1)
    cdef Cut seen = Cut(gain=NO_CUT, at=0, left=0, axis=span.axis, assured=NO_CUT)
    cdef Vertex good = visit(span, &seen, midpoint(least, second), low, high)
    cdef Vertex poor = visit(span, &seen, midpoint(penultimate, most), low, high)
    cdef Vertex trial, further
    cdef int _iteration
    for _iteration in range(itermax):
        if poor.gain > good.gain:
            good, poor = poor, good
        if good.gain - poor.gain < TOLERANCE:
            break
        trial = visit(span, &seen, good.at + REFLECT * (good.at - poor.at), low, high)
        if trial.gain > good.gain:
            further = visit(span, &seen, trial.at + EXPAND * (trial.at - good.at), low, high)
            if further.gain > trial.gain:
                trial = further
        elif trial.gain <= poor.gain:
            trial = visit(span, &seen, good.at + CONTRACT * (poor.at - good.at), low, high)
            if trial.gain <= poor.gain:
                trial = visit(span, &seen, good.at + SHRINK * (poor.at - good.at), low, high)
        if trial.at == poor.at:
            break
        poor = trial
    if seen.gain == NO_CUT:
        return
    if span.tied:
        # A free cut would close in on a pile of equal values, leaving a cell of no width.
        seen.at = candidate(span, sample_rank(span, seen.at))
    offer(span, best, seen.left, seen.at)
