"""The linear model at a node: least squares, less the terms that are not worth their place.

The weakest term goes for as long as that lowers Akaike's criterion, as in `linear:selection=m5`.
A tree needs thousands of such fits, so each keeps one Cholesky factor and takes columns out of it.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs, sqrt

STRONGEST = cython.declare(cython.double, 1.5)
TIE = cython.declare(cython.double, 1e-6)


class Regressor:
    """For one thread. `table` is `rows x columns`, with the target last.

    A node has `size` standardised terms, which the target follows in `column`, `means`, `scales`
    and `factor`. Their penalty is `ridge` plus `ridge_per_row` times the weight.
    """

    def __init__(self, table: Any, weights: Any, rows: Any, style: Any) -> None:
        self.table, self.weights, self.rows = table, weights, rows
        self.ridge, self.ridge_per_row = style.ridge, style.ridge_per_row
        self.drops_collinear, width = style.drops_collinear, table.shape[1]
        self.column, self.factor = np.empty(width, np.int32), np.empty((width, width))
        self.means, self.scales, self.solution, self.line = np.empty((4, width))

    def fit(
        self,
        starts: cython.const[cython.int][::1],
        ends: cython.const[cython.int][::1],
        offered: cython.const[cython.uchar][:, ::1],
        models: cython.double[:, ::1],
        losses: cython.double[::1],
    ) -> None:
        """For each node, write its coefficients, then its intercept, and its squared error."""
        node: cython.Py_ssize_t
        with cython.nogil:
            for node in range(starts.shape[0]):
                self.start, self.end = starts[node], ends[node]
                self._standardise(offered[node])
                self._factorise()
                losses[node] = self._select(models[node])

    def _select(self, model: cython.double[::1]) -> cython.double:
        """Write the chosen model, and return its squared error."""
        self._solve()
        while self.drops_collinear and self.size:
            if fabs(self.solution[self._extreme(-1)]) <= STRONGEST:
                break
            self._drop(self._extreme(-1))
        full_loss: cython.double = self._loss()
        freedom: cython.double = self.weight - self.size - 1
        loss: cython.double = full_loss
        score: cython.double = freedom + 2 * (self.size + 1)
        trial: cython.double
        self._write(model)
        while self.size and full_loss > 0:
            self._drop(self._extreme(1))
            trial = self._loss()
            if not trial / full_loss * freedom + 2 * (self.size + 1) < score:
                break
            loss, score = trial, trial / full_loss * freedom + 2 * (self.size + 1)
            self._write(model)
        return loss * self.deviation * self.deviation

    def _standardise(self, offered: cython.const[cython.uchar][::1]) -> None:
        """Make a term of each offered column that varies, unless the target is constant."""
        count: cython.int = 0
        first: cython.int = self.rows[self.start]
        i: cython.int
        j: cython.int
        row: cython.int
        gap: cython.double
        for j in range(self.table.shape[1]):
            if j == offered.shape[0] or offered[j]:
                self.column[count], self.means[count], self.scales[count] = j, 0, 0
                count += 1
        # The means are taken from the first row, so that equal values give exactly theirs.
        self.weight = 0
        for i in range(self.start, self.end):
            row = self.rows[i]
            self.weight += self.weights[row]
            for j in range(count):
                gap = self.table[row, self.column[j]] - self.table[first, self.column[j]]
                self.means[j] += self.weights[row] * gap
        for j in range(count):
            self.means[j] = self.table[first, self.column[j]] + self.means[j] / self.weight
        for i in range(self.start, self.end):
            row = self.rows[i]
            for j in range(count):
                gap = self.table[row, self.column[j]] - self.means[j]
                self.scales[j] += self.weights[row] * gap * gap
        divisor: cython.double = max(self.weight - 1, self.weight / 2)
        self.deviation, self.size = sqrt(self.scales[count - 1] / divisor), -1
        for j in range(count):
            gap = sqrt(self.scales[j] / divisor)
            if j == count - 1 or (self.deviation > 0 and gap > 1e-12):
                self.size += 1
                self.column[self.size], self.means[self.size] = self.column[j], self.means[j]
                self.scales[self.size] = 1 / gap if gap > 0 else 0

    def _read(self, row: cython.int) -> None:
        j: cython.int
        for j in range(self.size + 1):
            self.line[j] = (self.table[row, self.column[j]] - self.means[j]) * self.scales[j]

    def _factorise(self) -> None:
        """The upper triangle R for which R'R is Z'WZ plus the penalty, the target being in Z."""
        size: cython.int = self.size
        i: cython.int
        j: cython.int
        k: cython.int
        amount: cython.double
        for j in range(size + 1):
            for k in range(size + 1):
                self.factor[j, k] = 0
        for i in range(self.start, self.end):
            self._read(self.rows[i])
            for j in range(size + 1):
                amount = self.weights[self.rows[i]] * self.line[j]
                for k in range(j, size + 1):
                    self.factor[j, k] += amount * self.line[k]
        self.penalty = self.ridge + self.ridge_per_row * self.weight
        for j in range(size):
            self.factor[j, j] = sqrt(max(self.factor[j, j], 0) + self.penalty)
            for k in range(j + 1, size + 1):
                self.factor[j, k] /= self.factor[j, j]
            for i in range(j + 1, size + 1):
                amount = self.factor[j, i]
                for k in range(i, size + 1):
                    self.factor[i, k] -= amount * self.factor[j, k]
        self.factor[size, size] = sqrt(max(self.factor[size, size], 0))

    def _solve(self) -> None:
        j: cython.int
        k: cython.int
        rest: cython.double
        for j in range(self.size - 1, -1, -1):
            rest = self.factor[j, self.size]
            for k in range(j + 1, self.size):
                rest -= self.factor[j, k] * self.solution[k]
            self.solution[j] = rest / self.factor[j, j]

    def _extreme(self, sign: cython.int) -> cython.int:
        """The weakest term or, with a `sign` of -1, the strongest: the first of those that tie."""
        found: cython.int = 0
        j: cython.int
        for j in range(1, self.size):
            if sign * (fabs(self.solution[found]) - fabs(self.solution[j])) > TIE * fabs(
                self.solution[j]
            ):
                found = j
        return found

    def _drop(self, term: cython.int) -> None:
        """Take out its column, make the factor triangular again by Givens rotations, and solve."""
        j: cython.int
        k: cython.int
        upper: cython.double
        length: cython.double
        cosine: cython.double
        sine: cython.double
        for j in range(self.size + 1):
            for k in range(max(term, j - 1), self.size):
                self.factor[j, k] = self.factor[j, k + 1]
        for j in range(term, self.size):
            self.column[j], self.means[j] = self.column[j + 1], self.means[j + 1]
            self.scales[j] = self.scales[j + 1]
            cosine, sine = self.factor[j, j], self.factor[j + 1, j]
            length = sqrt(cosine * cosine + sine * sine)
            if length > 0:
                cosine, sine = cosine / length, sine / length
                for k in range(j, self.size):
                    upper = self.factor[j, k]
                    self.factor[j, k] = cosine * upper + sine * self.factor[j + 1, k]
                    self.factor[j + 1, k] = cosine * self.factor[j + 1, k] - sine * upper
        self.size -= 1
        self._solve()

    def _loss(self) -> cython.double:
        """The standardised squared error: from the factor, unless rounding would swamp it."""
        loss: cython.double = self.factor[self.size, self.size] * self.factor[self.size, self.size]
        i: cython.int
        j: cython.int
        error: cython.double
        for j in range(self.size):
            loss -= self.penalty * self.solution[j] * self.solution[j]
        if loss > 1e-4 * self.weight:
            return loss
        loss = 0
        for i in range(self.start, self.end):
            self._read(self.rows[i])
            error = self.line[self.size]
            for j in range(self.size):
                error -= self.solution[j] * self.line[j]
            loss += self.weights[self.rows[i]] * error * error
        return loss

    def _write(self, model: cython.double[::1]) -> None:
        intercept: cython.double = self.means[self.size]
        j: cython.int
        model[:] = 0
        for j in range(self.size):
            model[self.column[j]] = self.solution[j] * self.scales[j] * self.deviation
            intercept -= model[self.column[j]] * self.means[j]
        model[model.shape[0] - 1] = intercept
