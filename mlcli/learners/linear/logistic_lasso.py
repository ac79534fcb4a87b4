"""Logistic regression with a lasso, by proximal Newton steps.

Each step approximates the loss by a quadratic, and minimises that plus the penalty by coordinate
descent: for all classes at once if the Hessian is small, and otherwise for one class at a time.
"""

from collections.abc import Callable

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.progress import tracked
from mlcli.core.sparse import Sparse
from mlcli.learners.linear.descent import Descent
from mlcli.learners.linear.lasso import Penalty, Squares, by_column
from mlcli.learners.linear.likelihood import Likelihood

_MOST_JOINT_PARAMETERS = 600
_SWEEPS_PER_JOINT_STEP = 2_000
_SWEEPS_PER_NEWTON_STEP = 50
_LEAST_CURVATURE = 1e-5
_MOST_HALVINGS = 30


def logistic_lasso(
    objective: Likelihood, lasso: float, iterations: int, tolerance: float
) -> Descent:
    """Take steps until a whole round gains a hundredth of `tolerance` per row, or less."""
    is_small = objective.size <= _MOST_JOINT_PARAMETERS
    fit = (_AllClasses if is_small else _ClassByClass)(objective, lasso)
    least = max(tolerance / 100, 1e-14) * objective.design.weights.sum()
    for _ in tracked(range(iterations), None, "steps"):
        if fit.improve(least / 1000) <= least:
            return Descent(fit.parameters(), converged=True)
    return Descent(fit.parameters(), converged=False)


def _backtrack(loss: Callable[[float], float]) -> tuple[float, float]:
    """The first of the lengths 1, 1/2, 1/4, ... that lowers the loss, and by how much."""
    start = loss(0)
    for halvings in range(_MOST_HALVINGS):
        if (gain := start - loss(0.5**halvings)) > 0:
            return 0.5**halvings, gain
    return 0, 0


class _AllClasses:
    """With the Hessian H = 2 R'R, the quadratic is a least-squares problem in the columns of R."""

    def __init__(self, objective: Likelihood, lasso: float) -> None:
        self.objective, self.point = objective, objective.start()
        lassos = np.tile(np.append(np.full(objective.design.width, lasso), 0), objective.scored)
        # The objective has the ridge in it already.
        self.penalty = Penalty(lassos, np.zeros(objective.size))

    def parameters(self) -> Floats:
        return self.point

    def improve(self, least: float) -> float:
        """One step, solved until no coordinate gains more than `least`. Return what it gained."""
        values, vectors = np.linalg.eigh(self.objective.hessian(self.point) / 2)
        roots, after = np.sqrt(np.maximum(values, 1e-12 * values[-1])), self.point.flatten()
        residuals = -(self.objective.evaluate(self.point)[1].ravel() @ vectors) / (2 * roots)
        columns = Sparse.of_dense((vectors * roots).T)
        squares = Squares.of(columns, np.ones(len(roots)), self.penalty, centred=False)
        squares.descend(after, residuals, least, _SWEEPS_PER_JOINT_STEP)
        step = after.reshape(self.point.shape) - self.point

        def loss(length: float) -> float:
            trial = self.point + length * step
            return self.objective.evaluate(trial)[0] + self.penalty.of(trial.ravel())

        length, gain = _backtrack(loss)
        self.point = self.point + length * step
        return gain


class _ClassByClass:
    """Each scored class's coefficients, and the scores that all classes give the rows."""

    def __init__(self, objective: Likelihood, lasso: float) -> None:
        design = objective.design
        self.columns, self.weights, self.classes = (
            by_column(design),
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

    def improve(self, least: float) -> float:
        return sum(self._improve(label, least) for label in range(len(self.coefficients)))

    def _improve(self, label: int, least: float) -> float:
        """One step of iteratively reweighted least squares for one class. Return what it gained."""
        is_own, before = self.classes == label, self.coefficients[label]
        others = np.delete(self.scores, label, axis=0)
        top = others.max(axis=0)
        log_odds = self.scores[label] - top - np.log(np.exp(others - top).sum(axis=0))
        shares = np.exp(-np.logaddexp(0, -log_odds))
        curvatures = np.maximum(shares * (1 - shares), _LEAST_CURVATURE)
        weights, residuals = self.weights * curvatures / 2, (is_own - shares) / curvatures
        offset = np.average(residuals, weights=weights)
        squares, after = Squares.of(self.columns, weights, self.penalty), before.copy()
        squares.descend(after, residuals - offset, least, _SWEEPS_PER_NEWTON_STEP)
        step = after - before
        moves = self.columns.transposed_times(step) + (offset - squares.means @ step)

        def loss(length: float) -> float:
            """But for a part that this class's score does not change."""
            margins = np.where(is_own, 1, -1) * (log_odds + length * moves)
            return float(self.weights @ np.logaddexp(0, -margins)) + self.penalty.of(
                before + length * step
            )

        length, gain = _backtrack(loss)
        self.coefficients[label] += length * step
        self.scores[label] += length * moves
        return gain
