# A k-d tree with LANES children to a node, and the walk over it that the kernels share.
#
# A leaf holds LANES points as float32, axis by axis; a node holds its children's bounding boxes
# in the same way. So one short vector loop measures a whole leaf or a whole node. Nodes are
# numbered from the bottom level up, and unused lanes lie far away.
#
# A Walk belongs to one query. `widen` opens every box within a squared distance, and can be called
# again with a larger one: nothing is measured twice.

from libc.stdint cimport int32_t, uint32_t, uint64_t

from levelgate._simd cimport LANES, lowest_bit


cdef struct Walk:
    int d
    int root
    int bottom  # Nodes below this number have leaves for children.
    const float* leaves
    const float* boxes
    const int32_t* first_child
    const float* query
    int n_open
    int32_t* node  # The open nodes,
    float* gap  # the squared distance to each of their children's boxes,
    uint32_t* entered  # and a bit for each child already visited.
    int n_seen
    int32_t* leaf  # The measured leaves,
    float* distance  # and the squared distance to each of their points.


cdef class Walker:
    cdef Walk walk
    cdef object memory


cdef inline uint32_t lanes_within(const float* values, float limit) noexcept nogil:
    cdef uint32_t mask = 0, lane
    for lane in range(LANES):
        mask |= (<uint32_t>(values[lane] <= limit)) << lane
    return mask


cdef inline void open_node(Walk* walk, int node) noexcept nogil:
    cdef const float* box = walk.boxes + <Py_ssize_t>node * walk.d * 2 * LANES
    cdef float* out = walk.gap + walk.n_open * LANES
    cdef float total[LANES]
    cdef float q, step
    cdef int axis, lane
    for lane in range(LANES):
        total[lane] = 0
    for axis in range(walk.d):
        q = walk.query[axis]
        for lane in range(LANES):
            step = min(max(q, box[lane]), box[LANES + lane]) - q
            total[lane] += step * step
        box += 2 * LANES
    for lane in range(LANES):
        out[lane] = total[lane]
    walk.node[walk.n_open] = node
    walk.entered[walk.n_open] = 0
    walk.n_open += 1


cdef inline void measure_leaf(const Walk* walk, int leaf, float* out) noexcept nogil:
    cdef const float* column = walk.leaves + <Py_ssize_t>leaf * walk.d * LANES
    cdef float total[LANES]
    cdef float q, step
    cdef int axis, lane
    for lane in range(LANES):
        total[lane] = 0
    for axis in range(walk.d):
        q = walk.query[axis]
        for lane in range(LANES):
            step = column[lane] - q
            total[lane] += step * step
        column += LANES
    for lane in range(LANES):
        out[lane] = total[lane]


cdef inline void begin(Walk* walk, const float* query) noexcept nogil:
    walk.query = query
    walk.n_open = 0
    walk.n_seen = 0
    open_node(walk, walk.root)


cdef inline void widen(Walk* walk, float limit) noexcept nogil:
    cdef int at = 0, child, seen = walk.n_seen
    cdef uint32_t fresh
    while at < walk.n_open:
        fresh = lanes_within(walk.gap + at * LANES, limit) & ~walk.entered[at]
        walk.entered[at] |= fresh
        child = walk.first_child[walk.node[at]]
        if walk.node[at] < walk.bottom:
            while fresh:
                walk.leaf[seen] = child + lowest_bit(fresh)
                seen += 1
                fresh &= fresh - 1
        while fresh:
            open_node(walk, child + lowest_bit(fresh))
            fresh &= fresh - 1
        at += 1
    for at in range(walk.n_seen, seen):
        measure_leaf(walk, walk.leaf[at], walk.distance + <Py_ssize_t>at * LANES)
    walk.n_seen = seen


cdef inline double squared_distance(const double* a, const double* b, int d) noexcept nogil:
    cdef double even = 0, odd = 0
    while d > 1:
        even += (a[0] - b[0]) * (a[0] - b[0])
        odd += (a[1] - b[1]) * (a[1] - b[1])
        a, b, d = a + 2, b + 2, d - 2
    return even + odd + ((a[0] - b[0]) * (a[0] - b[0]) if d else 0)


cdef void select(uint64_t* keys, Py_ssize_t n, Py_ssize_t rank) noexcept nogil
