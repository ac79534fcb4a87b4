"""Finding the rules of a list that cover a row."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

SIGNS = ("<=", ">", ">=", "=", "!=")
EPSILON = cython.declare(cython.double, 1e-6)


def holds(sign: cython.int, value: cython.double, cut: cython.double) -> cython.bint:
    """The comparison `SIGNS[sign]`, which a missing value never passes."""
    if sign < 2:
        return value > cut if sign else value <= cut
    if sign < 4:
        return value >= cut if sign == 2 else value == cut
    return value < cut or value > cut


class Matcher:
    """`Premises`, made ready for the rows of `cells`.

    A failed test skips the next rules that begin alike, so a tree's rules cost what the tree would.
    """

    def __init__(self, premises: Any, cells: cython.const[cython.double][:, ::1]) -> None:
        self.cells, self.starts, self.rules = cells, premises.starts, len(premises)
        self.attribute, self.sign = premises.attribute, premises.sign
        self.cut, self.share = premises.cut, premises.share
        self.after_failing = np.empty(self.sign.shape[0], np.int64)
        rule: cython.Py_ssize_t
        test: cython.Py_ssize_t
        twin: cython.Py_ssize_t
        alike: cython.bint
        for rule in range(self.rules - 1, -1, -1):
            twin, alike = self.starts[rule + 1], rule + 1 < self.rules
            for test in range(self.starts[rule], self.starts[rule + 1]):
                alike = (
                    alike
                    and twin < self.starts[rule + 2]
                    and self.attribute[twin] == self.attribute[test]
                    and self.sign[twin] == self.sign[test]
                    and self.cut[twin] == self.cut[test]
                    and self.share[twin] == self.share[test] == 0
                )
                self.after_failing[test] = self.after_failing[twin] if alike else rule + 1
                twin += 1

    def first(self, rows: cython.const[cython.int][::1]) -> tuple[Any, Any]:
        """For each row, the first rule that covers any of it, and how much; or `rules` and 0."""
        found: cython.int[::1] = np.empty(rows.shape[0], np.int32)
        coverage: cython.double[::1] = np.empty(rows.shape[0])
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(rows.shape[0]):
                found[i] = cython.cast(cython.int, self._next_rule(0, rows[i]))
                coverage[i] = self.coverage
        return np.asarray(found), np.asarray(coverage)

    def blend(
        self, rows: cython.const[cython.int][::1], answers: cython.const[cython.double][:, ::1]
    ) -> Any:
        """The rules' `answers`, each weighted by its part of what earlier rules left of the row."""
        out: cython.double[:, ::1] = np.zeros((rows.shape[0], answers.shape[1]))
        i: cython.Py_ssize_t
        rule: cython.Py_ssize_t
        label: cython.Py_ssize_t
        left: cython.double
        with cython.nogil:
            for i in range(rows.shape[0]):
                rule, left = -1, 1
                while left > EPSILON:
                    rule = self._next_rule(rule + 1, rows[i])
                    if rule == self.rules:
                        break
                    for label in range(answers.shape[1]):
                        out[i, label] += left * (self.coverage * answers[rule, label])
                    left *= 1 - self.coverage
        return np.asarray(out)

    def _next_rule(self, rule: cython.Py_ssize_t, row: cython.int) -> cython.Py_ssize_t:
        """The first from `rule` on that covers the row. A missing value passes by its `share`."""
        test: cython.Py_ssize_t
        following: cython.Py_ssize_t
        value: cython.double
        while rule < self.rules:
            self.coverage, following = 1, rule + 1
            for test in range(self.starts[rule], self.starts[rule + 1]):
                value = self.cells[self.attribute[test], row]
                if value != value and self.share[test] > 0:
                    self.coverage *= self.share[test]
                elif not holds(self.sign[test], value, self.cut[test]):
                    self.coverage, following = 0, self.after_failing[test]
                    break
            if self.coverage > EPSILON:
                return rule
            rule = following
        self.coverage = 0
        return self.rules
