cimport cython

from mlcli.learners.boost.loss_kernel cimport Loss


@cython.final
cdef class Splitter:
    cdef Loss loss
    cdef const long long[:, ::1] histograms
    cdef const long long[::1] first_slot
    cdef const unsigned char[::1] nominal, zero_bin
    cdef double ridge, min_leaf, rows_per_cut, smoothing, charge
    cdef Py_ssize_t wanted
    cdef int group
    cdef unsigned long long state
    cdef int[::1] drawn, ranked
    cdef double[::1] means
    cdef long long[:, ::1] ranked_sums
    # The leaf being searched, with hessians in whole units.
    cdef long long total, least
    cdef double penalty, tries
    # The best cut of the last scan.
    cdef double found_score
    cdef Py_ssize_t found_cut
    # The best split of each leaf.
    cdef double[::1] gain
    cdef int[::1] column, cut
    cdef unsigned char[::1] missing_right
    cdef int[:, ::1] subset
    cdef long long[::1] left

    cdef double uniform(self) noexcept nogil
    cdef void search(self, int leaf, Py_ssize_t rows) noexcept nogil
    cdef inline bint _can_split(self, int leaf, int column) noexcept nogil
    cdef inline double _score(self, long long left) noexcept nogil
    cdef void _scan(self, const long long[:, ::1] sums, int line, Py_ssize_t start, Py_ssize_t end, long long without) noexcept nogil
    cdef inline bint _keep(self, int leaf, int column, double score, long long left) noexcept nogil
    cdef void _try_numeric(self, int leaf, int column) noexcept nogil
    cdef void _try_nominal(self, int leaf, int column) noexcept nogil

cdef long long hessian_of(long long packed) noexcept nogil
