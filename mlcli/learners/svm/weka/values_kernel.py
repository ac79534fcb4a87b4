"""What WEKA's solvers work with: kernel values one at a time, and lists of rows."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, isnan, pow, sqrt

WAYS = cython.declare(cython.int, 4)
_MOST_TABLED_ROWS = 1500


class Values:
    """The kernel between some `rows` of the points, which are given both dense and sparse.

    WEKA prints how many values it computed and how many its cache held, so both are counted. The
    cache has `buckets` of four keys and their values. The linear kernel also keeps `weights`.
    On few rows, what counts as computed is looked up in a `table` after the first time.
    """

    def __init__(self, kernel: Any, points: Any, sparse: Any, rows: Any, buckets: int) -> None:
        self.points, self.rows = points, rows
        self.starts, self.columns, self.cells = sparse.starts, sparse.indices, sparse.values
        self.is_rbf, self.normalised = kernel.name == "rbf", kernel.normalised
        self.gamma, self.degree, self.offset = kernel.gamma, kernel.degree, kernel.offset
        self.buckets = min(buckets, len(rows) ** 2)
        self.cache = np.zeros((self.buckets, 2 * WAYS))
        self.table = np.full((len(rows) * (len(rows) <= _MOST_TABLED_ROWS),) * 2, np.nan)
        self.squared_norms, self.weights = sparse.squared_norms(rows), np.zeros(sparse.width)
        self.evaluations = self.hits = 0

    def times_weights(self, row: cython.int) -> cython.double:
        cell: cython.longlong
        total: cython.double = 0
        for cell in range(self.starts[self.rows[row]], self.starts[self.rows[row] + 1]):
            total += self.cells[cell] * self.weights[self.columns[cell]]
        return total

    def add_to_weights(self, row: cython.int, factor: cython.double) -> cython.void:
        cell: cython.longlong
        for cell in range(self.starts[self.rows[row]], self.starts[self.rows[row] + 1]):
            self.weights[self.columns[cell]] += factor * self.cells[cell]

    def between(self, first: cython.int, second: cython.int) -> cython.double:
        if not self.buckets:
            return self._computed(first, second)
        key: cython.longlong = min(first, second)
        key = key * self.rows.shape[0] + max(first, second)
        bucket: cython.longlong = key % self.buckets
        mark: cython.double = key + 1
        value: cython.double
        way: cython.int
        for way in range(WAYS):
            if self.cache[bucket, way] == mark:
                # A value that is found changes places with the first.
                value = self.cache[bucket, WAYS + way]
                self.cache[bucket, way] = self.cache[bucket, 0]
                self.cache[bucket, WAYS + way] = self.cache[bucket, WAYS]
                self.cache[bucket, 0], self.cache[bucket, WAYS] = mark, value
                self.hits += 1
                return value
        value = self._computed(first, second)
        for way in range(2 * WAYS - 1, 0, -1):
            self.cache[bucket, way] = self.cache[bucket, way - 1]
        self.cache[bucket, 0], self.cache[bucket, WAYS] = mark, value
        return value

    def _computed(self, first: cython.int, second: cython.int) -> cython.double:
        self.evaluations += 1
        if not self.table.shape[0]:
            return self._kernel(first, second)
        if isnan(self.table[first, second]):
            self.table[first, second] = self._kernel(first, second)
        return self.table[first, second]

    def _kernel(self, first: cython.int, second: cython.int) -> cython.double:
        cell: cython.longlong
        other: cython.int = self.rows[second]
        product: cython.double = 0
        lengths: cython.double
        for cell in range(self.starts[self.rows[first]], self.starts[self.rows[first] + 1]):
            product += self.cells[cell] * self.points[other, self.columns[cell]]
        if self.is_rbf:
            return exp(
                -self.gamma * (self.squared_norms[first] - 2 * product + self.squared_norms[second])
            )
        product = self.gamma * product + self.offset
        if self.normalised:
            lengths = sqrt(self._lifted(first) * self._lifted(second))
            product = product / lengths if lengths else 0
        if self.degree == 1:
            return product
        return product * product if self.degree == 2 else pow(product, self.degree)

    def _lifted(self, row: cython.int) -> cython.double:
        return self.gamma * self.squared_norms[row] + self.offset


class Recent:
    """A set of rows, listed from the one that joined last. The list ends with -1."""

    def __init__(self, rows: int) -> None:
        self.after, self.before = np.empty(rows, np.int32), np.empty(rows, np.int32)
        self.has, self.first = np.zeros(rows, np.uint8), -1

    def keep(self, row: cython.int, wanted: cython.bint) -> cython.void:
        if wanted and not self.has[row]:
            self.after[row], self.before[row] = self.first, -1
            if self.first >= 0:
                self.before[self.first] = row
            self.first = row
        elif self.has[row] and not wanted:
            if self.after[row] >= 0:
                self.before[self.after[row]] = self.before[row]
            if self.before[row] >= 0:
                self.after[self.before[row]] = self.after[row]
            else:
                self.first = self.after[row]
        self.has[row] = wanted


def running_squares(
    column: cython.const[cython.double][::1], weights: cython.const[cython.double][::1]
) -> float:
    """The weighted sum of squared deviations, by West's update of 1979."""
    row: cython.Py_ssize_t
    total: cython.double = 0
    mean: cython.double = 0
    squares: cython.double = 0
    gap: cython.double
    for row in range(column.shape[0]):
        total += weights[row]
        gap = weights[row] * (column[row] - mean)
        mean += gap / total
        squares += gap * (column[row] - mean)
    return squares
