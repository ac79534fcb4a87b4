"""Minimising the logistic loss by a quasi-Newton method, L-BFGS, with a line search.

Each step goes along -H⁻¹ g, for the gradient g and an estimate of the Hessian H. The exact Hessian
replaces the estimate once the steps since the last one have cost as much as it does. So a small
problem gets Newton's method, and one with thousands of coefficients never builds a Hessian.
"""

from collections import deque
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.progress import tracked
from mlcli.learners.linear.likelihood import Likelihood

_RELATIVE_TOLERANCE = 1e-10
_SUFFICIENT_DECREASE = 1e-4
_LONGEST_STEP = 20
_REMEMBERED_STEPS = 10
_REMEMBERED_CELLS = 2**23
_SAMPLE_TOLERANCE = 1e-4
_SAMPLE_STRIDE = 8
_GOLDEN_FRACTION = 0.6180339887
# Costs, in evaluations of the gradient.
_USUAL_DESCENT = 15
_CHEAP_HESSIAN = 30
_TRIAL_OF_SAMPLE_HESSIAN = 4


class Descent(NamedTuple):
    parameters: Floats
    converged: bool


@dataclass(frozen=True)
class _Point:
    """Some parameters, with the loss and its gradient there."""

    parameters: Floats
    loss: float
    gradient: Floats

    @staticmethod
    def at(parameters: Floats, objective: Likelihood) -> "_Point":
        return _Point(parameters, *objective.evaluate(parameters))


class _Step(NamedTuple):
    """How the parameters moved (s), how the gradient changed (y), and the curvature s.y."""

    move: Floats
    change: Floats
    curvature: float


class _InverseHessian:
    """L-BFGS's estimate: a first guess, corrected by the latest steps.

    The guess is the `exact` inverse at some earlier point, or else that of the Hessian's diagonal.
    """

    def __init__(self, exact: Floats | None, diagonal: Floats) -> None:
        self.exact, self.diagonal = exact, diagonal
        self.steps: deque[_Step] = deque(
            maxlen=max(3, min(_REMEMBERED_STEPS, _REMEMBERED_CELLS // len(diagonal)))
        )
        self.scale = 1.0

    def learn(self, before: _Point, after: _Point) -> None:
        move = (after.parameters - before.parameters).ravel()
        change = (after.gradient - before.gradient).ravel()
        if (curvature := float(move @ change)) > 0:
            self.steps.append(_Step(move, change, curvature))
            if self.exact is None:
                self.scale = curvature / float(change @ (change / self.diagonal))

    def direction(self, gradient: Floats) -> Floats:
        """-H⁻¹ g, by the two-loop recursion."""
        direction, alphas = -gradient.ravel(), []
        for step in reversed(self.steps):
            alphas.append(step.move @ direction / step.curvature)
            direction -= alphas[-1] * step.change
        if self.exact is None:
            direction *= self.scale / self.diagonal
        else:
            direction = self.exact @ direction
        for step in self.steps:
            beta = step.change @ direction / step.curvature
            direction += (alphas.pop() - beta) * step.move
        return direction.reshape(gradient.shape)


def minimise(objective: Likelihood, iterations: int, tolerance: float) -> Descent:
    """Descend until the next step would lower the loss per row by less than `tolerance`.

    With a cheap Hessian the last digits cost a step or two, so `tolerance` is then ignored.
    """
    start, sample_inverse = _warm_start(objective, iterations)
    point, diagonal = _Point.at(start, objective), objective.diagonal().ravel()
    estimate = _InverseHessian(sample_inverse, diagonal)
    total_weight, hessian_cost = objective.design.weights.sum(), objective.hessian_cost()
    rounding = 1e-15 * total_weight
    negligible = rounding + tolerance * total_weight * (hessian_cost > _CHEAP_HESSIAN)
    # A sample's Hessian is often good enough to finish with, so it gets a few steps more.
    spent = 1 if sample_inverse is None else 1 - _TRIAL_OF_SAMPLE_HESSIAN
    for _ in tracked(range(iterations), None, "steps"):
        if spent >= hessian_cost:
            estimate = _InverseHessian(_exact_inverse(objective, point.parameters), diagonal)
            spent = 0
        direction = estimate.direction(point.gradient)
        decrease = -float((direction * point.gradient).sum())
        if decrease <= _RELATIVE_TOLERANCE * point.loss + negligible:
            return Descent(point.parameters + direction * (decrease > 0), converged=True)
        lower, evaluations = _line_search(objective, point, direction, decrease, rounding)
        if lower is None:
            return Descent(point.parameters, converged=True)
        estimate.learn(point, lower)
        point, spent = lower, spent + evaluations
    return Descent(point.parameters, converged=False)


def _line_search(
    objective: Likelihood, start: _Point, direction: Floats, decrease: float, rounding: float
) -> tuple[_Point | None, int]:
    """Shorten the step until it lowers the loss enough (Armijo's rule); count the evaluations.

    `decrease` is what the gradient predicts for a whole step. There is no point to return once the
    prediction is lost in `rounding`.
    """
    length = min(1.0, (_LONGEST_STEP + np.abs(start.parameters).max()) / np.abs(direction).max())
    evaluations = 0
    while True:
        trial = _Point.at(start.parameters + length * direction, objective)
        evaluations += 1
        if trial.loss <= start.loss - _SUFFICIENT_DECREASE * length * decrease:
            return trial, evaluations
        predicted = length * decrease
        if not predicted > rounding:
            return None, evaluations
        # Go to the lowest point of the parabola that fits both losses and the first slope.
        lowest = predicted / (2 * (trial.loss - start.loss + predicted))
        length *= lowest if lowest > 0.1 else 0.1


def _warm_start(objective: Likelihood, iterations: int) -> tuple[Floats, Floats | None]:
    """Parameters to start from and, if it is worth its cost, an inverse Hessian.

    With many rows, they are those of a fit to a sample.
    """
    classes = objective.classes
    if len(classes) < _SAMPLE_STRIDE * max(1000, 4 * objective.size):
        return objective.start(), None
    rows = _sample_rows(len(classes))
    if np.bincount(classes[rows], minlength=objective.class_count).min() < 2:
        return objective.start(), None
    design = objective.design.sample(rows, _SAMPLE_STRIDE)
    # A sample may be separable when the whole is not, so it always gets some penalty.
    least = np.append(design.deviations**2 * 0.01 * design.weights.mean(), 0)
    penalties = np.maximum(objective.penalties, least)
    sample = replace(objective, design=design, classes=classes[rows], penalties=penalties)
    parameters = minimise(sample, iterations, _SAMPLE_TOLERANCE).parameters
    affordable = sample.hessian_cost() < _SAMPLE_STRIDE * _USUAL_DESCENT
    return parameters, _exact_inverse(sample, parameters) if affordable else None


def _sample_rows(count: int) -> Ints:
    """One row in every few, at uneven steps, so that classes which take turns are all sampled."""
    rows = np.arange(0, count, _SAMPLE_STRIDE, dtype=np.int32)
    rows[:-1] += (np.arange(len(rows) - 1) * _GOLDEN_FRACTION % 1 * _SAMPLE_STRIDE).astype(np.int32)
    return rows


def _exact_inverse(objective: Likelihood, parameters: Floats) -> Floats:
    return np.asarray(np.linalg.inv(objective.hessian(parameters)))
