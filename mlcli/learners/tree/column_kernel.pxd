cimport cython

from mlcli.learners.tree.rows_kernel cimport NodeRows

cdef bint is_rounding(double low, double high) noexcept nogil


@cython.final
cdef class Column:
    cdef const double[:, ::1] cells
    cdef const int[:, ::1] ranks, example
    cdef const int[::1] levels
    cdef const unsigned char[::1] has_close
    cdef const unsigned char[::1] binned
    cdef const unsigned char[:, ::1] codes
    cdef const double[:, ::1] edges
    cdef bint is_sparse, joins_values, has_bins, in_bins
    cdef int attribute, size, known_rows
    cdef int[::1] rank, run, label, slot, digit_starts
    cdef double[::1] weight, amount, number, bin_weight, bin_amount
    cdef long long[:, ::1] keys

    cdef bint read(self, NodeRows node, int attribute) noexcept nogil
    cdef double read_halves(self, NodeRows node, int attribute, double fraction) noexcept nogil
    cdef double halve(self, double fraction) noexcept nogil
    cdef inline double _cut_at(self, double low, double high, double fraction) noexcept nogil
    cdef void _fill_bins(self, NodeRows node) noexcept nogil
    cdef void _empty_bins(self, NodeRows node, int highest) noexcept nogil
    cdef double value(self, int entry) noexcept nogil
    cdef void join_close_values(self, double gap) noexcept nogil
    cdef void _count(self, NodeRows node) noexcept nogil
    cdef bint _read_bins(self, NodeRows node) noexcept nogil
    cdef void _read_ranks(self, NodeRows node) noexcept nogil
    cdef void _sort(self, NodeRows node, int lowest, int highest) noexcept nogil
    cdef double cut_after(self, int entry) noexcept nogil
    cdef inline double _middle(self, double low, double high) noexcept nogil
    cdef int _sort_keys(self, int span) noexcept nogil
