"""One layer of units: the forward and the backward pass of backpropagation, for a mini-batch."""

# mypy: disable-error-code="valid-type, no-any-return, name-defined, attr-defined"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp

ACTIVATIONS = ("relu", "tanh", "sigmoid")
RELU = cython.declare(cython.int, 0)
TANH = cython.declare(cython.int, 1)
# Past this, a sigmoid is 0 or 1 in single precision.
SATURATED = cython.declare(cython.double, 20.0)
MASK_CHOICES = cython.declare(cython.int, 4096)


class Layer:
    """`weights` and `gradient` are `(1 + inputs) x units`, with the biases in row 0.

    `inputs`, `outputs` and `errors` have a row for each row of the batch. Column 0 of the first two
    is the constant 1 that the biases weigh. A unit's error is the loss's derivative by its sum.
    """

    def __init__(
        self, weights: Any, gradient: Any, inputs: Any, activation: str, sgemm: int
    ) -> None:
        self.weights, self.gradient, self.inputs = weights, gradient, inputs
        self.outputs = np.ones((len(inputs), 1 + weights.shape[1]), np.float32)
        self.errors = np.zeros_like(self.outputs)
        self.activation, self.sgemm = ACTIVATIONS.index(activation), sgemm
        self.above = self.random = None
        self.kept_share = 1.0

    def use_dropout(self, share: float, random: Any) -> None:
        """Silence this share of the units for each row, and scale up the others to make up for it.

        A row's mask is a random stretch of one long mask, which beats a draw for each unit.
        """
        random.fill_uniform(drawn := np.empty(MASK_CHOICES + self.outputs.shape[1]))
        self.masks = ((drawn >= share) / (1 - share)).astype(np.float32)
        self.mask_starts = np.empty(self.outputs.shape[0], np.int32)
        self.random, self.kept_share = random, 1 - share

    def weigh(self, count: cython.Py_ssize_t) -> None:
        """Each unit's weighted sum, for the first `count` rows."""
        self._multiply(self.inputs[:count, :], False, self.weights, False, self.outputs[:count, 1:])

    def pass_on(self, count: cython.Py_ssize_t) -> None:
        """From this layer's sums to the last layer's, which stay linear."""
        if self.above is not None:
            self._activate(count)
            if self.random is not None:
                self._drop_out(count)
            self.above.weigh(count)
            self.above.pass_on(count)

    def propagate_back(self, count: cython.Py_ssize_t) -> None:
        """From the last layer's errors, the errors and the gradient of each layer down to this."""
        if self.above is not None:
            self.above.propagate_back(count)
            self._multiply(
                self.above.errors[:count, 1:],
                False,
                self.above.weights[1:, :],
                True,
                self.errors[:count, 1:],
            )
            self._times_slope(count)
            if self.random is not None:
                self._mask(self.errors, count)
        self._multiply(self.inputs[:count, :], True, self.errors[:count, 1:], False, self.gradient)

    def _activate(self, count: cython.Py_ssize_t) -> None:
        row: cython.Py_ssize_t
        unit: cython.Py_ssize_t
        total: cython.float
        zero: cython.float = 0
        stretch: cython.double = 2 if self.activation == TANH else 1
        for row in range(count):
            if self.activation == RELU:
                for unit in range(self.outputs.shape[1]):
                    total = self.outputs[row, unit]
                    self.outputs[row, unit] = zero if total < zero else total
                continue
            # tanh(x) = 2 sigmoid(2x) - 1
            for unit in range(1, self.outputs.shape[1]):
                total = min(-stretch * self.outputs[row, unit], SATURATED)
                self.outputs[row, unit] = stretch / (1 + exp(total)) - (stretch - 1)

    def _drop_out(self, count: cython.Py_ssize_t) -> None:
        row: cython.Py_ssize_t
        for row in range(count):
            self.mask_starts[row] = self.random.below(MASK_CHOICES)
        self._mask(self.outputs, count)

    def _mask(self, table: cython.float[:, ::1], count: cython.Py_ssize_t) -> None:
        row: cython.Py_ssize_t
        unit: cython.Py_ssize_t
        for row in range(count):
            start: cython.Py_ssize_t = self.mask_starts[row]
            for unit in range(1, table.shape[1]):
                table[row, unit] *= self.masks[start + unit]

    def _times_slope(self, count: cython.Py_ssize_t) -> None:
        """Multiply each error by the activation's derivative, which its output gives."""
        row: cython.Py_ssize_t
        unit: cython.Py_ssize_t
        output: cython.float
        error: cython.float
        zero: cython.float = 0
        one: cython.float = 1
        lowest: cython.float = -1 if self.activation == TANH else 0
        for row in range(count):
            if self.activation == RELU:
                for unit in range(self.outputs.shape[1]):
                    error = self.errors[row, unit]
                    self.errors[row, unit] = error if self.outputs[row, unit] > zero else zero
                continue
            for unit in range(self.outputs.shape[1]):
                output = self.outputs[row, unit] * self.kept_share
                self.errors[row, unit] *= (output - lowest) * (one - output)

    def _multiply(
        self,
        a: cython.float[:, :],
        turn_a: cython.bint,
        b: cython.float[:, :],
        turn_b: cython.bint,
        out: cython.float[:, :],
    ) -> None:
        """`out = a @ b`, with either factor transposed first."""
        if cython.compiled:  # noqa: SIM102
            if self.sgemm:
                rows: cython.int = out.shape[0]
                columns: cython.int = out.shape[1]
                inner: cython.int = a.shape[0] if turn_a else a.shape[1]
                a_stride: cython.int = a.strides[0] // cython.sizeof(cython.float)
                b_stride: cython.int = b.strides[0] // cython.sizeof(cython.float)
                out_stride: cython.int = out.strides[0] // cython.sizeof(cython.float)
                a_form: cython.char = ord("T") if turn_a else ord("N")
                b_form: cython.char = ord("T") if turn_b else ord("N")
                one: cython.float = 1
                zero: cython.float = 0
                # BLAS stores by columns, so it is asked for the transpose: b' a'.
                # fmt: off
                cython.cast(Sgemm, self.sgemm)(  # noqa: F821
                    cython.address(b_form), cython.address(a_form),
                    cython.address(columns), cython.address(rows), cython.address(inner),
                    cython.address(one),
                    cython.address(b[0, 0]), cython.address(b_stride),
                    cython.address(a[0, 0]), cython.address(a_stride),
                    cython.address(zero),
                    cython.address(out[0, 0]), cython.address(out_stride),
                )
                # fmt: on
                return
        with cython.gil:
            _multiply_in_numpy(a, turn_a, b, turn_b, out)


def _multiply_in_numpy(a: Any, turn_a: bool, b: Any, turn_b: bool, out: Any) -> None:
    a, b = np.asarray(a), np.asarray(b)
    np.matmul(a.T if turn_a else a, b.T if turn_b else b, out=np.asarray(out))
