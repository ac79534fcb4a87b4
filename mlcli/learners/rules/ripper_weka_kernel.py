"""Growing a rule with JRip's order of arithmetic, which breaks ties when weights are fractions."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log

from mlcli.learners.rules import premises

if cython.compiled:
    from cython.cimports.mlcli.core.order_kernel import sort
else:
    from mlcli.core.order_kernel import sort

EPSILON = cython.declare(cython.double, 1e-6)
MISSING = cython.declare(cython.double, 1.7976931348623157e308)


@cython.final
@cython.cclass
class JripGrower:
    """Every numeric attribute sorts the covered rows in place, and sums run row by row."""

    maker: Any
    problem: Any
    cells: cython.const[cython.double][:, ::1]
    positive: cython.const[cython.double][::1]
    weights: cython.const[cython.double][::1]
    rows: cython.int[::1]
    log_accuracy: cython.double
    # The best test so far, with the weights that pass it and the order that it was scored in.
    test: Any
    gain: cython.double
    passing: cython.double
    passing_positive: cython.double
    order: Any

    def __init__(self, maker: Any, problem: Any, weights: Any) -> None:
        self.maker, self.problem = maker, problem
        self.cells, self.positive, self.weights = problem.cells, problem.target, weights

    def grown(self, tests: Any, rows: Any, least: float) -> Any:
        """As `RuleMaker.grown`."""
        rows = self.maker.covered(tests, rows)
        total, positive = self.maker.tallies([rows])[0]
        while 1 - (positive + 1) / (total + 1) > EPSILON:
            self.rows, self.gain = rows, 0
            self.log_accuracy = log((positive + 1) / (total + 1)) / log(2)
            for attribute, nominal in enumerate(self.problem.nominal.tolist()):
                before = self.gain
                if not nominal:
                    self._try_bounds(attribute)
                elif all(test[0] != attribute for test in tests):
                    self._try_values(attribute)
                if self.gain > before:
                    self.order = rows.copy()
            if self.gain <= 0 or least - self.passing_positive >= EPSILON:
                break
            tests, rows = (*tests, self.test), self.maker.covered([self.test], self.order)
            total, positive = self.passing, self.passing_positive
        return tests

    @cython.cfunc
    def _try_values(self, attribute: cython.int) -> None:
        sums: cython.double[:, ::1] = np.zeros((2, self.problem.ranks.levels[attribute]))
        i: cython.Py_ssize_t
        value: cython.double
        for i in range(self.rows.shape[0]):
            value = self.cells[attribute, self.rows[i]]
            if value == value:
                sums[0, cython.cast(cython.int, value)] += self.weights[self.rows[i]]
                sums[1, cython.cast(cython.int, value)] += self._positive_weight(i)
        for i in range(sums.shape[1]):
            if self._is_best(sums[0, i], sums[1, i]):
                self.test = attribute, premises.EQUAL, float(i)

    @cython.cfunc
    def _try_bounds(self, attribute: cython.int) -> None:
        keys: cython.double[::1] = np.empty(self.rows.shape[0])
        known: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        above: cython.double = 0
        above_positive: cython.double = 0
        below: cython.double = 0
        below_positive: cython.double = 0
        for i in range(self.rows.shape[0]):
            keys[i] = self.cells[attribute, self.rows[i]]
            known += keys[i] == keys[i]
            keys[i] = keys[i] if keys[i] == keys[i] else MISSING
        with cython.nogil:
            sort(keys, self.rows, 0, self.rows.shape[0] - 1)
        for i in range(known):
            above += self.weights[self.rows[i]]
            above_positive += self._positive_weight(i)
        while start < known:
            if self._is_best(above, above_positive):
                self.test = attribute, premises.AT_LEAST, keys[start]
            i = start
            while i < known and keys[i] == keys[start]:
                below += self.weights[self.rows[i]]
                below_positive += self._positive_weight(i)
                above -= self.weights[self.rows[i]]
                above_positive -= self._positive_weight(i)
                i += 1
            if self._is_best(below, below_positive):
                self.test = attribute, premises.AT_MOST, keys[start]
            start = i

    @cython.cfunc
    @cython.exceptval(check=False)
    def _positive_weight(self, place: cython.Py_ssize_t) -> cython.double:
        return self.weights[self.rows[place]] * self.positive[self.rows[place]]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_best(self, total: cython.double, positive: cython.double) -> cython.bint:
        gain: cython.double = log((positive + 1) / (total + 1)) / log(2) - self.log_accuracy
        if positive * gain <= self.gain:
            return False
        self.gain, self.passing, self.passing_positive = positive * gain, total, positive
        return True
