"""Loops over a matrix in compressed sparse rows. `sparse.py` says what each computes."""

# mypy: disable-error-code="valid-type, no-any-return, name-defined"
from typing import Any

import cython


@cython.final
@cython.cclass
class Rows:
    """The listed rows of a matrix. Every `out` comes filled with zeros."""

    starts: cython.const[cython.longlong][::1]
    indices: cython.const[cython.int][::1]
    values: cython.const[cython.double][::1]
    rows: cython.const[cython.int][::1]

    def __init__(self, matrix: Any, rows: Any) -> None:
        self.starts, self.indices, self.values = matrix.starts, matrix.indices, matrix.values
        self.rows = rows

    def copy(
        self,
        place_of: cython.const[cython.int][::1],
        starts: cython.longlong[::1],
        indices: cython.int[::1],
        values: cython.double[::1],
    ) -> None:
        """Write each cell as one of column `place_of[its own]`, unless that is negative."""
        i: cython.Py_ssize_t
        at: cython.longlong
        size: cython.longlong = 0
        with cython.nogil:
            for i in range(self.rows.shape[0]):
                for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                    if place_of[self.indices[at]] >= 0 and self.values[at] != 0:
                        indices[size], values[size] = place_of[self.indices[at]], self.values[at]
                        size += 1
                starts[i + 1] = size

    def count(self, out: cython.longlong[::1]) -> None:
        """How many cells each column stores."""
        i: cython.Py_ssize_t
        at: cython.longlong
        with cython.nogil:
            for i in range(self.rows.shape[0]):
                for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                    out[self.indices[at]] += 1

    def transpose(
        self, next_free: cython.longlong[::1], indices: cython.int[::1], values: cython.double[::1]
    ) -> None:
        """A counting sort by column; `next_free` starts as where each column begins."""
        i: cython.Py_ssize_t
        at: cython.longlong
        place: cython.longlong
        with cython.nogil:
            for i in range(self.rows.shape[0]):
                for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                    place = next_free[self.indices[at]]
                    next_free[self.indices[at]] = place + 1
                    indices[place], values[place] = cython.cast(cython.int, i), self.values[at]

    def scatter(self, out: cython.double[:, ::1]) -> None:
        i: cython.Py_ssize_t
        at: cython.longlong
        with cython.nogil:
            for i in range(self.rows.shape[0]):
                for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                    out[self.indices[at], i] = self.values[at]

    def squared_norms(self, out: cython.double[::1]) -> None:
        i: cython.Py_ssize_t
        at: cython.longlong
        total: cython.double
        with cython.nogil:
            for i in range(self.rows.shape[0]):
                total = 0
                for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                    total += self.values[at] * self.values[at]
                out[i] = total

    def times(self, dense: cython.const[cython.double][:, ::1], out: cython.double[:, ::1]) -> None:
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        at: cython.longlong
        column: cython.int
        value: cython.double
        with cython.nogil:
            for i in range(self.rows.shape[0]):
                if dense.shape[1] == 1:
                    # A single sum stays in a register.
                    value = 0
                    for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                        value += self.values[at] * dense[self.indices[at], 0]
                    out[i, 0] = value
                    continue
                for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                    column, value = self.indices[at], self.values[at]
                    for k in range(dense.shape[1]):
                        out[i, k] += value * dense[column, k]

    def transposed_times(
        self, dense: cython.const[cython.double][:, ::1], out: cython.double[:, ::1]
    ) -> None:
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        at: cython.longlong
        column: cython.int
        value: cython.double
        with cython.nogil:
            for i in range(self.rows.shape[0]):
                for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                    column, value = self.indices[at], self.values[at]
                    for k in range(dense.shape[1]):
                        out[column, k] += value * dense[i, k]

    def power_sums(
        self,
        weights: cython.const[cython.double][::1],
        groups: cython.const[cython.int][::1],
        origins: cython.const[cython.double][:, :],
        power: cython.int,
        out: cython.double[:, ::1],
    ) -> None:
        """By column and group, the sum of weight * (value - origin) ** power, for 0, 1 or 2."""
        i: cython.Py_ssize_t
        at: cython.longlong
        term: cython.double
        with cython.nogil:
            for i in range(self.rows.shape[0]):
                if weights[i] == 0:
                    continue
                for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                    term = self.values[at] - origins[self.indices[at], groups[i]]
                    if term == term:
                        term = 1 if power == 0 else term if power == 1 else term * term
                        out[self.indices[at], groups[i]] += weights[i] * term

    def extremes(self, low: cython.double[::1], high: cython.double[::1]) -> None:
        """Widen `low` and `high` to take in each column's stored values."""
        i: cython.Py_ssize_t
        at: cython.longlong
        with cython.nogil:
            for i in range(self.rows.shape[0]):
                for at in range(self.starts[self.rows[i]], self.starts[self.rows[i] + 1]):
                    if self.values[at] < low[self.indices[at]]:
                        low[self.indices[at]] = self.values[at]
                    if self.values[at] > high[self.indices[at]]:
                        high[self.indices[at]] = self.values[at]


def merge(
    first: Rows,
    second: Rows,
    indices: cython.int[::1],
    values: cython.double[::1],
) -> None:
    """Interleave, row by row, all the cells of two matrices that have no column in common."""
    row: cython.Py_ssize_t
    a: cython.longlong = 0
    b: cython.longlong = 0
    with cython.nogil:
        for row in range(1, first.starts.shape[0]):
            while a < first.starts[row] or b < second.starts[row]:
                if b == second.starts[row] or (
                    a < first.starts[row] and first.indices[a] < second.indices[b]
                ):
                    indices[a + b], values[a + b] = first.indices[a], first.values[a]
                    a += 1
                else:
                    indices[a + b], values[a + b] = second.indices[b], second.values[b]
                    b += 1


def multiply(left: Rows, right: Rows, out: cython.double[:, ::1]) -> None:
    """The listed rows of `left` times all of `right`."""
    i: cython.Py_ssize_t
    at: cython.longlong
    other: cython.longlong
    column: cython.int
    value: cython.double
    with cython.nogil:
        for i in range(left.rows.shape[0]):
            for at in range(left.starts[left.rows[i]], left.starts[left.rows[i] + 1]):
                column, value = left.indices[at], left.values[at]
                for other in range(right.starts[column], right.starts[column + 1]):
                    out[i, right.indices[other]] += value * right.values[other]
