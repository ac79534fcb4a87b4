cimport cython


@cython.final
cdef class Scorer:
    cdef const double[:, ::1] cells
    cdef const double[::1] target, n_log_n_table
    cdef const int[::1] values
    cdef int classes, width
    cdef double[::1] weight_of, keys
    # The test just scored.
    cdef int branches
    cdef double threshold
    cdef double[:, ::1] table, moving
    cdef double[::1] share, whole

    cdef double score(self, int attribute, int[::1] rows, Py_ssize_t start, Py_ssize_t end, bint sorts) noexcept nogil
    cdef inline void add(self, double[:, ::1] table, int branch, int row, double share) noexcept nogil
    cdef double weight(self, double[:, ::1] table, int branch) noexcept nogil
    cdef void clear(self, double[:, ::1] table, int branches) noexcept nogil
    cdef Py_ssize_t _count_values(self, int attribute, int[::1] rows, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef Py_ssize_t _find_threshold(self, int attribute, int[::1] rows, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef inline void _move_left(self, int row) noexcept nogil
    cdef inline void _keep_moving(self) noexcept nogil
    cdef void _add_up(self, double[:, ::1] table) noexcept nogil
    cdef double _entropy_before(self) noexcept nogil
    cdef inline double _impurity_after(self, double[:, ::1] table) noexcept nogil
    cdef inline double _n_log_n(self, double n) noexcept nogil
