cimport cython


@cython.final
cdef class LowerBounds:
    cdef const float[:, :, ::1] blocks, pads, box_low, box_high
    cdef const float[:, ::1] queries, query_pads
    cdef const float[::1] mismatch
    cdef int numeric
    cdef bint euclidean, chebyshev
    cdef double unit, relative_error
    # The query of `begin`.
    cdef Py_ssize_t query
    cdef bint has_missing
    cdef double absolute_error

    cdef void begin(self, Py_ssize_t query) noexcept nogil
    cdef float limit(self, double radius) noexcept nogil
    cdef void to_boxes(self, int group, float *out) noexcept nogil
    cdef bint to_points(self, int block, float limit, float *out) noexcept nogil
