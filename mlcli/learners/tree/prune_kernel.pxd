cimport cython


@cython.final
cdef class Pessimist:
    cdef double confidence, z

    cdef double errors(self, double n, double errors) noexcept nogil
    cdef double _extra_errors(self, double n, double errors) noexcept nogil
