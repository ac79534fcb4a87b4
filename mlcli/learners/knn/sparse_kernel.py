"""The exact search among sparse rows, through an index of the rows that store each column."""

# mypy: disable-error-code="valid-type"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs

if cython.compiled:
    from cython.cimports.mlcli.learners.knn.distance_kernel import Distances
    from cython.cimports.mlcli.learners.knn.nearest_kernel import Nearest
else:
    from mlcli.learners.knn.distance_kernel import Distances
    from mlcli.learners.knn.nearest_kernel import Nearest

SLACK = cython.declare(cython.double, 1e-9)
"""More than the share of two rows' sizes that rounding can add to a bound."""


@cython.final
@cython.cclass
class Cells:
    """A `Sparse`, as typed arrays."""

    starts: cython.const[cython.longlong][::1]
    indices: cython.const[cython.int][::1]
    values: cython.const[cython.double][::1]

    def __init__(self, matrix: Any) -> None:
        self.starts, self.indices, self.values = matrix.starts, matrix.indices, matrix.values


@cython.final
@cython.cclass
class SparseSearcher:
    """One thread's search of a `SparseIndex` for some queries.

    Two rows' sizes, less what they save in the columns that both store, are a lower bound on their
    distance. Only a point whose bound is within the k-th nearest so far gets its true distance.
    """

    nearest: Nearest
    distances: Distances
    zeros: cython.const[cython.double][::1]
    queries: Cells
    points: Cells
    rough_queries: Cells
    postings: Cells
    query_sizes: cython.const[cython.double][::1]
    point_sizes: cython.const[cython.double][::1]
    savings: cython.double[::1]

    def __init__(self, index: Any, queries: Any, k: int) -> None:
        self.nearest = Nearest(np.ones(len(index.points.exact), np.int32), k, len(queries.exact))
        self.distances, self.zeros = Distances(index.space, None, None), index.zeros
        self.queries, self.points = Cells(queries.exact), Cells(index.points.exact)
        self.rough_queries, self.postings = Cells(queries.rough), Cells(index.postings)
        self.query_sizes, self.point_sizes = queries.sizes, index.points.sizes
        self.savings = np.zeros(len(index.points.exact))

    def search(self, own_points: cython.const[cython.int][::1]) -> tuple[Any, Any, Any]:
        """Return `Nearest.found`."""
        query: cython.Py_ssize_t
        point: cython.int
        bound: cython.double
        distance: cython.double
        with cython.nogil:
            for query in range(own_points.shape[0]):
                self.nearest.begin(own_points[query])
                self._add_savings(query)
                for point in range(self.savings.shape[0]):
                    bound = (self.query_sizes[query] + self.point_sizes[point]) * (1 - SLACK)
                    bound -= self.savings[point]
                    self.savings[point] = 0
                    # A bound that has overflowed rules nothing out.
                    if bound > self.nearest.radius and bound - bound == 0:
                        continue
                    distance = self._between(query, point)
                    if distance <= self.nearest.radius:
                        self.nearest.offer(point, distance)
                self.nearest.finish(query)
        return self.nearest.found()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_savings(self, query: cython.Py_ssize_t) -> cython.void:
        """A shared column saves a² + b² - (a - b)², or |a| + |b| - |a - b| if not Euclidean."""
        at: cython.longlong
        posting: cython.longlong
        first: cython.longlong
        end: cython.longlong
        own: cython.double
        other: cython.double
        for at in range(self.rough_queries.starts[query], self.rough_queries.starts[query + 1]):
            own = self.rough_queries.values[at]
            first = self.postings.starts[self.rough_queries.indices[at]]
            end = self.postings.starts[self.rough_queries.indices[at] + 1]
            if self.distances.euclidean:
                for posting in range(first, end):
                    other = self.postings.values[posting]
                    self.savings[self.postings.indices[posting]] += 2 * own * other
            else:
                for posting in range(first, end):
                    other = self.postings.values[posting]
                    other = fabs(own) + fabs(other) - fabs(own - other)
                    self.savings[self.postings.indices[posting]] += other

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _between(self, query: cython.Py_ssize_t, point: cython.int) -> cython.double:
        """The true distance, over the columns that either row stores, in their order.

        It stops as soon as it is beyond the radius.
        """
        a: cython.longlong = self.queries.starts[query]
        b: cython.longlong = self.points.starts[point]
        a_end: cython.longlong = self.queries.starts[query + 1]
        b_end: cython.longlong = self.points.starts[point + 1]
        past: cython.Py_ssize_t = self.zeros.shape[0]
        total: cython.double = 0
        column: cython.Py_ssize_t
        of_query: cython.Py_ssize_t
        of_point: cython.Py_ssize_t
        one: cython.double
        other: cython.double
        while (a < a_end or b < b_end) and total <= self.nearest.radius:
            of_query = self.queries.indices[a] if a < a_end else past
            of_point = self.points.indices[b] if b < b_end else past
            column = min(of_query, of_point)
            one = self.queries.values[a] if of_query == column else self.zeros[column]
            other = self.points.values[b] if of_point == column else self.zeros[column]
            a, b = a + (of_query == column), b + (of_point == column)
            total = self.distances.with_column(total, column, one, other)
        return total
