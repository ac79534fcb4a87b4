"""A network's answers, one row at a time and in double precision.

Every sum starts from the bias and adds the inputs in order, so no answer depends on the other rows.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, tanh

from mlcli.learners.mlp.layer_kernel import ACTIVATIONS

RELU = cython.declare(cython.int, ACTIVATIONS.index("relu"))
TANH = cython.declare(cython.int, ACTIVATIONS.index("tanh"))
SATURATED = cython.declare(cython.double, 45.0)


class RowNetwork:
    """`values` holds the outputs of all layers, end to end.

    A layer's units start at `units[layer]`, and its weights at `matrices[layer]`.
    """

    def __init__(self, shape: Any, weights: Any, rows: Any, squashes_outputs: bool) -> None:
        self.weights, self.matrices, self.units = weights, shape.matrix_starts, shape.unit_starts
        self.layers, self.activation = len(shape.sizes) - 1, ACTIVATIONS.index(shape.activation)
        self.squashes_outputs = squashes_outputs
        self.values = np.zeros(self.units[self.layers])
        self.dense, self.starts = rows.dense, rows.starts
        self.columns, self.cells = rows.columns, rows.values

    def answer(self, out: cython.double[:, ::1]) -> None:
        """The last layer's outputs, as `rows x units`."""
        row: cython.Py_ssize_t
        unit: cython.Py_ssize_t
        with cython.nogil:
            for row in range(out.shape[0]):
                self.forward(row)
                for unit in range(out.shape[1]):
                    out[row, unit] = self.values[self.units[self.layers - 1] + unit]

    def forward(self, row: cython.Py_ssize_t) -> None:
        """Set `values` for a row."""
        layer: cython.Py_ssize_t
        at: cython.Py_ssize_t
        width: cython.Py_ssize_t = self.dense.shape[1]
        for layer in range(self.layers):
            for at in range(self.units[layer], self.units[layer + 1]):
                self.values[at] = self.weights[self.matrices[layer] + at - self.units[layer]]
            if layer:
                for at in range(self.units[layer - 1], self.units[layer]):
                    self._add(layer, at - self.units[layer - 1], self.values[at])
            else:
                for at in range(width):
                    self._add(0, at, self.dense[row, at])
                for at in range(self.starts[row], self.starts[row + 1]):
                    self._add(0, width + self.columns[at], self.cells[at])
            if layer < self.layers - 1 or self.squashes_outputs:
                for at in range(self.units[layer], self.units[layer + 1]):
                    self.values[at] = self._activated(self.values[at])

    def _add(
        self, layer: cython.Py_ssize_t, source: cython.Py_ssize_t, value: cython.double
    ) -> None:
        """Add what one input gives to each sum of a layer."""
        first: cython.Py_ssize_t = self.units[layer]
        count: cython.Py_ssize_t = self.units[layer + 1] - first
        start: cython.Py_ssize_t = self.matrices[layer] + (1 + source) * count
        unit: cython.Py_ssize_t
        if value != 0:
            for unit in range(count):
                self.values[first + unit] += value * self.weights[start + unit]

    def _activated(self, total: cython.double) -> cython.double:
        if self.activation == RELU:
            return 0 if total < 0 else total
        if self.activation == TANH:
            return tanh(total)
        return 0 if total < -SATURATED else 1 / (1 + exp(-total))
