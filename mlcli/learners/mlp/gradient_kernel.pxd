cimport cython

from mlcli.learners.mlp.layer_kernel cimport Layer


@cython.final
cdef class Backpropagation:
    cdef Layer first, last
    cdef float[:, ::1] sparse_weights, sparse_gradient
    # The rows.
    cdef const float[:, ::1] dense
    cdef const long long[::1] starts
    cdef const int[::1] columns
    cdef const float[::1] values
    cdef const double[::1] targets, row_weights
    cdef bint classifies
    cdef readonly double squares
    # The sparse inputs that the last batch had.
    cdef readonly int[::1] touched
    cdef readonly Py_ssize_t touched_count
    cdef int[::1] line_of
    cdef int[::1] all_rows
    cdef double[::1] batch_targets, batch_weights

    cpdef double differentiate(self, const int[::1] rows) noexcept nogil
    cpdef double mean_loss(self) noexcept nogil
    cdef double _forward(self, const int[::1] rows) noexcept nogil
    cdef void _load(self, Py_ssize_t place, Py_ssize_t row) noexcept nogil
    cdef void _add_sparse(self, Py_ssize_t place, Py_ssize_t row) noexcept nogil
    cdef void _blame_sparse(self, Py_ssize_t place, Py_ssize_t row) noexcept nogil
    cdef double _compare(self, Py_ssize_t place, Py_ssize_t count) noexcept nogil
    cdef double _log_loss(self, Py_ssize_t place, Py_ssize_t label) noexcept nogil
