"""The gain of a test, as WEKA's RandomTree and REPTree compute it.

It is the information gain, or the fall in squared error. WEKA compares gains exactly, so the order
of every sum here decides ties, and must stay as it is.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log

if cython.compiled:
    from cython.cimports.mlcli.core.order_kernel import sort
else:
    from mlcli.core.order_kernel import sort

LN2 = cython.declare(cython.double, 0.6931471805599453)
EPSILON = cython.declare(cython.double, 1e-6)
LARGEST = cython.declare(cython.double, 1.7976931348623157e308)
# With a numeric target y, the counts are the sums of w, of w y and of w y y.
WEIGHT = cython.declare(cython.int, 0)
SUM = cython.declare(cython.int, 1)
SQUARES = cython.declare(cython.int, 2)


class Scorer:
    """Fills a `table` of `width` counts for each branch of a test, from the rows' `weight_of`."""

    def __init__(self, problem: Any) -> None:
        self.cells, self.target = problem.cells, problem.cells[len(problem.values)]
        self.values, self.n_log_n_table = problem.values, problem.n_log_n
        self.classes, self.width = problem.classes, problem.classes or 3
        self.weight_of, self.keys = np.empty((2, self.target.shape[0]))
        most_branches = problem.values.max(initial=2)
        self.table, self.moving = np.empty((most_branches, self.width)), np.empty((2, self.width))
        self.share, self.whole = np.empty(most_branches), np.empty(self.width)

    def score(
        self,
        attribute: cython.int,
        rows: cython.int[::1],
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        sorts: cython.bint,
    ) -> cython.double:
        """The gain of the attribute's best test. Rows that are not in order are sorted in place."""
        i: cython.Py_ssize_t
        missing: cython.Py_ssize_t
        branch: cython.int
        value: cython.double
        known: cython.double = 0
        if self.values[attribute]:
            missing = self._count_values(attribute, rows, start, end)
        else:
            for i in range(end - start):
                value = self.cells[attribute, rows[start + i]]
                self.keys[i] = value if value == value else LARGEST
            if sorts:
                sort(self.keys, rows[start:end], 0, end - start - 1)
            missing = self._find_threshold(attribute, rows, start, end)
        for branch in range(self.branches):
            self.share[branch] = self.weight(self.table, branch)
            known += self.share[branch]
        for branch in range(self.branches):
            self.share[branch] = (
                self.share[branch] / known if known >= EPSILON else 1.0 / self.branches
            )
        for i in range(missing, end):
            value = self.cells[attribute, rows[i]]
            # With a numeric target, WEKA counts the known rows after a missing one again.
            if value != value or not self.classes:
                for branch in range(self.branches):
                    self.add(self.table, branch, rows[i], self.share[branch])
                if not self.classes:
                    value = self.target[rows[i]]
                    self.whole[WEIGHT] += self.weight_of[rows[i]]
                    self.whole[SUM] += value * self.weight_of[rows[i]]
                    self.whole[SQUARES] += value * value * self.weight_of[rows[i]]
        if self.classes:
            self._add_up(self.table)
            return self._entropy_before() - self._impurity_after(self.table)
        if self.whole[WEIGHT] == 0:
            return 0
        value = self.whole[SQUARES] - self.whole[SUM] * self.whole[SUM] / self.whole[WEIGHT]
        return value - self._impurity_after(self.table)

    def add(
        self,
        table: cython.double[:, ::1],
        branch: cython.int,
        row: cython.int,
        share: cython.double,
    ) -> None:
        y: cython.double = self.target[row]
        weight: cython.double = self.weight_of[row]
        if self.classes:
            table[branch, cython.cast(cython.int, y)] += share * weight
        else:
            table[branch, WEIGHT] += share * weight
            table[branch, SUM] += share * y * weight
            table[branch, SQUARES] += share * y * y * weight

    def weight(self, table: cython.double[:, ::1], branch: cython.int) -> cython.double:
        total: cython.double = 0
        label: cython.int
        for label in range(self.classes):
            total += table[branch, label]
        return total if self.classes else table[branch, WEIGHT]

    def clear(self, table: cython.double[:, ::1], branches: cython.int) -> None:
        branch: cython.int
        count: cython.int
        self.branches = branches
        for branch in range(branches):
            for count in range(self.width):
                table[branch, count] = 0

    def _count_values(
        self,
        attribute: cython.int,
        rows: cython.int[::1],
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.Py_ssize_t:
        """A branch per nominal value. Returns the position of the first missing one."""
        missing: cython.Py_ssize_t = end
        i: cython.Py_ssize_t
        value: cython.double
        self.clear(self.table, self.values[attribute])
        for i in range(start, end):
            value = self.cells[attribute, rows[i]]
            if value == value:
                self.add(self.table, cython.cast(cython.int, value), rows[i], 1)
            else:
                missing = min(missing, i)
        self._add_up(self.table)
        self.threshold = 0
        return missing

    def _find_threshold(
        self,
        attribute: cython.int,
        rows: cython.int[::1],
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.Py_ssize_t:
        """Move the sorted rows left one by one. Returns the position of the first missing value."""
        best: cython.double = -LARGEST
        before: cython.double = 0
        gain: cython.double
        i: cython.Py_ssize_t
        while end > start and (
            self.cells[attribute, rows[end - 1]] != self.cells[attribute, rows[end - 1]]
        ):
            end -= 1
        self.clear(self.moving, 2)
        for i in range(start, end):
            self.add(self.moving, 1, rows[i], 1)
        self._add_up(self.moving)
        self._keep_moving()
        if self.classes:
            before = self._entropy_before()
        self.threshold = 0
        for i in range(1, end - start):
            self._move_left(rows[start + i - 1])
            if self.keys[i] > self.keys[i - 1]:
                gain = before - self._impurity_after(self.moving)
                if gain > best:
                    best, self.threshold = gain, self.keys[i - 1] / 2 + self.keys[i] / 2
                    if self.threshold <= self.keys[i - 1]:
                        self.threshold = self.keys[i]
                    self._keep_moving()
        return end

    def _move_left(self, row: cython.int) -> None:
        y: cython.double = self.target[row]
        amount: cython.double = self.weight_of[row]
        count: cython.int
        if self.classes:
            self.moving[0, cython.cast(cython.int, y)] += amount
            self.moving[1, cython.cast(cython.int, y)] -= amount
            return
        for count in range(3):
            self.moving[0, count] += amount
            self.moving[1, count] -= amount
            amount *= y

    def _keep_moving(self) -> None:
        count: cython.int
        for count in range(self.width):
            self.table[0, count] = self.moving[0, count]
            self.table[1, count] = self.moving[1, count]

    def _add_up(self, table: cython.double[:, ::1]) -> None:
        """Set `whole` to the counts of all branches together."""
        branch: cython.int
        count: cython.int
        for count in range(self.width):
            self.whole[count] = 0
            for branch in range(self.branches):
                self.whole[count] += table[branch, count]

    def _entropy_before(self) -> cython.double:
        terms: cython.double = 0
        total: cython.double = 0
        label: cython.int
        for label in range(self.classes):
            terms -= self._n_log_n(self.whole[label])
            total += self.whole[label]
        return (terms + self._n_log_n(total)) / (total * LN2) if total >= EPSILON else 0

    def _impurity_after(self, table: cython.double[:, ::1]) -> cython.double:
        """The class's entropy given the branch, or the branches' summed squared error."""
        terms: cython.double = 0
        total: cython.double = 0
        weight: cython.double
        branch: cython.int
        label: cython.int
        if not self.classes:
            for branch in range(self.branches):
                weight, total = table[branch, WEIGHT], table[branch, SUM]
                if weight > 0:
                    terms += table[branch, SQUARES] - total * total / weight
            return terms
        for branch in range(self.branches):
            weight = 0
            for label in range(self.classes):
                terms += self._n_log_n(table[branch, label])
                weight += table[branch, label]
            terms -= self._n_log_n(weight)
            total += weight
        return -terms / (total * LN2) if total >= EPSILON else 0

    def _n_log_n(self, n: cython.double) -> cython.double:
        whole: cython.Py_ssize_t
        if 0 <= n < self.n_log_n_table.shape[0]:
            whole = cython.cast(cython.Py_ssize_t, n)
            if whole == n:
                return self.n_log_n_table[whole]
        return n * log(n) if n > 0 else 0
