cimport cython


@cython.final
cdef class NodeRows:
    cdef const double[::1] target
    cdef int classes, size, present
    cdef double total_weight
    cdef int[::1] row, label, label_of_class, class_of_label
    cdef double[::1] weight, amount, totals

    cdef void load(self, const int[::1] rows, const double[::1] weights) noexcept nogil
    cdef void _number_classes(self) noexcept nogil
    cdef void _standardise(self) noexcept nogil


@cython.final
cdef class Column:
    cdef const double[:, ::1] cells
    cdef const int[:, ::1] ranks, example
    cdef const int[::1] levels
    cdef int attribute, size, known_rows
    cdef int[::1] rank, run, label, digit_starts
    cdef double[::1] weight, amount, bin_weight, bin_amount
    cdef long long[:, ::1] keys

    cdef bint read(self, NodeRows node, int attribute) noexcept nogil
    cdef double value(self, int entry) noexcept nogil
    cdef void join_close_values(self, double gap) noexcept nogil
    cdef void _count(self, NodeRows node) noexcept nogil
    cdef void _sort(self, NodeRows node) noexcept nogil
    cdef int _sort_keys(self, int span) noexcept nogil
