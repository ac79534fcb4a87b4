cimport cython

from mlcli.learners.tree.partition_kernel cimport Partition


@cython.final
cdef class Draft:
    cdef const double[::1] target
    cdef int classes
    # By node.
    cdef readonly int size
    cdef object whole_fields, real_fields  # Tables, whose rows are the next two lines' fields.
    cdef int[::1] attribute, first, children, branch, tally_size
    cdef double[::1] cut, weight, answer, error, estimate
    cdef long long[::1] tally_start
    # The class weights of all nodes.
    cdef Py_ssize_t tallied
    cdef int[::1] tally_label
    cdef double[::1] tally_weight
    # What `count` found.
    cdef int present
    cdef int[::1] labels, fetched
    cdef double[::1] class_weight

    cdef int add_leaves(self, int count) except -1 nogil
    cdef int child(self, int node, int branch) noexcept nogil
    cdef int branch_out(self, int node, Partition rows, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef void copy_test(self, int source, int node) noexcept nogil
    cdef double count(self, Partition rows, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef double _count_two(self, Partition rows, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef int tally(self, int node, Partition rows, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef bint _average(self, int node, Partition rows, Py_ssize_t start, Py_ssize_t end) noexcept nogil
