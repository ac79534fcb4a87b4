cimport cython


@cython.final
cdef class NodeRows:
    cdef const double[::1] target
    cdef int classes, size, present
    cdef double total_weight
    cdef bint is_whole
    cdef int[::1] row, label, label_of_class, class_of_label
    cdef double[::1] weight, amount, totals

    cdef void load(self, const int[::1] rows, const double[::1] weights) noexcept nogil
    cdef void _number_classes(self) noexcept nogil
    cdef void _standardise(self) noexcept nogil
