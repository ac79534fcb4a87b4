"""Minimising the logistic loss by L-BFGS, helped by the exact Hessian whenever that pays.

The Hessian is rebuilt once the steps since the last one have cost as much as it does. So a small
problem gets Newton's method, and one with thousands of coefficients never builds a Hessian.
"""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.learners.linear.likelihood import Likelihood

_TOLERANCE = 1e-10
_SAMPLE_TOLERANCE = 1e-4
_SAMPLE_STRIDE = 8
_LONGEST_STEP = 20
_HISTORY = 10
_USUAL_STEPS = 15
_CHEAP_HESSIAN = 30


@dataclass(frozen=True)
class Descent:
    parameters: Floats
    inverse: Floats | None
    """Of the last Hessian."""
    converged: bool


class _Curvature:
    """An estimate of the inverse Hessian: a first guess, corrected by the latest steps."""

    def __init__(self, inverse: Floats | None, diagonal: Floats) -> None:
        self.inverse, self.diagonal = inverse, diagonal
        self.history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_HISTORY)
        self.scale = 1.0

    def learn(self, step: Floats, change: Floats) -> None:
        if (product := float(step @ change)) > 0:
            self.history.append((step, change, product))
            if self.inverse is None:
                self.scale = product / float(change @ (change / self.diagonal))

    def direction(self, gradient: Floats) -> Floats:
        direction, shares = -gradient, []
        for step, change, product in reversed(self.history):
            shares.append(step @ direction / product)
            direction -= shares[-1] * change
        if self.inverse is None:
            direction *= self.scale / self.diagonal
        else:
            direction = self.inverse @ direction
        for step, change, product in self.history:
            direction += (shares.pop() - change @ direction / product) * step
        return direction


def minimise(objective: Likelihood, iterations: int, tolerance: float) -> Descent:
    """Stop when the next step promises to lower the loss per row by less than `tolerance`.

    With a cheap Hessian the last digits cost a step or two, so go on until they are right.
    """
    start = _rough_start(objective, iterations)
    parameters, diagonal = start.parameters, objective.diagonal().ravel()
    curvature = _Curvature(start.inverse, diagonal)
    loss, gradient = objective.evaluate(parameters)
    rounding = 1e-15 * objective.design.weights.sum()
    price = objective.hessian_cost()
    enough = rounding + tolerance * objective.design.weights.sum() * (price > _CHEAP_HESSIAN)
    # A sample's Hessian is often good enough to finish with.
    spent = 1.0 if start.inverse is None else -3.0
    for _ in range(iterations):
        if spent >= price:
            curvature = _Curvature(_inverse_hessian(objective, parameters), diagonal)
            spent = 0
        direction = curvature.direction(gradient.ravel()).reshape(parameters.shape)
        promise = -float((direction * gradient).sum())
        if promise <= _TOLERANCE * loss + enough:
            return Descent(parameters + direction * (promise > 0), curvature.inverse, True)
        length = min(1.0, (_LONGEST_STEP + np.abs(parameters).max()) / np.abs(direction).max())
        while True:
            trial = parameters + length * direction
            trial_loss, trial_gradient = objective.evaluate(trial)
            spent += 1
            if trial_loss <= loss - 1e-4 * length * promise:
                break
            if not length * promise > rounding:
                return Descent(parameters, curvature.inverse, True)
            parabola = length * promise / (2 * (trial_loss - loss + length * promise))
            length *= parabola if parabola > 0.1 else 0.1
        curvature.learn((trial - parameters).ravel(), (trial_gradient - gradient).ravel())
        parameters, loss, gradient = trial, trial_loss, trial_gradient
    return Descent(parameters, curvature.inverse, False)


def _rough_start(objective: Likelihood, iterations: int) -> Descent:
    """With many rows, first fit a sample of each class."""
    classes = objective.classes
    if len(classes) < _SAMPLE_STRIDE * max(1000, 4 * objective.size):
        return Descent(objective.start(), None, False)
    rows = np.arange(0, len(classes), _SAMPLE_STRIDE, dtype=np.int32)
    # Uneven steps, so that classes which take turns in the file are all sampled.
    rows[:-1] += (np.arange(len(rows) - 1) * 0.6180339887 % 1 * _SAMPLE_STRIDE).astype(np.int32)
    if np.bincount(classes[rows], minlength=objective.class_count).min() < 2:
        return Descent(objective.start(), None, False)
    design = objective.design.sample(rows, _SAMPLE_STRIDE)
    # A sample may be separable when the whole is not.
    least = np.append(design.deviations**2 * 0.01 * design.weights.mean(), 0)
    penalties = np.maximum(objective.penalties, least)
    sample = replace(objective, design=design, classes=classes[rows], penalties=penalties)
    parameters = minimise(sample, iterations, _SAMPLE_TOLERANCE).parameters
    affordable = sample.hessian_cost() < _SAMPLE_STRIDE * _USUAL_STEPS
    return Descent(parameters, _inverse_hessian(sample, parameters) if affordable else None, False)


def _inverse_hessian(objective: Likelihood, parameters: Floats) -> Floats:
    return np.asarray(np.linalg.inv(objective.hessian(parameters)))
