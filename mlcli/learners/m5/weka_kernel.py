"""How WEKA's M5P grows its tree. Fifth roots magnify rounding, so the order of the sums shows."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs, pow, sqrt

if cython.compiled:
    from cython.cimports.mlcli.core.order_kernel import sort
else:
    from mlcli.core.order_kernel import sort

EPSILON = cython.declare(cython.double, 1e-6)
NO_CUT = cython.declare(cython.double, -1e300)


@cython.final
@cython.cclass
class Grower:
    """Splits nodes in the order that they were made. Node i has `rows[start[i] : end[i]]`."""

    cells: cython.const[cython.double][:, ::1]
    target: cython.const[cython.double][::1]
    rows: cython.int[::1]
    spare: cython.int[::1]
    keys: cython.double[::1]
    start: cython.int[::1]
    end: cython.int[::1]
    column: cython.int[::1]
    cut: cython.double[::1]
    size: cython.int
    done: cython.int
    least_rows: cython.double
    least_deviation: cython.double
    root_order: cython.int[::1]
    # The best cut in the column just tried.
    best_cut: cython.double

    def __init__(self, cells: Any, target: Any, rows: Any, least_rows: float) -> None:
        self.cells, self.target, self.least_rows = cells, target, least_rows
        self.rows, self.spare, self.keys = rows.copy(), rows.copy(), np.empty(len(rows))
        self.root_order = rows.copy()
        self.start, self.end, self.column = np.full((3, 2 * len(rows)), -1, np.int32)
        self.cut = np.zeros(2 * len(rows))
        self.start[0], self.end[0], self.size, self.done = 0, len(rows), 1, 0
        self.least_deviation = 0.05 * sqrt(self._variance(0, len(rows)))

    def grow(self, work: cython.longlong) -> bool:
        """Read about so many cells, and return whether any node is still open."""
        with cython.nogil:
            while self.done < self.size and work > 0:
                work -= (self.end[self.done] - self.start[self.done]) * self.cells.shape[0]
                self._split(self.done)
                self.done += 1
        return self.done < self.size

    def finished(self) -> tuple[Any, Any, Any]:
        """Each node's column and cut, and the rows in the order that the root left them in."""
        tests = np.asarray(self.column)[: self.size], np.asarray(self.cut)[: self.size]
        return *tests, np.asarray(self.root_order)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _variance(self, start: cython.int, end: cython.int) -> cython.double:
        total: cython.double = 0
        squares: cython.double = 0
        i: cython.int
        for i in range(start, end):
            total += self.target[self.rows[i]]
            squares += self.target[self.rows[i]] * self.target[self.rows[i]]
        return fabs((squares - total * total / (end - start)) / (end - start))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _split(self, node: cython.int) -> cython.void:
        start: cython.int = self.start[node]
        end: cython.int = self.end[node]
        best: cython.double = NO_CUT
        score: cython.double
        column: cython.int
        i: cython.int
        if end - start < self.least_rows or sqrt(self._variance(start, end)) < self.least_deviation:
            return
        for column in range(self.cells.shape[0]):
            for i in range(start, end):
                self.keys[i] = self.cells[column, self.rows[i]]
            sort(self.keys, self.rows, start, end - 1)
            score = self._best_score(start, end)
            if score - best > EPSILON:
                best, self.column[node], self.cut[node] = score, column, self.best_cut
        if self.column[node] < 0:
            return
        middle: cython.int = start
        highs: cython.int = 0
        for i in range(start, end):
            if node == 0:
                self.root_order[i] = self.rows[i]
            if self.cells[self.column[node], self.rows[i]] <= self.cut[node]:
                self.rows[middle], middle = self.rows[i], middle + 1
            else:
                self.spare[highs], highs = self.rows[i], highs + 1
        for i in range(highs):
            self.rows[middle + i] = self.spare[i]
        self.start[self.size], self.end[self.size] = start, middle
        self.start[self.size + 1], self.end[self.size + 1] = middle, end
        self.size += 2

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _best_score(self, start: cython.int, end: cython.int) -> cython.double:
        """The most that a cut lowers the variance's fifth root. Each side has over a fifth."""
        margin: cython.int = max(1, (end - start) // 5)
        n: cython.double = end - start
        left: cython.double = 0
        left_squares: cython.double = 0
        right: cython.double = 0
        right_squares: cython.double = 0
        best: cython.double = NO_CUT
        i: cython.int
        y: cython.double
        lows: cython.double
        score: cython.double
        if self.keys[start] == self.keys[end - 1]:
            return best
        for i in range(start, start + margin):
            y = self.target[self.rows[i]]
            left, left_squares = left + y, left_squares + y * y
        for i in range(start + margin, end):
            y = self.target[self.rows[i]]
            right, right_squares = right + y, right_squares + y * y
        whole: cython.double = pow(self._variance(start, end), 0.2)
        for i in range(start + margin, end - margin - 1):
            y = self.target[self.rows[i]]
            left, left_squares = left + y, left_squares + y * y
            right, right_squares = right - y, right_squares - y * y
            if self.keys[i + 1] - self.keys[i] < EPSILON:
                continue
            lows = i + 1 - start
            score = whole - lows / n * _impurity(lows, left, left_squares)
            score -= (n - lows) / n * _impurity(n - lows, right, right_squares)
            if score > best:
                best, self.best_cut = score, (self.keys[i] + self.keys[i + 1]) * 0.5
                if self.best_cut >= self.keys[i + 1]:
                    self.best_cut = self.keys[i]
        return best


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _impurity(n: cython.double, total: cython.double, squares: cython.double) -> cython.double:
    return pow(fabs((n * squares - total * total) / (n * n)), 0.2)
