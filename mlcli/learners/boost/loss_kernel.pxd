cimport cython


cdef unsigned long long next_state(unsigned long long state) noexcept nogil


@cython.final
cdef class Loss:
    cdef bint classifies
    cdef double sample
    cdef Py_ssize_t training_rows
    cdef const double[::1] target, weights
    cdef double[:, ::1] scores, predicted
    cdef double[::1] highest, total
    # By output and block of rows.
    cdef double[:, ::1] gradient_sum, hessian_sum, training_error, held_out_error
    # For the tree being grown.
    cdef int output
    cdef double gradient_unit, hessian_unit, gradient_odds, hessian_odds, noise

    cdef void refresh(self, Py_ssize_t block, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef void _sigmoid(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef void _softmax(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef double mean_error(self, bint held_out) noexcept nogil
    cdef void turn_to(self, int output) noexcept nogil
    cdef Py_ssize_t draw(self, Py_ssize_t start, Py_ssize_t end, unsigned long long state, int[::1] rows, long long[::1] packed) noexcept nogil
