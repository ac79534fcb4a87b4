"""Cross-validating a decision table without refitting it: a held-out row leaves its cell's sums."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs

EPSILON = cython.declare(cython.double, 1e-6)
MEASURES = ("accuracy", "rmse", "mae", "roc_area")


def refined(
    rows: cython.const[cython.int][::1],
    cells: cython.const[cython.int][::1],
    codes: cython.const[cython.int][::1],
    levels: cython.int,
) -> tuple[Any, Any]:
    """Divide each cell by the rows' `codes`, below `levels`. `cells[i]` is that of `rows[i]`.

    A cell's rows stand together, and keep their order.
    """
    size: cython.Py_ssize_t = rows.shape[0]
    found = np.empty((2, size), np.int32)
    out: cython.int[:, ::1] = found
    places: cython.int[::1] = np.zeros(levels + 1, np.int32)
    i: cython.Py_ssize_t
    code: cython.int
    cell: cython.int = -1
    old: cython.int = -1
    with cython.nogil:
        for i in range(size):
            places[codes[i] + 1] += 1
        for i in range(levels):
            places[i + 1] += places[i]
        for i in range(size):
            code = codes[rows[i]]
            out[0, places[code]], out[1, places[code]] = rows[i], cells[i]
            places[code] += 1
        code = -1
        for i in range(size):
            cell += (out[1, i] != old) | (codes[out[0, i]] != code)
            old, code = out[1, i], codes[out[0, i]]
            out[1, i] = cell
    return found[0], found[1]


@cython.final
@cython.cclass
class Validator:
    """Predicts each row from the rest of its cell or, if there is none, from all other rows.

    A row adds `amounts[row]` to the sum for `labels[row]`: its weight for a class, or its weight
    times a numeric target for label 0. `setting` is a `table_merit.Setting`.
    """

    target: cython.const[cython.double][::1]
    weights: cython.const[cython.double][::1]
    amounts: cython.const[cython.double][::1]
    labels: cython.const[cython.int][::1]
    smoothing: cython.const[cython.double][::1]
    prior: cython.const[cython.double][::1]
    total: cython.double
    classes: cython.int
    measure: cython.int
    as_weka: cython.bint
    sums: cython.double[::1]
    rest: cython.double[::1]
    losses: cython.double[::1]
    probabilities: cython.double[:, ::1]

    def __init__(self, data: Any, setting: Any) -> None:
        self.target, self.weights, self.total = data.target, data.weights, data.weights.sum()
        self.classes = len(data.class_attribute.values)
        self.amounts = data.weights if self.classes else data.weights * data.target
        self.labels = (data.target * (self.classes > 0)).astype(np.int32)
        self.smoothing, self.prior, self.as_weka = setting.smoothing, setting.prior, setting.as_weka
        self.measure = MEASURES.index(setting.measure)
        self.sums, self.rest = np.empty(len(setting.prior)), np.empty(len(setting.prior))
        self.losses = np.empty(len(data))
        self.probabilities = np.empty((len(data) if self.measure == 3 else 0, self.classes))

    def validate(
        self,
        rows: cython.const[cython.int][::1],
        cells: cython.const[cython.int][::1],
        folds: cython.const[cython.int][::1],
        fold_sums: cython.const[cython.double][:, ::1],
        arrivals: cython.const[cython.int][::1],
    ) -> Any:
        """Each row's loss or, for the ROC area, its probabilities.

        In a cell, the rows of a fold stand together. A line of `fold_sums` has a fold's sums and
        then its weight; with no lines, each row is a fold. `arrivals` tell WEKA's first rows.
        """
        start: cython.Py_ssize_t = 0
        end: cython.Py_ssize_t
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        label: cython.Py_ssize_t
        first: cython.int
        weight: cython.double
        left: cython.double
        width: cython.Py_ssize_t = self.sums.shape[0]
        with cython.nogil:
            while start < rows.shape[0]:
                end, weight, first = start, 0, rows[start]
                for label in range(width):
                    self.sums[label] = self.smoothing[label]
                while end < rows.shape[0] and cells[end] == cells[start]:
                    self.sums[self.labels[rows[end]]] += self.amounts[rows[end]]
                    weight += self.weights[rows[end]]
                    first = rows[end] if arrivals[rows[end]] < arrivals[first] else first
                    end += 1
                if self.as_weka:
                    self.sums[self.labels[first]] -= self.smoothing[0]
                i = start
                while i < end:
                    for label in range(width):
                        self.rest[label] = self.sums[label]
                    j, left = i, weight
                    while j < end and folds[rows[j]] == folds[rows[i]]:
                        self.rest[self.labels[rows[j]]] -= self.amounts[rows[j]]
                        left -= self.weights[rows[j]]
                        j += 1
                    if self._is_empty(left, weight):
                        left = self._use_prior(rows[i], fold_sums, folds[rows[i]])
                    while i < j:
                        self._score(rows[i], left)
                        i += 1
                start = end
        return np.asarray(self.probabilities) if self.measure == 3 else np.asarray(self.losses)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_empty(self, left: cython.double, weight: cython.double) -> cython.bint:
        label: cython.int
        if not self.as_weka:
            return left <= 1e-12 * weight
        for label in range(self.classes):
            if self.rest[label] - 1 > EPSILON:
                return False
        return self.classes > 0 or left < EPSILON

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _use_prior(
        self, row: cython.int, fold_sums: cython.const[cython.double][:, ::1], fold: cython.int
    ) -> cython.double:
        """Set `rest` to the sums of all rows outside the fold, and return their weight."""
        label: cython.Py_ssize_t
        for label in range(self.rest.shape[0]):
            self.rest[label] = self.prior[label]
        if self.as_weka and not self.classes:
            return self.total
        if not fold_sums.shape[0]:
            self.rest[self.labels[row]] -= self.amounts[row]
            return self.total - self.weights[row]
        for label in range(self.rest.shape[0]):
            self.rest[label] -= fold_sums[fold, label]
        return self.total - fold_sums[fold, self.rest.shape[0]]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _score(self, row: cython.int, weight: cython.double) -> cython.void:
        """Record how well `rest`, the sums of rows of this weight, predicts the row."""
        label: cython.int
        best: cython.int = 0
        error: cython.double
        loss: cython.double = 0
        total: cython.double = 0
        if not self.classes:
            error = (self.rest[0] / weight if weight > 0 else 0) - self.target[row]
            loss = error * error if self.measure == 1 else fabs(error)
        elif self.measure == 0:
            for label in range(self.classes):
                if self.rest[label] > total:
                    best, total = label, self.rest[label]
            loss = 0 if best == self.labels[row] else 1
        else:
            for label in range(self.classes):
                total += self.rest[label]
            for label in range(self.classes):
                if self.measure == 3:
                    self.probabilities[row, label] = self.rest[label] / total
                error = self.rest[label] / total - (label == self.labels[row])
                loss += error * error if self.measure == 1 else fabs(error)
            loss /= self.classes
        self.losses[row] = loss
