cimport cython

from mlcli.learners.tree.draft_kernel cimport Draft
from mlcli.learners.tree.partition_kernel cimport Partition, Tasks


@cython.final
cdef class Pessimist:
    cdef double confidence, z

    cdef double errors(self, double n, double wrong) noexcept nogil
    cdef double _extra_errors(self, double n, double wrong) noexcept nogil


@cython.final
cdef class Pruner:
    cdef Draft tree
    cdef Partition rows
    cdef Tasks tasks
    cdef Pessimist pessimist
    cdef bint raising, shares_rows

    cdef int _descend(self, Draft tree, int node, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef int _judge(self, Draft tree, int node, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef double _errors_if_raised(
        self, Draft tree, int node, int child, Py_ssize_t start, Py_ssize_t end
    ) except? -1 nogil
    cdef double _leaf_errors(
        self, Draft tree, int joined, Py_ssize_t start, Py_ssize_t end
    ) noexcept nogil
