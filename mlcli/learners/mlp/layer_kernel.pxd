cimport cython

from mlcli.core.random_kernel cimport Random

ctypedef void (*Sgemm)(
    char*, char*, int*, int*, int*, float*, float*, int*, float*, int*, float*, float*, int*
) noexcept nogil


@cython.final
cdef class Layer:
    cdef float[:, ::1] weights, gradient, inputs, outputs, errors
    cdef Layer above
    cdef int activation
    cdef size_t sgemm
    cdef const float[::1] masks
    cdef int[::1] mask_starts
    cdef float kept_share
    cdef Random random

    cdef void weigh(self, Py_ssize_t count) noexcept nogil
    cdef void pass_on(self, Py_ssize_t count) noexcept nogil
    cdef void propagate_back(self, Py_ssize_t count) noexcept nogil
    cdef void _activate(self, Py_ssize_t count) noexcept nogil
    cdef void _drop_out(self, Py_ssize_t count) noexcept nogil
    cdef void _mask(self, float[:, ::1] table, Py_ssize_t count) noexcept nogil
    cdef void _times_slope(self, Py_ssize_t count) noexcept nogil
    cdef void _multiply(
        self, float[:, :] a, bint turn_a, float[:, :] b, bint turn_b, float[:, :] out
    ) noexcept nogil
