"""The best test of WEKA's DecisionStump. Boosting makes near ties, so the order of sums matters."""

# mypy: disable-error-code="valid-type, no-any-return"
import cython
import numpy as np
from cython.cimports.libc.math import log

if cython.compiled:
    from cython.cimports.mlcli.core.order_kernel import sort
else:
    from mlcli.core.order_kernel import sort

from mlcli.core.arrays import Floats

LN2 = cython.declare(cython.double, 0.6931471805599453)
LARGEST = cython.declare(cython.double, 1.7976931348623157e308)
# The rows of a table: the three branches, the rows with a known value, and all rows in turn.
LEFT = cython.declare(cython.int, 0)
RIGHT = cython.declare(cython.int, 1)
MISSING = cython.declare(cython.int, 2)
KNOWN = cython.declare(cython.int, 3)
EVERY = cython.declare(cython.int, 4)


class StumpSearch:
    """A branch counts the weight of each class or, for a number y, sums w, w y and w y y."""

    def __init__(self, target: Floats, weights: Floats, classes: cython.int) -> None:
        self.target, self.weights, self.classes = target, weights, classes
        self.rows, self.keys = np.arange(len(target), dtype=np.int32), np.empty(len(target))
        self.table, self.best = np.zeros((2, 5, classes or 3))
        self.least, self.cut = LARGEST, 0

    def winner(self) -> tuple[float, Floats]:
        """The best cut or value so far, and its table."""
        return self.cut, np.asarray(self.best)

    def improves(self, column: Floats, values: cython.int) -> bool:
        """Whether an attribute with so many nominal `values` has the best test so far."""
        before: cython.double = self.least
        self.column = column
        by_value: cython.double[:, ::1] = np.zeros((values, self.table.shape[1]))
        with cython.nogil:
            self.table[:, :] = 0
            if values:
                self._try_values(by_value)
            else:
                self._try_cuts()
        return self.least < before

    def _try_values(self, by_value: cython.double[:, ::1]) -> None:
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        row: cython.int
        for i in range(self.rows.shape[0]):
            row = self.rows[i]
            self._add(self.table, EVERY, row, 1)
            if self.column[row] == self.column[row]:
                self._add(by_value, cython.cast(cython.int, self.column[row]), row, 1)
            else:
                self._add(self.table, MISSING, row, 1)
        for i in range(by_value.shape[0]):
            for k in range(by_value.shape[1]):
                self.table[KNOWN, k] += by_value[i, k]
        for i in range(by_value.shape[0]):
            for k in range(by_value.shape[1]):
                self.table[LEFT, k] = by_value[i, k]
                self.table[RIGHT, k] = self.table[KNOWN, k] - by_value[i, k]
            self._consider(i)

    def _try_cuts(self) -> None:
        i: cython.Py_ssize_t
        known: cython.Py_ssize_t = 0
        row: cython.int
        for i in range(self.rows.shape[0]):
            row = self.rows[i]
            if self.column[row] == self.column[row]:
                self._add(self.table, RIGHT, row, 1)
                self.keys[i] = self.column[row]
                known += 1
            else:
                self._add(self.table, MISSING, row, 1)
                self.keys[i] = LARGEST
        for i in range(self.table.shape[1]):
            self.table[KNOWN, i] = self.table[RIGHT, i]
        sort(self.keys, self.rows, 0, self.rows.shape[0] - 1)
        for i in range(known - 1):
            self._add(self.table, LEFT, self.rows[i], 1)
            self._add(self.table, RIGHT, self.rows[i], -1)
            if self.keys[i] < self.keys[i + 1]:
                self._consider(self.keys[i] / 2 + self.keys[i + 1] / 2)

    def _add(
        self, table: cython.double[:, ::1], branch: cython.int, row: cython.int, sign: cython.double
    ) -> None:
        y: cython.double = self.target[row]
        weight: cython.double = sign * self.weights[row]
        if self.classes:
            table[branch, cython.cast(cython.int, y)] += weight
        else:
            table[branch, 0] += weight
            table[branch, 1] += y * weight
            table[branch, 2] += y * y * weight

    def _consider(self, cut: cython.double) -> None:
        """Keep the table if its class entropy, or its squared error, is the least so far."""
        impurity: cython.double = 0
        total: cython.double = 0
        weight: cython.double
        count: cython.double
        branch: cython.int
        k: cython.Py_ssize_t
        for branch in range(3):
            if self.classes:
                weight = 0
                for k in range(self.classes):
                    count = self.table[branch, k]
                    impurity += count * log(count) if count > 0 else 0
                    weight += count
                impurity -= weight * log(weight) if weight > 0 else 0
                total += weight
            elif self.table[branch, 0] > 0:
                count = self.table[branch, 1]
                impurity += self.table[branch, 2] - count * count / self.table[branch, 0]
        if self.classes:
            impurity = -impurity / (total * LN2) if total >= 1e-6 else 0
        if impurity < self.least:
            self.least, self.cut = impurity, cut
            for branch in range(5):
                for k in range(self.table.shape[1]):
                    self.best[branch, k] = self.table[branch, k]
