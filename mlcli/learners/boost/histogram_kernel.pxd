cimport cython

from mlcli.learners.boost.routing_kernel cimport Router


@cython.final
cdef class Leaves:
    cdef Router router
    cdef const unsigned char[:, ::1] by_row
    cdef const int[::1] dense_slot, stored_slots
    cdef const long long[::1] row_start
    # The sampled rows, and where each block has those of each leaf.
    cdef int[::1] rows
    cdef long long[::1] packed
    cdef int[:, ::1] start, end
    cdef long long[:, ::1] histograms
    # By worker.
    cdef long long[:, ::1] partial, spare_packed
    cdef int[:, ::1] spare_rows

    cdef Py_ssize_t count(self, int leaf) noexcept nogil
    cdef void divide(self, int worker, Py_ssize_t block, Py_ssize_t split, int new_leaf) noexcept nogil
    cdef void tally(self, int worker, Py_ssize_t block, int leaf) noexcept nogil
    cdef long long gather(self, int leaf, int workers) noexcept nogil
    cdef void subtract(self, int old, int new, bint tallied_new) noexcept nogil
