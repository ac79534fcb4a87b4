"""The rows of the node whose test is being chosen."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import sqrt


class NodeRows:
    """The `size` rows at one node. Each adds its `amount` to the `totals` of its `label`.

    With classes, the amount is the row's weight, and the labels number the `present` classes, so
    that a small node pays for no others. With a numeric target there is one label, and the amount
    is the weight times the standardised target, so that no test depends on the target's unit.
    `is_whole` says that every weight is a whole number.
    """

    def __init__(self, problem: Any, capacity: int) -> None:
        self.target, self.classes = problem.target, problem.classes
        self.row, self.label = np.empty(capacity, np.int32), np.zeros(capacity, np.int32)
        self.weight = np.empty(capacity)
        self.amount = self.weight
        if not self.classes:
            self.amount = np.empty(capacity)
        self.totals = np.empty(self.classes + 1)
        self.label_of_class = np.full(self.classes + 1, -1, np.int32)
        self.class_of_label = np.empty(self.classes + 1, np.int32)

    def load(
        self, rows: cython.const[cython.int][::1], weights: cython.const[cython.double][::1]
    ) -> None:
        total: cython.double = 0
        fractions: cython.int = 0
        i: cython.Py_ssize_t
        for i in range(rows.shape[0]):
            self.row[i], self.weight[i] = rows[i], weights[i]
            total += weights[i]
            fractions += weights[i] != cython.cast(cython.int, min(weights[i], 1e9))
        self.size, self.total_weight = cython.cast(cython.int, rows.shape[0]), total
        self.is_whole = fractions == 0
        if self.classes:
            self._number_classes()
        else:
            self._standardise()

    def _number_classes(self) -> None:
        size: cython.int = self.size
        present: cython.int = 0
        i: cython.int
        actual: cython.int
        first: cython.double = 0
        second: cython.double = 0
        for i in range(size):
            self.label[i] = cython.cast(cython.int, self.target[self.row[i]])
        for i in range(size):
            actual = self.label[i]
            if self.label_of_class[actual] < 0:
                self.label_of_class[actual], self.class_of_label[present] = present, actual
                self.totals[present] = 0
                present += 1
            self.label[i] = self.label_of_class[actual]
        if present == 2:
            # Sums in memory would each wait for the one before.
            for i in range(size):
                first += self.weight[i] * (1 - self.label[i])
                second += self.weight[i] * self.label[i]
            self.totals[0], self.totals[1] = first, second
        else:
            for i in range(size):
                self.totals[self.label[i]] += self.weight[i]
        for i in range(present):
            self.label_of_class[self.class_of_label[i]] = -1
        self.present = present

    def _standardise(self) -> None:
        mean: cython.double = 0
        squares: cython.double = 0
        i: cython.int
        for i in range(self.size):
            self.amount[i] = self.target[self.row[i]]
            mean += self.amount[i] * (self.weight[i] / self.total_weight)
        for i in range(self.size):
            self.amount[i] -= mean
            squares += self.weight[i] * self.amount[i] * self.amount[i]
        scale: cython.double = 1 / sqrt(squares / self.total_weight) if squares > 0 else 0
        self.present, self.totals[0] = 1, 0
        for i in range(self.size):
            self.amount[i] *= self.weight[i] * scale
            self.totals[0] += self.amount[i]
