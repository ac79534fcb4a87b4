cimport cython

from mlcli.learners.tree.column_kernel cimport Column
from mlcli.learners.tree.rows_kernel cimport NodeRows


@cython.final
cdef class Criterion:
    cdef bint by_entropy, by_ratio, by_accuracy, shares_missing
    cdef double tolerance
    cdef const double[::1] n_log_n_table
    # The node and attribute of `begin`.
    cdef int present, first_known
    cdef bint has_two_sums
    cdef double node_weight, known_weight, before, unit, known_terms
    cdef double[::1] known
    # The rows on the left of a cut, or with one value, and the term of each class on each side.
    cdef double left_weight
    cdef double[::1] left, left_terms, right_terms
    cdef int[::1] left_labels
    cdef int left_label_count
    # What `best_cut` found.
    cdef int candidates
    cdef double cut_gain

    cdef void begin(self, NodeRows node, Column column) noexcept nogil
    cdef int best_cut(self, Column column, double least, bint must_gain) noexcept nogil
    cdef int isolate(self, Column column, int start) noexcept nogil
    cdef double purity_of_value(self) noexcept nogil
    cdef double purity_of_rest(self) noexcept nogil
    cdef double gain(self, double purity) noexcept nogil
    cdef double size_term(self, double weight) noexcept nogil
    cdef double score(self, double gain, double size_terms) noexcept nogil
    cdef double score_two_way(self, double gain) noexcept nogil
    cdef int _best_cut_of_two(self, Column column, double least, double to_beat) noexcept nogil
    cdef inline double _purity_of_two(self, double first, double second, double weight) noexcept nogil
    cdef inline double _n_log_n(self, double n) noexcept nogil
    cdef inline double _term(self, double amount) noexcept nogil
    cdef inline double _purity(self, double terms, double weight) noexcept nogil
    cdef inline double _purity_of(self, double[::1] amounts, double weight) noexcept nogil
    cdef double _right_majority(self) noexcept nogil
