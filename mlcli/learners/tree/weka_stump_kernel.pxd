cimport cython


@cython.final
cdef class StumpSearch:
    cdef const double[::1] target, weights, column
    cdef int[::1] rows
    cdef double[::1] keys
    cdef double[:, ::1] table, best
    cdef int classes
    cdef double least, cut

    cdef void _try_values(self, double[:, ::1] by_value) noexcept nogil
    cdef void _try_cuts(self) noexcept nogil
    cdef inline void _add(self, double[:, ::1] table, int branch, int row, double sign) noexcept nogil
    cdef void _consider(self, double cut) noexcept nogil
