cimport cython

from mlcli.learners.tree.column_kernel cimport Column, NodeRows
from mlcli.learners.tree.criterion_kernel cimport Criterion


@cython.final
cdef class Batch:
    cdef readonly Py_ssize_t size, row_count
    cdef const int[::1] rows
    cdef const double[::1] weights
    cdef long long[::1] node, start, end, depth
    cdef double[:, ::1] gain, score, cut
    cdef int[::1] chosen


@cython.final
cdef class Splitter:
    cdef NodeRows node
    cdef Column column
    cdef Criterion criterion
    cdef const unsigned char[::1] nominal, averaged
    cdef bint binary, mdl, counts_every_draw
    cdef double min_leaf, min_gain, min_gap
    cdef int features
    cdef unsigned long long seed
    cdef int[::1] drawn
    # The best test on the attribute just tried.
    cdef double gain, score, cut

    cdef void _try_drawn(self, Batch batch, Py_ssize_t i) noexcept nogil
    cdef void _try(self, Batch batch, Py_ssize_t i, int attribute) noexcept nogil
    cdef void _try_threshold(self, Criterion criterion, Column column) noexcept nogil
    cdef void _try_branch_per_value(self, Criterion criterion, Column column) noexcept nogil
    cdef void _try_value_against_rest(self, Criterion criterion, Column column) noexcept nogil
    cdef double _least_gain(self, Batch batch, Py_ssize_t i) noexcept nogil
