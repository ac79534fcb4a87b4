cimport cython


@cython.final
cdef class RowNetwork:
    cdef const double[::1] weights
    cdef long long[::1] matrices, units
    cdef Py_ssize_t layers
    cdef int activation
    cdef bint squashes_outputs
    cdef double[::1] values
    # The rows.
    cdef const double[:, ::1] dense
    cdef const long long[::1] starts
    cdef const int[::1] columns
    cdef const double[::1] cells

    cdef void forward(self, Py_ssize_t row) noexcept nogil
    cdef void _add(self, Py_ssize_t layer, Py_ssize_t source, double value) noexcept nogil
    cdef double _activated(self, double total) noexcept nogil
