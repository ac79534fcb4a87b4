"""Backpropagation of squared error, row by row and with momentum, in WEKA's order of operations."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.mlp.row_kernel import RowNetwork
else:
    from mlcli.learners.mlp.row_kernel import RowNetwork


@cython.final
@cython.cclass
class RowDescent:
    """Changes `weights`, which `network` reads. A unit's delta is its error times its slope."""

    network: RowNetwork
    weights: cython.double[::1]
    changes: cython.double[::1]
    deltas: cython.double[::1]
    targets: cython.const[cython.double][::1]
    row_weights: cython.const[cython.double][::1]
    middle: cython.double
    half: cython.double
    momentum: cython.double

    def __init__(
        self, network: RowNetwork, weights: Any, data: Any, scale: Any, momentum: float
    ) -> None:
        self.network, self.weights, self.momentum = network, weights, momentum
        self.changes, self.deltas = np.zeros(len(weights)), np.zeros(len(network.values))
        self.targets, self.row_weights = data.target, data.weights
        self.middle, self.half = scale.mean, scale.deviation

    def visit(
        self,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        rate: cython.double,
        divisor: cython.double,
    ) -> float:
        """The weighted squared error of these rows, which are learnt if there is a `rate`."""
        row: cython.Py_ssize_t
        total: cython.double = 0
        with cython.nogil:
            for row in range(start, end):
                self.network.forward(row)
                total += self._output_deltas(self.targets[row]) * self.row_weights[row]
                if rate:
                    self._hidden_deltas()
                    self._learn(row, rate * self.row_weights[row] / divisor)
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _output_deltas(self, target: cython.double) -> cython.double:
        """Also returns the mean squared error of the outputs."""
        first: cython.Py_ssize_t = self.network.units[self.network.layers - 1]
        unit: cython.Py_ssize_t
        error: cython.double
        squares: cython.double = 0
        for unit in range(first, self.deltas.shape[0]):
            value: cython.double = self.network.values[unit]
            if self.network.squashes_outputs:
                error = (unit - first == target) - value
                self.deltas[unit] = error * (value * (1 - value))
            else:
                error = (target - (value * self.half + self.middle)) / self.half if self.half else 0
                self.deltas[unit] = error
            squares += error * error
        return squares / (self.deltas.shape[0] - first)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _hidden_deltas(self) -> cython.void:
        layer: cython.Py_ssize_t
        unit: cython.Py_ssize_t
        above: cython.Py_ssize_t
        for layer in range(self.network.layers - 1, 0, -1):
            first: cython.Py_ssize_t = self.network.units[layer]
            count: cython.Py_ssize_t = self.network.units[layer + 1] - first
            at: cython.Py_ssize_t = self.network.matrices[layer]
            for unit in range(self.network.units[layer - 1], first):
                at += count
                error: cython.double = 0
                for above in range(count):
                    error += self.deltas[first + above] * self.weights[at + above]
                value: cython.double = self.network.values[unit]
                self.deltas[unit] = error * (value * (1 - value))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _learn(self, row: cython.Py_ssize_t, rate: cython.double) -> cython.void:
        layer: cython.Py_ssize_t
        at: cython.Py_ssize_t
        for at in range(self.deltas.shape[0]):
            self.deltas[at] *= rate
        for layer in range(self.network.layers):
            self._change(layer, 0, 1)
            if layer:
                first: cython.Py_ssize_t = self.network.units[layer - 1]
                for at in range(self.network.units[layer] - first):
                    self._change(layer, 1 + at, self.network.values[first + at])
            else:
                for at in range(self.network.dense.shape[1]):
                    self._change(0, 1 + at, self.network.dense[row, at])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _change(
        self, layer: cython.Py_ssize_t, line: cython.Py_ssize_t, value: cython.double
    ) -> cython.void:
        """Change a line of a layer's matrix: the weights that multiplied `value`."""
        first: cython.Py_ssize_t = self.network.units[layer]
        count: cython.Py_ssize_t = self.network.units[layer + 1] - first
        start: cython.Py_ssize_t = self.network.matrices[layer] + line * count
        momentum: cython.double = self.momentum
        unit: cython.Py_ssize_t
        for unit in range(count):
            change: cython.double = (
                self.deltas[first + unit] * value + momentum * self.changes[start + unit]
            )
            self.changes[start + unit] = change
            self.weights[start + unit] += change
