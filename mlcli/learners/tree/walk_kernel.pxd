cimport cython


@cython.final
cdef class Walker:
    cdef const int[::1] attribute, first, branch, tally_label
    cdef const double[::1] cut, weight, share, answer, tally_weight
    cdef const long long[::1] tally_start
    cdef const unsigned char[::1] nominal
    cdef bint binary, only_thresholds, shares_missing, has_shares, is_sparse
    cdef const double[:, ::1] cells
    cdef const int[::1] rows
    # Sparse data, and the values of the row that is walking.
    cdef const long long[::1] row_start
    cdef const int[::1] row_attribute
    cdef const double[::1] row_value
    cdef double[::1] spread
    # Where `_reach` found that a row ends, with what share of it; and where it has yet to go.
    cdef int[::1] ends, forks
    cdef double[::1] end_shares, fork_shares
    # How far `_run_ahead` has taken each row, and those that are still moving.
    cdef int[::1] ahead, party, party_node, party_row, goes_on
    cdef bint is_packed
    cdef double[::1] packed_cut
    cdef int[::1] packed_whole
    cdef int[::1] sole_label
    cdef double[::1] sole_share

    cdef double value(self, int node, int row) noexcept nogil
    cdef int follow(self, int node, double value) noexcept nogil
    cdef int reach_next(self, Py_ssize_t i) noexcept nogil
    cdef void spread_row(self, int row, bint present) noexcept nogil
    cdef double tally(self, int node, Py_ssize_t label) noexcept nogil
    cdef void _run_ahead(self, Py_ssize_t start) noexcept nogil
    cdef void _pack(self) noexcept nogil
    cdef void _step(self, int moving) noexcept nogil
    cdef void _read_pure_leaves(self, Py_ssize_t count) noexcept nogil
    cdef inline int _reach(self, int row, int node) noexcept nogil
