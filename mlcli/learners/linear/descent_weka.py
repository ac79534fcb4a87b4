"""The path of WEKA's optimiser: BFGS, with the line search of Dennis and Schnabel (1983).

Its tolerances are absolute, so it stops well short of a flat optimum, and where it stops decides
the model.
"""

import math
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.learners.linear.descent import Descent
from mlcli.learners.linear.likelihood import Likelihood

MOST_PARAMETERS = 3_000
_TOLERANCE = 2.0**-26
_STEPS_PER_RESTART = 200
_SUFFICIENT_DECREASE = 1e-4
_CURVATURE = 0.9
_SHORTEST_MOVE = 1e-6


class _Trial(NamedTuple):
    """The point at some `length` along a direction, with the loss and its gradient there."""

    length: float
    parameters: Floats
    loss: float
    gradient: Floats


_Evaluate = Callable[[Floats], tuple[float, Floats]]


def descend_as_weka(objective: Likelihood, most_steps: int | None) -> Descent:
    """Without `most_steps`, the estimate of the inverse Hessian starts anew every 200 steps."""
    deviations = objective.design.deviations
    units = np.append(np.where(deviations > 0, deviations, 1), 1)

    def evaluate(standardised: Floats) -> tuple[float, Floats]:
        loss, gradient = objective.evaluate(standardised.reshape(-1, len(units)) / units)
        return loss, (gradient / units).ravel()

    start, logs = np.zeros((objective.scored, len(units))), np.log1p(np.bincount(objective.classes))
    start[:, -1] = logs[: objective.scored] - logs[objective.scored :].sum()
    point, inverse = _Trial(0, start.ravel(), *evaluate(start)), np.eye(start.size)
    for step in count(1):
        direction = -(inverse @ point.gradient)
        before, point = point, _LineSearch(evaluate, point, direction).run()
        move, change = point.parameters - before.parameters, point.gradient - before.gradient
        if _has_converged(point, direction, move, change) or step == most_steps:
            break
        if most_steps is None and step % _STEPS_PER_RESTART == 0:
            inverse = np.eye(start.size)
        else:
            _update(inverse, move, change)
    return Descent(point.parameters.reshape(start.shape) / units, step != most_steps)


def _has_converged(point: _Trial, direction: Floats, move: Floats, change: Floats) -> bool:
    slopes = np.abs(point.gradient) * np.maximum(np.abs(direction), 1) / max(abs(point.loss), 1)
    return (
        not min(abs(float(change @ move)), _relative(move, point), float(slopes.max()))
        >= _TOLERANCE
    )


def _relative(move: Floats, point: _Trial) -> float:
    return float((np.abs(move) / np.maximum(np.abs(point.parameters), 1)).max())


def _update(inverse: Floats, move: Floats, change: Floats) -> None:
    """The BFGS formula, unless the curvature is too small to trust."""
    curvature = change @ move
    if curvature >= _TOLERANCE * max(math.sqrt((move @ move) * (change @ change)), 1):
        bent = inverse @ change / curvature
        half = move * (1 + change @ bent) / (2 * curvature) - bent
        inverse += np.column_stack([move, half]) @ np.vstack([half, move])


class _LineSearch:
    """Finds a length that lowers the loss enough, and at which the slope has flattened enough."""

    def __init__(self, evaluate: _Evaluate, start: _Trial, direction: Floats) -> None:
        self.evaluate, self.start, self.direction = evaluate, start._replace(length=0), direction
        self.slope, self.reach = self._slope_at(start), _relative(direction, start)

    def run(self) -> _Trial:
        if not (abs(self.slope) > _TOLERANCE and self.reach > _TOLERANCE):
            return self.start
        earlier, trial = None, self._at(1)
        while not self._is_low(trial):
            if not trial.length >= _SHORTEST_MOVE / self.reach:
                return self.start
            earlier, trial = trial, self._at(self._shorter(trial, earlier))
        if earlier is None:
            while self._is_low(trial) and not self._is_flat(trial):
                earlier, trial = trial, self._at(2 * trial.length)
        if earlier is None or (self._is_low(trial) and self._is_flat(trial)):
            return trial
        return self._between(*sorted([earlier, trial], key=lambda each: each.length))

    def _shorter(self, last: _Trial, earlier: _Trial | None) -> float:
        """The lowest point of the parabola through one trial, or of the cubic through two."""

        def bend(trial: _Trial) -> float:
            return (trial.loss - self.start.loss - trial.length * self.slope) / trial.length**2

        if earlier is None:
            length = -self.slope / (2 * bend(last))
        else:
            cubic = (bend(last) - bend(earlier)) / (last.length - earlier.length)
            square = bend(last) - cubic * last.length
            root = math.sqrt(max(square * square - 3 * cubic * self.slope, 0))
            length = (root - square) / (3 * cubic) if cubic else -self.slope / (2 * square)
            length = min(length, last.length / 2)
        return length if length > last.length / 10 else last.length / 10

    def _between(self, low: _Trial, high: _Trial) -> _Trial:
        while (width := high.length - low.length) >= _SHORTEST_MOVE / self.reach:
            slope = self._slope_at(low)
            rise = high.loss - low.loss - slope * width
            share = -slope * width / (2 * rise) if rise else 1
            trial = self._at(low.length + width * (min(share, 1) if share > 0.2 else 0.2))
            if not self._is_low(trial):
                if trial.length >= high.length:
                    break
                high = trial
            elif self._is_flat(trial):
                return trial
            else:
                low = trial
        return low

    def _at(self, length: float) -> _Trial:
        parameters = self.start.parameters + length * self.direction
        return _Trial(length, parameters, *self.evaluate(parameters))

    def _slope_at(self, trial: _Trial) -> float:
        return float(trial.gradient @ self.direction)

    def _is_low(self, trial: _Trial) -> bool:
        return trial.loss <= self.start.loss + _SUFFICIENT_DECREASE * trial.length * self.slope

    def _is_flat(self, trial: _Trial) -> bool:
        return self._slope_at(trial) >= _CURVATURE * self.slope
