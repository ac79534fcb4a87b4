cdef class Poll:
    cdef const long long[::1] starts, ballot_start
    cdef const int[::1] points, own_points, own_rows, rows_at, ballot_label
    cdef const double[::1] distances, vote_distances, ballot_weight
    cdef const int[:, ::1] row_labels
    cdef const double[:, ::1] row_weights
    cdef bint equal, inverse
    cdef double[:, ::1] totals
    # The weight for each label among the rows that are gathered but not yet cast.
    cdef double[::1] gathered
    cdef int[::1] gathered_labels, is_gathered
    # For each query, where its next neighbour stands and how many rows have voted.
    cdef long long[::1] next_place, rows_voted

    cdef int reopen(self, Py_ssize_t query) noexcept nogil
    cdef double similarity(self, double distance) noexcept nogil
    cdef void cast(
        self, Py_ssize_t query, int labels, double strength, long long rows
    ) noexcept nogil
