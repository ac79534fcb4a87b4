cimport cython


@cython.final
cdef class Router:
    # The binned rows.
    cdef unsigned char[:, ::1] by_column
    cdef const int[::1] place, stored_rows
    cdef const long long[::1] column_start, first_slot
    cdef const unsigned char[::1] stored_bins, zero_bin, nominal
    # The trees.
    cdef const long long[::1] first
    cdef const int[::1] leaf, column, cut
    cdef const unsigned char[::1] missing_right
    cdef const int[:, ::1] subset
    cdef const double[::1] value
    cdef unsigned char[::1] reached

    cdef int spread(self, int column, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef void route(self, Py_ssize_t tree, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef void add_tree(self, Py_ssize_t tree, double[::1] scores, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef void _split(self, Py_ssize_t split, int new_leaf, Py_ssize_t start, Py_ssize_t end) noexcept nogil
