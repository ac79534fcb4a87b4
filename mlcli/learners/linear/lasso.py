"""The lasso, by coordinate descent (Friedman, Hastie and Tibshirani, 2010).

Least squares is solved one coefficient at a time. Logistic regression is a series of such
problems, each the quadratic that approximates one class's loss at the current scores.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, row_numbers
from mlcli.core.errors import note
from mlcli.core.limits import check_cells
from mlcli.core.sparse import Sparse
from mlcli.learners.linear.descent import Descent
from mlcli.learners.linear.design import Design
from mlcli.learners.linear.lasso_kernel import Coordinates
from mlcli.learners.linear.likelihood import Likelihood
from mlcli.learners.linear.solvers import Problem
from mlcli.learners.sums.blocks import row_blocks

_MOST_SWEEPS = 10_000
_MOST_REDUCED_SWEEPS = 200_000
_SWEEPS_PER_NEWTON_STEP = 50
_MOST_REDUCED_COLUMNS = 300
_LEAST_GAIN = 1e-16
"""As a share of the class's sum of squares."""
_LEAST_CURVATURE = 1e-5
_MOST_HALVINGS = 30


class Penalty(NamedTuple):
    """What each coefficient's size costs, and its square."""

    lassos: Floats
    ridges: Floats

    def of(self, coefficients: Floats) -> float:
        return float(self.lassos @ np.abs(coefficients) + self.ridges @ coefficients**2)


@dataclass(frozen=True)
class _Squares:
    """A least-squares problem. `squares` are weighted sums of squares about the `means`."""

    columns: Sparse
    weights: Floats
    means: Floats
    squares: Floats
    penalty: Penalty

    @staticmethod
    def of(
        columns: Sparse, weights: Floats, penalty: Penalty, *, centred: bool = True
    ) -> "_Squares":
        means = columns.times(weights) / weights.sum() * centred
        about_zero = replace(columns, values=columns.values**2).times(weights)
        squares = about_zero - weights.sum() * means**2
        return _Squares(columns, weights, means, squares * (squares > 1e-14 * about_zero), penalty)

    def descend(self, coefficients: Floats, residuals: Floats, least: float, sweeps: int) -> bool:
        """Improve `coefficients` until no change gains more than `least`, and say if that came.

        Between sweeps of all columns, those that are not zero are swept until they settle.
        """
        coordinates = Coordinates(self, coefficients, residuals.copy())
        chosen = everything = row_numbers(self.squares > 0)
        for _ in range(sweeps):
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
        weights, sweeps, centred = np.ones(len(target)), _MOST_REDUCED_SWEEPS, False
    else:
        columns, target = _by_column(design), problem.target
        scales = problem.scales.repeat(np.diff(columns.starts))
        columns = replace(columns, values=columns.values * scales)
        weights, sweeps, centred = design.weights, _MOST_SWEEPS, True
    penalty, solution = Penalty(np.full(width, lasso), np.full(width, ridge)), np.zeros(width)
    squares = _Squares.of(columns, weights, penalty, centred=centred)
    if not squares.descend(solution, target, _LEAST_GAIN * float(weights @ target**2), sweeps):
        note(f"linear had not converged after {sweeps:,} sweeps; raise lasso or ridge")
    return solution


def logistic_lasso(
    objective: Likelihood, lasso: float, iterations: int, tolerance: float
) -> Descent:
    """Take a Newton step for each class in turn, until a whole round gains next to nothing."""
    fit = _LogisticFit(objective, lasso)
    least = max(tolerance / 1000, 1e-14) * objective.design.weights.sum()
    for _ in range(iterations):
        if sum(fit.improve(label, least / 100) for label in range(objective.scored)) <= least:
            return Descent(fit.parameters(), converged=True)
    return Descent(fit.parameters(), converged=False)


class _LogisticFit:
    """Each scored class's coefficients, and the scores that all classes give the rows."""

    def __init__(self, objective: Likelihood, lasso: float) -> None:
        design = objective.design
        self.columns, self.weights, self.classes = (
            _by_column(design),
            design.weights,
            objective.classes,
        )
        self.penalty = Penalty(np.full(design.width, lasso), objective.penalties[:-1])
        self.coefficients = np.zeros((objective.scored, design.width))
        self.scores = np.zeros((objective.class_count, len(self.classes)))
        self.scores[: objective.scored] = objective.start()[:, -1:]

    def parameters(self) -> Floats:
        """The design's columns are centred, so an intercept is the mean score."""
        means = np.average(self.scores[: len(self.coefficients)], 1, self.weights)
        return np.column_stack([self.coefficients, means])

    def improve(self, label: int, least: float) -> float:
        """One step of iteratively reweighted least squares for one class. Return what it gained."""
        is_own, before = self.classes == label, self.coefficients[label]
        others = np.delete(self.scores, label, axis=0)
        top = others.max(axis=0)
        log_odds = self.scores[label] - top - np.log(np.exp(others - top).sum(axis=0))
        shares = np.exp(-np.logaddexp(0, -log_odds))
        curvatures = np.maximum(shares * (1 - shares), _LEAST_CURVATURE)
        weights, residuals = self.weights * curvatures / 2, (is_own - shares) / curvatures
        offset = np.average(residuals, weights=weights)
        squares, after = _Squares.of(self.columns, weights, self.penalty), before.copy()
        squares.descend(after, residuals - offset, least, _SWEEPS_PER_NEWTON_STEP)
        step = after - before
        moves = self.columns.transposed_times(step) + (offset - squares.means @ step)

        def loss(length: float) -> float:
            """But for a part that this class's score does not change."""
            margins = np.where(is_own, 1, -1) * (log_odds + length * moves)
            return float(self.weights @ np.logaddexp(0, -margins)) + self.penalty.of(
                before + length * step
            )

        start = loss(0)
        for length in 0.5 ** np.arange(_MOST_HALVINGS):
            if (gain := start - loss(length)) > 0:
                self.coefficients[label] += length * step
                self.scores[label] += length * moves
                return gain
        return 0


def _by_column(design: Design) -> Sparse:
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
