cimport cython


@cython.final
cdef class Nearest:
    cdef const int[::1] rows_at
    cdef int k, own_point
    cdef double radius
    # A max-heap of the fewest nearest points that hold k rows.
    cdef int heap_size
    cdef long long heap_rows
    cdef double[::1] heap_distance
    cdef int[::1] heap_point
    # Every point that was offered, among which are the ties.
    cdef int offers
    cdef double[::1] offered_distance
    cdef int[::1] offered_point
    # The neighbours of all finished queries.
    cdef long long[::1] starts
    cdef double[::1] found_distance
    cdef int[::1] found_point

    cdef void begin(self, int own_point) noexcept nogil
    cdef bint offer(self, int point, double distance) noexcept nogil
    cdef int finish(self, Py_ssize_t query) except -1 nogil
    cdef int _rows(self, int point) noexcept nogil
    cdef void _push(self, int point, double distance) noexcept nogil
    cdef void _pop(self) noexcept nogil
