cimport cython


@cython.final
cdef class Values:
    cdef const double[:, ::1] points
    cdef const long long[::1] starts
    cdef const int[::1] columns, rows
    cdef const double[::1] cells
    cdef double[::1] squared_norms
    cdef readonly double[::1] weights
    cdef double[:, ::1] cache, table
    cdef long long buckets
    cdef bint is_rbf, normalised
    cdef double gamma, degree, offset
    cdef readonly long long evaluations, hits

    cdef double times_weights(self, int row) noexcept nogil
    cdef void add_to_weights(self, int row, double factor) noexcept nogil
    cdef double between(self, int first, int second) noexcept nogil
    cdef double _computed(self, int first, int second) noexcept nogil
    cdef double _kernel(self, int first, int second) noexcept nogil
    cdef double _lifted(self, int row) noexcept nogil


@cython.final
cdef class Recent:
    cdef int[::1] after, before
    cdef unsigned char[::1] has
    cdef int first

    cdef void keep(self, int row, bint wanted) noexcept nogil
