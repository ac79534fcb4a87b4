cimport cython

from mlcli.learners.tree.draft_kernel cimport Draft
from mlcli.learners.tree.partition_kernel cimport Partition, Tasks


@cython.final
cdef class Builder:
    cdef Draft tree
    cdef Partition rows
    cdef Tasks open
    cdef double min_leaf, min_entropy
    cdef long long max_depth
    cdef readonly Py_ssize_t most_tests

    cdef int _settle(self, int node, Py_ssize_t start, Py_ssize_t end, long long depth) except -1 nogil
    cdef double _entropy(self, int node) noexcept nogil
