cimport cython

from mlcli.learners.tree.column_kernel cimport Column
from mlcli.learners.tree.rows_kernel cimport NodeRows
from mlcli.learners.tree.draw_kernel cimport Draws


@cython.final
cdef class StoredCells:
    cdef const long long[::1] row_start, column_start
    cdef const int[::1] row_attribute, column_row
    cdef const double[::1] row_value, column_value
    cdef const unsigned char[::1] nominal
    cdef Py_ssize_t most_listed, most_drawn
    # The node's cells: each one's value, and its row's position in the node.
    cdef double[::1] value
    cdef int[::1] position
    # If they are listed.
    cdef bint listed
    cdef int count, drawn_count, taken
    cdef long long limit
    cdef int[::1] attributes, cells_of, end_of, drawn, bucket_end, may_have
    cdef double[::1] places, drawn_places
    # If they are not. A row may stand in a node several times.
    cdef int[::1] position_of, next_copy
    # By label.
    cdef int[::1] label_rows, zero_rows
    cdef double[::1] zero_amount

    cdef void load(self, NodeRows node, Draws draws) noexcept nogil
    cdef void unload(self, NodeRows node) noexcept nogil
    cdef int next_attribute(self, Draws draws) noexcept nogil
    cdef void _draw_more(self, Draws draws) noexcept nogil
    cdef bint read(self, NodeRows node, int attribute, Column column) noexcept nogil
    cdef void _list(self, NodeRows node) noexcept nogil
    cdef void _order(self, Draws draws) noexcept nogil
    cdef int _look_up(self, int attribute) noexcept nogil
    cdef void _add_zeros(self, NodeRows node, Column column, int first, int last) noexcept nogil
    cdef inline void _add(self, Column column, double value, int label, double weight, double amount) noexcept nogil
