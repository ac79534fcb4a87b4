"""Coordinate descent for weighted least squares with lasso and ridge penalties."""

# mypy: disable-error-code="valid-type"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs


@cython.final
@cython.cclass
class Coordinates:
    """Lowers sum(w r²) + sum(lasso |b| + ridge b²), one coefficient b at a time, in place.

    `columns` is a `Sparse` with a line per column, each taken as centred on its weighted mean.
    Centring would fill its zeros, so a residual r is its entry in `residuals` plus one `shift`.
    The residuals' weighted mean must be zero.
    """

    starts: cython.const[cython.longlong][::1]
    rows: cython.const[cython.int][::1]
    values: cython.const[cython.double][::1]
    weights: cython.const[cython.double][::1]
    means: cython.const[cython.double][::1]
    squares: cython.const[cython.double][::1]
    lassos: cython.const[cython.double][::1]
    ridges: cython.const[cython.double][::1]
    coefficients: cython.double[::1]
    residuals: cython.double[::1]
    shift: cython.double
    total_weight: cython.double

    def __init__(self, problem: Any, coefficients: Any, residuals: Any) -> None:
        columns = problem.columns
        self.starts, self.rows, self.values = columns.starts, columns.indices, columns.values
        self.weights, self.means, self.squares = problem.weights, problem.means, problem.squares
        self.lassos, self.ridges = problem.penalty.lassos, problem.penalty.ridges
        self.coefficients, self.residuals = coefficients, residuals
        self.shift, self.total_weight = 0, np.sum(problem.weights)

    def sweep(self, chosen: cython.const[cython.int][::1]) -> float:
        """Give each chosen coefficient its best value in turn. Return the largest gain."""
        i: cython.Py_ssize_t
        j: cython.int
        at: cython.longlong
        product: cython.double
        best: cython.double
        change: cython.double
        largest: cython.double = 0
        with cython.nogil:
            for i in range(chosen.shape[0]):
                j = chosen[i]
                # The column's product with the residuals that the other columns leave.
                product = self.squares[j] * self.coefficients[j]
                product += self.shift * self.means[j] * self.total_weight
                for at in range(self.starts[j], self.starts[j + 1]):
                    product += (
                        self.weights[self.rows[at]]
                        * self.residuals[self.rows[at]]
                        * self.values[at]
                    )
                # Soft thresholding.
                best = max(fabs(product) - self.lassos[j] / 2, 0) / (
                    self.squares[j] + self.ridges[j]
                )
                change = (best if product > 0 else 0 - best) - self.coefficients[j]
                if change != 0:
                    self.coefficients[j] += change
                    self.shift += change * self.means[j]
                    for at in range(self.starts[j], self.starts[j + 1]):
                        self.residuals[self.rows[at]] -= change * self.values[at]
                    largest = max(largest, self.squares[j] * change * change)
        return float(largest)
