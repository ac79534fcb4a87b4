"""Gradients and hessians of the squared and the logistic loss, and a sample of rows to fit them.

For a row of weight w, target y and prediction p, the gradient is w (p - y). The hessian is w for
a number and w p (1 - p) for a class. Both are rounded to whole units and packed into one integer,
the gradient above bit 32, so that one addition sums both and the order of the sums cannot matter.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

UNITS = cython.declare(cython.double, 2.0**30)
TINY = cython.declare(cython.double, 1e-100)


def next_state(state: cython.ulonglong) -> cython.ulonglong:
    """A step of Java's 48-bit random generator."""
    multiplier: cython.ulonglong = 0x5DEECE66D
    mask: cython.ulonglong = 0xFFFFFFFFFFFF
    return (state * multiplier + 11) & mask


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _exp(x: cython.double) -> cython.double:
    """e to the x, as (e to the x / 128) to the 128th. Unlike the library's, it is vectorised."""
    x = (-30.0 if x < -30 else 30.0 if x > 30 else x) * (1.0 / 128)
    x = 1 + x + x * x * (0.5 + x * (1.0 / 6) + x * x * (1.0 / 24 + x * (1.0 / 120)))
    for _ in range(7):
        x *= x
    return x


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _residual(p: cython.double, y: cython.double, label: cython.double) -> cython.double:
    """The prediction less the truth, for the class `label` or, if that is -1, for a number."""
    return p - (y if label < 0 else cython.cast(cython.double, y == label))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _curvature(p: cython.double, label: cython.double) -> cython.double:
    return 1.0 if label < 0 else p * (1 - p)


class Loss:
    """Every row's scores and predictions. Rows from `training_rows` on are only measured.

    There is an output per class, but one for two classes (that of the first) or for a number.
    """

    def __init__(self, problem: Any, sample: Any, blocks: int) -> None:
        self.classifies, self.training_rows = problem.classifies, problem.training_rows
        self.target, self.weights, self.sample = problem.target, problem.weights, sample or 0
        scores = np.repeat(problem.start[:, None], len(problem.target), axis=1)
        self.scores = scores
        self.predicted = np.empty_like(scores) if self.classifies else scores
        self.highest, self.total = np.empty((2, len(problem.target)))
        sums = np.zeros((4, len(scores), blocks))
        self.gradient_sum, self.hessian_sum, self.training_error, self.held_out_error = sums

    def refresh(
        self, block: cython.Py_ssize_t, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.void:
        """Predict a block of rows from its scores; sum its gradients' sizes and squared errors."""
        middle: cython.Py_ssize_t = max(start, min(end, self.training_rows))
        k: cython.Py_ssize_t
        i: cython.Py_ssize_t
        label: cython.double
        residual: cython.double
        gradients: cython.double
        hessians: cython.double
        errors: cython.double
        if self.scores.shape[0] > 1:
            self._softmax(start, end)
        elif self.classifies:
            self._sigmoid(start, end)
        for k in range(self.scores.shape[0]):
            label = k if self.classifies else -1
            gradients = hessians = errors = 0
            for i in range(start, middle):
                residual = _residual(self.predicted[k, i], self.target[i], label)
                gradients += self.weights[i] * abs(residual)
                hessians += self.weights[i] * _curvature(self.predicted[k, i], label)
                errors += self.weights[i] * residual * residual
            self.gradient_sum[k, block], self.hessian_sum[k, block] = gradients, hessians
            self.training_error[k, block], errors = errors, 0
            for i in range(middle, end):
                residual = _residual(self.predicted[k, i], self.target[i], label)
                errors += self.weights[i] * residual * residual
            self.held_out_error[k, block] = errors

    def _sigmoid(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        i: cython.Py_ssize_t
        for i in range(start, end):
            self.predicted[0, i] = 1 / (1 + _exp(-self.scores[0, i]))

    def _softmax(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        k: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for i in range(start, end):
            self.highest[i], self.total[i] = self.scores[0, i], 0
        for k in range(1, self.scores.shape[0]):
            for i in range(start, end):
                self.highest[i] = max(self.highest[i], self.scores[k, i])
        for k in range(self.scores.shape[0]):
            for i in range(start, end):
                self.predicted[k, i] = _exp(self.scores[k, i] - self.highest[i])
                self.total[i] += self.predicted[k, i]
        for i in range(start, end):
            self.total[i] = 1 / self.total[i]
        for k in range(self.scores.shape[0]):
            for i in range(start, end):
                self.predicted[k, i] *= self.total[i]

    def mean_error(self, held_out: cython.bint) -> cython.double:
        """The squared error, summed over the outputs. Each part's weights average 1."""
        rows: cython.Py_ssize_t = self.training_rows
        error: cython.double = 0
        k: cython.Py_ssize_t
        block: cython.Py_ssize_t
        for k in range(self.scores.shape[0]):
            for block in range(self.training_error.shape[1]):
                error += (
                    self.held_out_error[k, block] if held_out else self.training_error[k, block]
                )
        return error / max(1, self.target.shape[0] - rows if held_out else rows)

    def turn_to(self, output: cython.int) -> cython.void:
        """Choose the chances of a draw, and units in which no sample's sums can overflow."""
        gradients: cython.double = TINY
        hessians: cython.double = TINY
        errors: cython.double = 0
        block: cython.Py_ssize_t
        for block in range(self.gradient_sum.shape[1]):
            gradients += self.gradient_sum[output, block]
            hessians += self.hessian_sum[output, block]
            errors += self.training_error[output, block]
        room: cython.double = 1 + 2 / self.sample if self.sample else 1
        self.output, self.noise = output, errors / hessians
        self.gradient_unit = gradients * room / UNITS
        self.hessian_unit = hessians * room / UNITS
        self.gradient_odds = self.sample * self.training_rows / (2 * gradients)
        self.hessian_odds = self.sample * self.training_rows / (2 * hessians)

    def draw(
        self,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        state: cython.ulonglong,
        rows: cython.int[::1],
        packed: cython.longlong[::1],
    ) -> cython.Py_ssize_t:
        """Write a sample of these rows from `start` on, and return where it ends.

        This is importance sampling: a row's chance grows with its gradient and its hessian, and
        both are then divided by that chance, so that their sums are right on average.
        """
        predicted: cython.double[::1] = self.predicted[self.output]
        chances: cython.double[::1] = self.total
        label: cython.double = self.output if self.classifies else -1
        gradient_odds: cython.double = self.gradient_odds
        hessian_odds: cython.double = self.hessian_odds
        least: cython.double = 0 if self.sample else 1
        per_gradient: cython.double = 1 / self.gradient_unit
        per_hessian: cython.double = 1 / self.hessian_unit
        stop: cython.Py_ssize_t = start
        i: cython.Py_ssize_t
        row: cython.Py_ssize_t
        chance: cython.double
        weight: cython.double
        gradient: cython.double
        hessian: cython.double
        end = min(end, self.training_rows)
        for i in range(start, end):
            chance = gradient_odds * abs(_residual(predicted[i], self.target[i], label))
            chance += hessian_odds * _curvature(predicted[i], label)
            chances[i] = least + self.weights[i] * chance
        for i in range(start, end):
            state, rows[stop] = next_state(state), cython.cast(cython.int, i)
            stop += cython.cast(cython.longlong, state) < chances[i] * 281474976710656.0
        for i in range(start, stop):
            row = rows[i]
            weight = self.weights[row] / min(1.0, chances[row])
            gradient = weight * _residual(predicted[row], self.target[row], label) * per_gradient
            hessian = weight * _curvature(predicted[row], label) * per_hessian
            gradient += 0.5 if gradient > 0 else -0.5
            packed[i] = cython.cast(cython.longlong, gradient) * (1 << 16) * (1 << 16)
            packed[i] += cython.cast(cython.longlong, hessian + 0.5)
        return stop
