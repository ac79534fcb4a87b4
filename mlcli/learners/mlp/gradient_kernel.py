"""A network's loss on some rows, and its gradient by backpropagation."""

# mypy: disable-error-code="valid-type, no-any-return, assignment"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, log

if cython.compiled:
    from cython.cimports.mlcli.learners.mlp.layer_kernel import Layer
else:
    from mlcli.learners.mlp.layer_kernel import Layer

# Smaller probabilities would become denormal numbers, which are slow.
LEAST_EXPONENT = cython.declare(cython.double, -30.0)


class Backpropagation:
    """The loss of `examples` under the flat `weights`: a softmax's log loss, or half the square.

    `squares` adds up the squared errors of the rows that pass: for classes, the Brier score.
    Sparse inputs bypass the matrix product. A batch has few of them, which `touched` lists. Their
    gradient fills the first of its lines in that order, so the others never take up memory.
    """

    def __init__(
        self, shape: Any, weights: Any, gradient: Any, examples: Any, batch: int, sgemm: int
    ) -> None:
        self.dense, self.starts = examples.rows.dense, examples.rows.starts
        self.columns, self.values = examples.rows.columns, examples.rows.values
        self.targets, self.row_weights = examples.targets, examples.weights
        self.classifies = examples.classifies
        self.all_rows = np.arange(len(examples), dtype=np.int32)
        self.batch_targets, self.batch_weights = np.empty(batch), np.empty(batch)

        first, *later = shape.matrices(weights)
        first_gradient, *later_gradients = shape.matrices(gradient)
        split = 1 + self.dense.shape[1]
        self.sparse_weights, self.sparse_gradient = first[split:], first_gradient[split:]
        self.touched = np.empty(len(first) - split, np.int32)
        self.line_of = np.full(len(first) - split, -1, np.int32)
        self.touched_count, self.squares = 0, 0

        inputs = np.ones((batch, split), np.float32)
        self.first = Layer(first[:split], first_gradient[:split], inputs, shape.activation, sgemm)
        self.last = self.first
        for matrix, its_gradient in zip(later, later_gradients, strict=True):
            self.last.above = Layer(
                matrix, its_gradient, self.last.outputs, shape.activation, sgemm
            )
            self.last = self.last.above

    def use_dropout(self, share: float, random: Any) -> None:
        layer: Layer = self.first
        while layer.above is not None:
            layer.use_dropout(share, random)
            layer = layer.above

    def differentiate(self, rows: cython.const[cython.int][::1]) -> cython.double:
        """Set the gradient of the mean loss of a batch of rows, and return their total loss."""
        place: cython.Py_ssize_t
        loss: cython.double = self._forward(rows)
        self.first.propagate_back(rows.shape[0])
        for place in range(self.touched_count):
            self.line_of[self.touched[place]] = -1
        self.touched_count = 0
        if self.touched.shape[0]:
            for place in range(rows.shape[0]):
                self._blame_sparse(place, rows[place])
        return loss

    def mean_loss(self) -> cython.double:
        """The loss over all the rows."""
        count: cython.Py_ssize_t = self.all_rows.shape[0]
        start: cython.Py_ssize_t = 0
        end: cython.Py_ssize_t
        loss: cython.double = 0
        while start < count:
            end = min(count, start + self.first.inputs.shape[0])
            loss += self._forward(self.all_rows[start:end])
            start = end
        return loss / count

    def _forward(self, rows: cython.const[cython.int][::1]) -> cython.double:
        """Set the outputs of every layer and the errors of the last, and return the total loss."""
        count: cython.Py_ssize_t = rows.shape[0]
        place: cython.Py_ssize_t
        loss: cython.double = 0
        for place in range(count):
            self._load(place, rows[place])
            # Fetched here, these wait for memory together with the row.
            self.batch_targets[place] = self.targets[rows[place]]
            self.batch_weights[place] = self.row_weights[rows[place]]
        self.first.weigh(count)
        if self.touched.shape[0]:
            for place in range(count):
                self._add_sparse(place, rows[place])
        self.first.pass_on(count)
        for place in range(count):
            loss += self._compare(place, count)
        return loss

    def _load(self, place: cython.Py_ssize_t, row: cython.Py_ssize_t) -> None:
        column: cython.Py_ssize_t
        for column in range(self.dense.shape[1]):
            self.first.inputs[place, 1 + column] = self.dense[row, column]

    def _add_sparse(self, place: cython.Py_ssize_t, row: cython.Py_ssize_t) -> None:
        cell: cython.Py_ssize_t
        unit: cython.Py_ssize_t
        column: cython.Py_ssize_t
        value: cython.float
        for cell in range(self.starts[row], self.starts[row + 1]):
            column, value = self.columns[cell], self.values[cell]
            for unit in range(self.sparse_weights.shape[1]):
                self.first.outputs[place, 1 + unit] += value * self.sparse_weights[column, unit]

    def _blame_sparse(self, place: cython.Py_ssize_t, row: cython.Py_ssize_t) -> None:
        """Add a row's share to the gradient of the weights that leave its sparse inputs."""
        cell: cython.Py_ssize_t
        unit: cython.Py_ssize_t
        column: cython.Py_ssize_t
        value: cython.float
        for cell in range(self.starts[row], self.starts[row + 1]):
            column, value = self.columns[cell], self.values[cell]
            line: cython.Py_ssize_t = self.line_of[column]
            if line < 0:
                line = self.touched_count
                self.line_of[column], self.touched[line] = line, column
                self.touched_count += 1
                for unit in range(self.sparse_gradient.shape[1]):
                    self.sparse_gradient[line, unit] = 0
            for unit in range(self.sparse_gradient.shape[1]):
                self.sparse_gradient[line, unit] += value * self.first.errors[place, 1 + unit]

    def _compare(self, place: cython.Py_ssize_t, count: cython.Py_ssize_t) -> cython.double:
        """One row's weighted loss. Sets its errors, as one of a batch of `count`."""
        weight: cython.double = self.batch_weights[place]
        target: cython.double = self.batch_targets[place]
        share: cython.float = weight / count
        loss: cython.double
        unit: cython.Py_ssize_t
        if self.classifies:
            loss = self._log_loss(place, cython.cast(cython.int, target))
        else:
            residual: cython.double = self.last.outputs[place, 1] - target
            self.last.errors[place, 1] = residual
            loss = residual * residual / 2
        for unit in range(1, self.last.errors.shape[1]):
            error: cython.double = self.last.errors[place, unit]
            self.squares += weight * error * error
            self.last.errors[place, unit] *= share
        return weight * loss

    def _log_loss(self, place: cython.Py_ssize_t, label: cython.Py_ssize_t) -> cython.double:
        """-log p(label), where p is the softmax of the outputs. Sets the errors to p - truth."""
        unit: cython.Py_ssize_t
        units: cython.Py_ssize_t = self.last.outputs.shape[1]
        top: cython.double = self.last.outputs[place, 1]
        total: cython.double = 0
        for unit in range(2, units):
            top = max(top, self.last.outputs[place, unit])
        for unit in range(1, units):
            odds: cython.double = exp(max(self.last.outputs[place, unit] - top, LEAST_EXPONENT))
            self.last.errors[place, unit] = odds
            total += odds
        for unit in range(1, units):
            self.last.errors[place, unit] /= total
        self.last.errors[place, 1 + label] -= 1
        return log(total) + top - self.last.outputs[place, 1 + label]
