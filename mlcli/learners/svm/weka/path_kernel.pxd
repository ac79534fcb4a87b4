cimport cython

from mlcli.learners.svm.weka.values_kernel cimport Recent, Values


@cython.final
cdef class Path:
    cdef Values values
    cdef Recent free, support
    cdef const double[::1] targets, caps
    cdef double[::1] betas, errors
    cdef double epsilon, tolerance
    cdef bint is_numeric, uses_weights, is_full_sweep, has_stepped
    cdef int riser, faller, position
    cdef readonly double least, most
    cdef readonly long long visits

    cdef int _next_free(self, int row) noexcept nogil
    cdef bint _visit(self, int row) noexcept nogil
    cdef double _fresh_error(self, int row) noexcept nogil
    cdef void _commit(self, int partner, int row, double first, double second, double k11, double k12, double k22) noexcept nogil
    cdef double _rising(self, int row) noexcept nogil
    cdef double _falling(self, int row) noexcept nogil
    cdef void _compete(self, int row) noexcept nogil
    cdef int _partner(self, int row) noexcept nogil
    cdef bint _step_for_classes(self, int partner, int row) noexcept nogil
    cdef bint _step_for_numbers(self, int partner, int row) noexcept nogil
