cimport cython


@cython.final
cdef class Regressor:
    cdef const double[:, ::1] table
    cdef const double[::1] weights
    cdef const int[::1] rows
    cdef double ridge, ridge_per_row
    cdef bint drops_collinear
    # The node. `deviation` is its target's.
    cdef int start, end, size
    cdef double weight, deviation, penalty
    cdef int[::1] column
    cdef double[::1] means, scales, solution, line
    cdef double[:, ::1] factor

    cdef double _select(self, double[::1] model) noexcept nogil
    cdef void _standardise(self, const unsigned char[::1] offered) noexcept nogil
    cdef inline void _read(self, int row) noexcept nogil
    cdef void _factorise(self) noexcept nogil
    cdef void _solve(self) noexcept nogil
    cdef int _extreme(self, int sign) noexcept nogil
    cdef void _drop(self, int term) noexcept nogil
    cdef double _loss(self) noexcept nogil
    cdef void _write(self, double[::1] model) noexcept nogil
