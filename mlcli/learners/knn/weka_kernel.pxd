from mlcli.learners.knn.vote_kernel cimport Poll


cdef class SignedPoll(Poll):
    cdef double similarity(self, double distance) noexcept nogil


cdef class RowByRowPoll(SignedPoll):
    cdef int reopen(self, Py_ssize_t query) noexcept nogil
    cdef void cast(
        self, Py_ssize_t query, int labels, double strength, long long rows
    ) noexcept nogil
