cimport cython


@cython.final
cdef class Tasks:
    cdef Py_ssize_t size
    cdef long long[:, ::1] table
    cdef long long[::1] node, start, end, stage

    cdef int push(self, int node, Py_ssize_t start, Py_ssize_t end, long long stage) except -1 nogil


@cython.final
cdef class Partition:
    cdef const double[:, ::1] cells
    cdef const unsigned char[::1] nominal
    # Sparse data: its columns, and the one line of `cells`, into which they are spread.
    cdef const long long[::1] column_start
    cdef const int[::1] column_row
    cdef const double[::1] column_value
    cdef double[::1] spread
    cdef bint is_sparse, binary, shares_missing
    cdef bint has_bins
    cdef const unsigned char[:, ::1] codes
    cdef const double[:, ::1] edges
    # The stack.
    cdef Py_ssize_t top
    cdef int[::1] rows
    cdef double[::1] weights
    # What `divide` found.
    cdef int groups
    cdef int[::1] group_branch
    cdef long long[::1] group_end
    # While it divides. A branch's slot is its number plus 1, so that slot 0 is for missing values.
    cdef int[::1] row_slot
    cdef long long[::1] slot_rows, slot_place
    cdef double[::1] slot_weight

    cdef int divide(self, int attribute, double cut, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef int stack_others(
        self, int attribute, double cut, int branch, Py_ssize_t start, Py_ssize_t end
    ) except -1 nogil
    cdef void move_to_top(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef int _line_of(self, int attribute, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef inline int _branch_of(self, int attribute, double cut, double value) noexcept nogil
    cdef int _halve(self, int line, double cut, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef int _bin_below(self, int attribute, double cut) noexcept nogil
    cdef void _find_groups(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef void _order_groups(self) noexcept nogil
    cdef void _share_missing(self, Py_ssize_t start, Py_ssize_t end, double known) noexcept nogil
    cdef int _reserve(self, Py_ssize_t count) except -1 nogil
