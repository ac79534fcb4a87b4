"""Growing and pruning one rule for one class, as in RIPPER (Cohen, 1995).

A premise is a list of `(attribute, sign, cut)`. The class's own rows are the positive ones.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log

from mlcli.learners.rules import premises

if cython.compiled:
    from cython.cimports.mlcli.core.random_kernel import Random
    from cython.cimports.mlcli.learners.rules.match_kernel import holds
    from cython.cimports.mlcli.learners.tree.column_kernel import Column
    from cython.cimports.mlcli.learners.tree.rows_kernel import NodeRows
else:
    from mlcli.core.random_kernel import Random
    from mlcli.learners.rules.match_kernel import holds
    from mlcli.learners.tree.column_kernel import Column
    from mlcli.learners.tree.rows_kernel import NodeRows

EPSILON = cython.declare(cython.double, 1e-6)
AT_MOST = cython.declare(cython.int, premises.AT_MOST)
AT_LEAST = cython.declare(cython.int, premises.AT_LEAST)
EQUAL = cython.declare(cython.int, premises.EQUAL)


@cython.final
@cython.cclass
class RuleMaker:
    """`problem.target` is 1 for positive rows, else 0. `weights` are by row of `problem.cells`."""

    cells: cython.const[cython.double][:, ::1]
    positive: cython.const[cython.double][::1]
    weights: cython.const[cython.double][::1]
    nominal: cython.const[cython.uchar][::1]
    node: NodeRows
    column: Column
    node_weights: cython.double[::1]
    taken: cython.uchar[::1]
    # The rows that the growing rule covers: their accuracy, and its logarithm.
    accuracy: cython.double
    log_accuracy: cython.double
    # The best test so far, with its gain and the positive weight that passes it.
    gain: cython.double
    passing: cython.double
    attribute: cython.int
    sign: cython.int
    cut: cython.double

    def __init__(self, problem: Any, growth: Any, weights: Any, capacity: int) -> None:
        self.cells, self.positive, self.weights = problem.cells, problem.target, weights
        self.nominal = problem.nominal.view(np.uint8)
        self.node, self.column = NodeRows(problem, capacity), Column(problem, growth, capacity)
        self.node_weights, self.taken = np.empty(capacity), np.zeros(len(weights), np.uint8)

    def covered(self, premise: Any, rows: Any, negated: cython.bint = False) -> Any:
        """The rows that pass every test or, if `negated`, the others, in the same order."""
        source: cython.const[cython.int][::1] = rows
        out = np.empty(source.shape[0], np.int32)
        kept: cython.int[::1] = out
        size: cython.Py_ssize_t = source.shape[0]
        count: cython.Py_ssize_t
        i: cython.Py_ssize_t
        attribute: cython.int
        sign: cython.int
        cut: cython.double
        kept[:] = source
        for attribute, sign, cut in premise:
            count = 0
            for i in range(size):
                kept[count] = kept[i]
                count += holds(sign, self.cells[attribute, kept[i]], cut)
            size = count
        if negated:
            for i in range(size):
                self.taken[kept[i]] = 1
            size = 0
            for i in range(source.shape[0]):
                kept[size] = source[i]
                size += 1 - self.taken[source[i]]
                self.taken[source[i]] = 0
        return out[:size].copy()

    def tallies(self, covers: Any) -> list[tuple[float, float]]:
        """The weight, and the positive weight, of each list of rows less those in earlier lists."""
        found = []
        rows: cython.const[cython.int][::1]
        i: cython.Py_ssize_t
        weight: cython.double
        total: cython.double
        positive: cython.double
        for rows in covers:
            total = positive = 0
            for i in range(rows.shape[0]):
                weight = self.weights[rows[i]] * (1 - self.taken[rows[i]])
                total += weight
                positive += weight * self.positive[rows[i]]
                self.taken[rows[i]] = 1
            found.append((total, positive))
        self.taken[:] = 0
        return found

    def prefixes(self, tests: Any, rows: Any) -> list[tuple[float, float, float]]:
        """After each test: the weight that passes, its positive part, and the negatives out."""
        kept: cython.int[::1] = rows.copy()
        size: cython.Py_ssize_t = kept.shape[0]
        rejected: cython.double = 0
        count: cython.Py_ssize_t
        i: cython.Py_ssize_t
        attribute: cython.int
        sign: cython.int
        cut: cython.double
        total: cython.double
        positive: cython.double
        found = []
        for attribute, sign, cut in tests:
            count, total, positive = 0, 0, 0
            for i in range(size):
                if holds(sign, self.cells[attribute, kept[i]], cut):
                    total += self.weights[kept[i]]
                    positive += self.weights[kept[i]] * self.positive[kept[i]]
                    kept[count], count = kept[i], count + 1
                else:
                    rejected += self.weights[kept[i]] * (1 - self.positive[kept[i]])
            size = count
            found.append((total, positive, rejected))
        return found

    def grown(self, tests: Any, rows: Any, least: float) -> Any:
        """These tests and then the best next one, for as long as one raises the accuracy."""
        rows = self.covered(tests, rows)
        while test := self._best_test(rows, least):
            tests, rows = (*tests, test), self.covered([test], rows)
        return tests

    def _best_test(self, rows: cython.const[cython.int][::1], least: cython.double) -> Any:
        """The test with the highest gain, or None if under `least` positive weight would pass."""
        i: cython.Py_ssize_t
        positive: cython.double = 0
        attribute: cython.int
        self.gain = 0
        with cython.nogil:
            for i in range(rows.shape[0]):
                self.node_weights[i] = self.weights[rows[i]]
                positive += self.node_weights[i] * self.positive[rows[i]]
            self.node.load(rows, self.node_weights[: rows.shape[0]])
            self.accuracy = (positive + 1) / (self.node.total_weight + 1)
            self.log_accuracy = log(self.accuracy) / log(2)
            if 1 - self.accuracy > EPSILON:
                for attribute in range(self.nominal.shape[0]):
                    if self.column.read(self.node, attribute):
                        self._try_tests(self.column, attribute)
        if self.gain <= 0 or least - self.passing >= EPSILON:
            return None
        return self.attribute, self.sign, self.cut

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _try_tests(self, column: Column, attribute: cython.int) -> cython.void:
        """Each `= value` of a nominal attribute, or each `>= value` and `<= value` of a number."""
        own: cython.int = 0 if self.node.class_of_label[0] == 1 else 1
        start: cython.int = 0
        i: cython.int
        while column.rank[start] == 0:
            start += 1
        known: cython.double = 0
        known_positive: cython.double = 0
        for i in range(start, column.size):
            known += column.weight[i]
            known_positive += column.weight[i] * (column.label[i] == own)
        below: cython.double = 0
        below_positive: cython.double = 0
        if column.joins_values and not self.nominal[attribute]:
            column.join_close_values(0)
        else:
            for i in range(start, column.size):
                column.run[i] = column.rank[i]
        while start < column.size:
            if self.nominal[attribute]:
                below = below_positive = 0
            elif self._is_best(known_positive - below_positive, known - below):
                self.attribute, self.sign, self.cut = attribute, AT_LEAST, column.value(start)
            i = start
            while i < column.size and column.run[i] == column.run[start]:
                below += column.weight[i]
                below_positive += column.weight[i] * (column.label[i] == own)
                i += 1
            if self._is_best(below_positive, below):
                self.attribute = attribute
                if self.nominal[attribute]:
                    self.sign, self.cut = EQUAL, column.rank[start] - 1
                else:
                    self.sign, self.cut = AT_MOST, column.value(i - 1)
            start = i

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_best(self, positive: cython.double, total: cython.double) -> cython.bint:
        """By FOIL's gain, p (log2 a' - log2 a), where a is the accuracy (p + 1) / (n + 1)."""
        # As log2 x < 1.45 (x - 1), most tests are ruled out without a logarithm.
        before: cython.double = self.accuracy * (total + 1)
        if 1.45 * positive * (positive + 1 - before) <= (self.gain + 1e-9 * positive) * before:
            return False
        gain: cython.double = positive * (
            log((positive + 1) / (total + 1)) / log(2) - self.log_accuracy
        )
        if gain <= self.gain:
            return False
        self.gain, self.passing = gain, positive
        return True


def deal(
    rows: cython.const[cython.int][::1],
    places: cython.const[cython.int][::1],
    classes: cython.int,
    folds: cython.Py_ssize_t,
    random: Random,
) -> Any:
    """The rows in stratified folds, end to end. `places` numbers each row's class."""
    size: cython.Py_ssize_t = rows.shape[0]
    ends: cython.int[::1] = np.zeros(classes + 1, np.int32)
    grouped: cython.int[::1] = np.empty(size, np.int32)
    out = np.empty(size, np.int32)
    dealt: cython.int[::1] = out
    start: cython.int = 0
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    other: cython.int
    for i in range(size):
        ends[places[rows[i]] + 1] += 1
    for i in range(classes):
        ends[i + 1] += ends[i]
    for i in range(size):
        grouped[ends[places[rows[i]]]] = rows[i]
        ends[places[rows[i]]] += 1
    for i in range(classes):
        for j in range(ends[i] - 1, start, -1):
            other = start + random.below(cython.cast(cython.int, j - start + 1))
            grouped[j], grouped[other] = grouped[other], grouped[j]
        start = ends[i]
    start = 0
    for i in range(min(folds, size)):
        j = i
        while j < size:
            dealt[start] = grouped[j]
            start, j = start + 1, j + folds
    return out
