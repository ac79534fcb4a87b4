cimport cython


@cython.final
cdef class Draws:
    cdef bint shuffles
    cdef int attributes, shift
    cdef long long places
    cdef unsigned long long seed, key, mask, offset

    cdef void begin(self, long long node) noexcept nogil
    cdef int attribute_at(self, long long place) noexcept nogil
    cdef long long place_of(self, int attribute) noexcept nogil
    cdef double fraction(self, int attribute) noexcept nogil
    cdef inline unsigned long long _hash(self, unsigned long long number) noexcept nogil
