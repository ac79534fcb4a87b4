cdef void sort(double[::1] keys, int[::1] items, Py_ssize_t low, Py_ssize_t high) noexcept nogil
cdef void _exchange(double[::1] keys, int[::1] items, Py_ssize_t i, Py_ssize_t j) noexcept nogil
cdef void _order(double[::1] keys, int[::1] items, Py_ssize_t i, Py_ssize_t j) noexcept nogil
