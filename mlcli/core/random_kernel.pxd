cimport cython


@cython.final
cdef class Random:
    cdef unsigned long long state

    cdef long long _bits(self, int count) noexcept nogil
    cpdef int below(self, int bound) noexcept nogil
