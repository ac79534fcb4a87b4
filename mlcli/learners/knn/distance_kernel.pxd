cimport cython


@cython.final
cdef class Distances:
    cdef const double[:, ::1] queries, points
    cdef const unsigned char[::1] nominal
    cdef const double[::1] weights, low, high
    cdef bint euclidean, chebyshev

    cdef double between(self, Py_ssize_t query, int point) noexcept nogil
    cdef double with_column(self, double total, Py_ssize_t j, double one, double other) noexcept nogil
