cimport cython

from mlcli.learners.tree.column_kernel cimport Column
from mlcli.learners.tree.rows_kernel cimport NodeRows
from mlcli.learners.tree.criterion_kernel cimport Criterion
from mlcli.learners.tree.draw_kernel cimport Draws
from mlcli.learners.tree.stored_kernel cimport StoredCells


@cython.final
cdef class Batch:
    cdef readonly Py_ssize_t size, row_count
    cdef const int[::1] rows
    cdef const double[::1] weights
    cdef long long[::1] node, start, end, depth
    cdef double[:, ::1] gain, score, cut
    cdef int[:, ::1] attribute
    cdef int[::1] tests, chosen
    cdef double[::1] chosen_cut


@cython.final
cdef class Splitter:
    cdef NodeRows node
    cdef Column column
    cdef Criterion criterion
    cdef const unsigned char[::1] nominal, averaged
    cdef bint binary, mdl, random_cuts, counts_rows
    cdef double min_leaf, min_gain, min_gap
    cdef Draws draws
    cdef StoredCells stored
    # The best test on the attribute just tried.
    cdef double gain, score, cut

    cdef void _try_node(self, Batch batch, Py_ssize_t i, int first, int step) noexcept nogil
    cdef void _try(self, int attribute) noexcept nogil
    cdef void _try_random_cut(self, int attribute) noexcept nogil
    cdef void _try_threshold(self, Criterion criterion, Column column) noexcept nogil
    cdef void _try_branch_per_value(self, Criterion criterion, Column column) noexcept nogil
    cdef void _try_value_against_rest(self, Criterion criterion, Column column) noexcept nogil
    cdef double _least_gain(self, Batch batch, Py_ssize_t i) noexcept nogil
