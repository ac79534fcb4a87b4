"""The perceptron rule: after each mistake, move the weights towards the row."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

LEAST_MARGIN = cython.declare(cython.double, 1e-5)
"""A row on the boundary, give or take rounding, is a mistake."""


@cython.final
@cython.cclass
class Epoch:
    """One pass over the rows, which changes `weights` and `lags` in place.

    A row is its numeric `terms`, then any sparse cells that are `stored`, and a 1 in each of its
    `active` columns (-1 is none). An update adds its `moves`, which for dense rows are its terms.
    `weights` is `columns x classes`; two classes share one column, which scores the first.

    `lags` sums each update times the number of visits before it. The average of the weights over
    all visits is then `weights - lags / visits`, and costs nothing at a row that is right.
    """

    terms: cython.const[cython.float][:, ::1]
    moves: cython.const[cython.float][:, ::1]
    is_sparse: cython.bint
    starts: cython.const[cython.longlong][::1]
    indices: cython.const[cython.int][::1]
    values: cython.const[cython.double][::1]
    active: cython.const[cython.int][:, ::1]
    classes: cython.const[cython.int][::1]
    steps: cython.const[cython.double][::1]
    weights: cython.double[:, ::1]
    lags: cython.double[:, ::1]
    scores: cython.double[::1]
    visits: cython.double

    def __init__(self, rows: Any, weights: Any, lags: Any, visits: int) -> None:
        self.terms, self.moves, self.active = rows.terms, rows.moves, rows.active
        stored = rows.stored
        self.is_sparse = stored is not None
        if self.is_sparse:
            self.starts, self.indices, self.values = stored.starts, stored.indices, stored.values
        self.classes, self.steps = rows.classes, rows.steps
        self.weights, self.lags, self.visits = weights, lags, visits
        self.scores = np.empty(weights.shape[1])

    def run(
        self,
        starts: cython.const[cython.int][::1],
        offsets: cython.const[cython.int][::1],
        learning: cython.bint,
    ) -> float:
        """Visit the row at each of `offsets` from each of `starts`; return the mistakes' weight."""
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        row: cython.Py_ssize_t
        mistakes: cython.double = 0
        with cython.nogil:
            for i in range(starts.shape[0]):
                for j in range(offsets.shape[0]):
                    row = starts[i] + offsets[j]
                    if row >= self.classes.shape[0]:
                        continue
                    if self.weights.shape[1] == 1:
                        mistakes += self._visit_of_two(row, learning)
                    else:
                        mistakes += self._visit_of_many(row, learning)
                    self.visits += 1
        return float(mistakes)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _visit_of_two(self, row: cython.Py_ssize_t, learning: cython.bint) -> cython.double:
        """With y = 1 or -1: if y w.x is not positive, add y x to w. Return the mistake's weight."""
        y: cython.double = 1 - 2 * self.classes[row]
        step: cython.double = self.steps[row]
        if y * self._score(row) > LEAST_MARGIN * step:
            return 0
        if learning:
            self._update(row, y * step, 0, -1)
        return step

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _visit_of_many(self, row: cython.Py_ssize_t, learning: cython.bint) -> cython.double:
        """Unless the row's class scores highest, add x to it and take x from its best rival."""
        own: cython.Py_ssize_t = self.classes[row]
        step: cython.double = self.steps[row]
        rival: cython.Py_ssize_t = 0
        k: cython.Py_ssize_t
        self._score_each(row)
        own_score: cython.double = self.scores[own]
        self.scores[own] = -1e308
        rival_score: cython.double = self.scores[0]
        for k in range(1, self.scores.shape[0]):
            if self.scores[k] > rival_score:
                rival, rival_score = k, self.scores[k]
        if own_score - rival_score > LEAST_MARGIN * step:
            return 0
        if learning:
            self._update(row, step, own, rival)
        return step

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _score(self, row: cython.Py_ssize_t) -> cython.double:
        """w.x for a single column of weights, in two sums that the processor adds side by side."""
        width: cython.Py_ssize_t = self.terms.shape[1]
        even: cython.double = 0
        odd: cython.double = 0
        j: cython.Py_ssize_t
        for j in range(0, width - 1, 2):
            even += self.weights[j, 0] * self.terms[row, j]
            odd += self.weights[j + 1, 0] * self.terms[row, j + 1]
        if width % 2:
            even += self.weights[width - 1, 0] * self.terms[row, width - 1]
        for j in range(self.active.shape[1]):
            if self.active[row, j] >= 0:
                odd += self.weights[self.active[row, j], 0]
        if self.is_sparse:
            for j in range(self.starts[row], self.starts[row + 1]):
                even += self.weights[width + self.indices[j], 0] * self.values[j]
        return even + odd

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_each(self, row: cython.Py_ssize_t) -> cython.void:
        """w.x for each class, into `scores`. Two terms at a time halve the writes."""
        width: cython.Py_ssize_t = self.terms.shape[1]
        count: cython.Py_ssize_t = self.scores.shape[0]
        j: cython.Py_ssize_t
        k: cython.Py_ssize_t
        column: cython.Py_ssize_t
        even: cython.double
        odd: cython.double
        for k in range(count):
            self.scores[k] = 0
        for j in range(0, width - 1, 2):
            even, odd = self.terms[row, j], self.terms[row, j + 1]
            for k in range(count):
                self.scores[k] += self.weights[j, k] * even + self.weights[j + 1, k] * odd
        if width % 2:
            even = self.terms[row, width - 1]
            for k in range(count):
                self.scores[k] += self.weights[width - 1, k] * even
        for j in range(self.active.shape[1]):
            column = self.active[row, j]
            if column >= 0:
                for k in range(count):
                    self.scores[k] += self.weights[column, k]
        if self.is_sparse:
            for j in range(self.starts[row], self.starts[row + 1]):
                column, even = width + self.indices[j], self.values[j]
                for k in range(count):
                    self.scores[k] += self.weights[column, k] * even

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _update(
        self,
        row: cython.Py_ssize_t,
        step: cython.double,
        own: cython.Py_ssize_t,
        rival: cython.Py_ssize_t,
    ) -> cython.void:
        """Add `step` times the row to the weights of `own`; take it from `rival`'s, unless -1."""
        width: cython.Py_ssize_t = self.terms.shape[1]
        visits: cython.double = self.visits
        j: cython.Py_ssize_t
        column: cython.Py_ssize_t
        change: cython.double
        at: cython.Py_ssize_t
        fixed: cython.Py_ssize_t = width + self.active.shape[1]
        stored: cython.Py_ssize_t = self.starts[row + 1] - self.starts[row] if self.is_sparse else 0
        for j in range(fixed + stored):
            if j < width:
                column, change = j, step * self.moves[row, j]
            elif j < fixed:
                column, change = self.active[row, j - width], step
            else:
                at = self.starts[row] + j - fixed
                column, change = width + self.indices[at], step * self.values[at]
            if column >= 0:
                self.weights[column, own] += change
                self.lags[column, own] += change * visits
                if rival >= 0:
                    self.weights[column, rival] -= change
                    self.lags[column, rival] -= change * visits
