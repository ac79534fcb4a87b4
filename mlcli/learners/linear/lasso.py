"""The lasso, by coordinate descent (Friedman, Hastie and Tibshirani, 2010)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, row_numbers
from mlcli.core.errors import note
from mlcli.core.limits import check_cells
from mlcli.core.progress import tracked
from mlcli.core.sparse import Sparse
from mlcli.learners.linear.design import Design
from mlcli.learners.linear.lasso_kernel import Coordinates
from mlcli.learners.linear.solvers import Problem
from mlcli.learners.sums.blocks import row_blocks

_MOST_SWEEPS = 10_000
_MOST_VISITS = 2 * 10**9
_MOST_REDUCED_COLUMNS = 1_000
_LEAST_GAIN = 1e-15
"""As a share of the class's sum of squares."""


class Penalty(NamedTuple):
    """What each coefficient's size costs, and its square."""

    lassos: Floats
    ridges: Floats

    def of(self, coefficients: Floats) -> float:
        return float(self.lassos @ np.abs(coefficients) + self.ridges @ coefficients**2)


@dataclass(frozen=True)
class Squares:
    """A least-squares problem. `squares` are weighted sums of squares about the `means`."""

    columns: Sparse
    weights: Floats
    means: Floats
    squares: Floats
    penalty: Penalty

    @staticmethod
    def of(
        columns: Sparse, weights: Floats, penalty: Penalty, *, centred: bool = True
    ) -> "Squares":
        means = columns.times(weights) / weights.sum() * centred
        about_zero = replace(columns, values=columns.values**2).times(weights)
        squares = about_zero - weights.sum() * means**2
        return Squares(columns, weights, means, squares * (squares > 1e-14 * about_zero), penalty)

    def descend(self, coefficients: Floats, residuals: Floats, least: float, sweeps: int) -> bool:
        """Improve `coefficients` until no change gains more than `least`, and say if that came.

        Between sweeps of all columns, those that are not zero are swept until they settle.
        """
        coordinates = Coordinates(self, coefficients, residuals.copy())
        chosen = everything = row_numbers(self.squares > 0)
        for _ in tracked(range(sweeps), None, "sweeps"):
            has_settled = coordinates.sweep(chosen) <= least
            if chosen is everything:
                if has_settled:
                    return True
                chosen = everything[coefficients[everything] != 0]
            elif has_settled:
                chosen = everything
        return False


def least_squares_lasso(problem: Problem, lasso: float, ridge: float) -> Floats:
    """The coefficients of the standardised columns, as `Problem.solve` gives them."""
    design, width = problem.design, problem.design.width
    if width < min(len(problem.target), _MOST_REDUCED_COLUMNS):
        # The QR factors' triangle has the same squared errors in far fewer rows.
        triangle = problem.triangle(problem.weighted)
        columns, target = Sparse.of_dense(triangle[:, :-1]), triangle[:, -1]
        weights, centred = np.ones(len(target)), False
    else:
        columns, target = by_column(design), problem.target
        scales = problem.scales.repeat(np.diff(columns.starts))
        columns = replace(columns, values=columns.values * scales)
        weights, centred = design.weights, True
    penalty, solution = Penalty(np.full(width, lasso), np.full(width, ridge)), np.zeros(width)
    squares = Squares.of(columns, weights, penalty, centred=centred)
    sweeps = max(_MOST_SWEEPS, _MOST_VISITS // (len(columns.values) + 10_000))
    if not squares.descend(solution, target, _LEAST_GAIN * float(weights @ target**2), sweeps):
        note(f"linear had not converged after {sweeps:,} sweeps; raise lasso or ridge")
    return solution


def by_column(design: Design) -> Sparse:
    """The design's columns, each up to a constant, with a line per column."""
    count, binary = len(design.target), design.indicators
    if design.sparse:
        terms = design.sparse.stored.transposed()
    else:
        check_cells(count, 4 * len(design.terms), "the lasso", design.data.source)
        terms = Sparse.of_dense(design.block(slice(0, count)).terms.values.T)
    cells = []
    for rows in row_blocks(count, len(binary)):
        ones = np.empty((len(binary), rows.stop - rows.start))
        binary.expand(binary.slots.in_rows(design.data, rows), ones)
        columns, places = np.nonzero(ones)
        cells.append((columns, places + rows.start, ones[columns, places]))
    columns, places, values = map(np.concatenate, zip(*cells, strict=True))
    return terms.stacked(Sparse.of_cells(columns, places, values, (len(binary), count)))
