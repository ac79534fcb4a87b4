cimport cython

from mlcli.core.random_kernel cimport Random
from mlcli.learners.tree.partition_kernel cimport Tasks
from mlcli.learners.tree.weka_score_kernel cimport Scorer


@cython.final
cdef class WekaBuilder:
    cdef Scorer scorer
    cdef Random random
    cdef Tasks open
    cdef bint presorted, first_drawn_wins
    cdef int features, lists
    cdef long long max_depth
    cdef double min_leaf, min_variance
    cdef int[::1] undrawn, rows
    cdef double[::1] weights
    cdef long long[::1] place
    # The best test so far.
    cdef double[:, ::1] best_table
    cdef double[::1] best_share
    # By node.
    cdef int size
    cdef object whole_fields, real_fields
    cdef int[::1] parent, branch, depth, attribute
    cdef double[::1] threshold, share, gain, variance
    cdef double[:, ::1] counts

    cdef int _add_node(self, int parent, int branch) except -1 nogil
    cdef bint _is_leaf(self, int node, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef void _choose(self, int node, Py_ssize_t start, Py_ssize_t count) noexcept nogil
    cdef int _divide(self, int node, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef inline int _branch_of(self, int node, int row) noexcept nogil
