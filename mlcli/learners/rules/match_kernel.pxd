cimport cython

cdef bint holds(int sign, double value, double cut) noexcept nogil


@cython.final
cdef class Matcher:
    cdef const double[:, ::1] cells
    cdef const long long[::1] starts
    cdef const int[::1] attribute, sign
    cdef const double[::1] cut, share
    cdef Py_ssize_t rules
    cdef long long[::1] after_failing
    # What `_next_rule` found.
    cdef double coverage

    cdef Py_ssize_t _next_rule(self, Py_ssize_t rule, int row) noexcept nogil
