"""One pass of dual coordinate descent, for the linear kernel."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython


@cython.final
@cython.cclass
class Sweep:
    """Changes a `Descent`'s `betas` and `weights` in place, one coefficient at a time.

    The intercept moves as the weight of one more coordinate, whose square is `stiffness`.
    """

    starts: cython.const[cython.longlong][::1]
    columns: cython.const[cython.int][::1]
    values: cython.const[cython.double][::1]
    curvatures: cython.const[cython.double][::1]
    targets: cython.const[cython.double][::1]
    lows: cython.const[cython.double][::1]
    highs: cython.const[cython.double][::1]
    betas: cython.double[::1]
    weights: cython.double[::1]
    epsilon: cython.double
    stiffness: cython.double
    intercept = cython.declare(cython.double, visibility="public")
    imbalance = cython.declare(cython.double, visibility="public")
    violation = cython.declare(cython.double, visibility="readonly")

    def __init__(self, descent: Any) -> None:
        points = descent.points
        self.starts, self.columns, self.values = points.starts, points.indices, points.values
        self.curvatures, self.stiffness = descent.curvatures, descent.stiffness
        self.targets, self.epsilon = descent.dual.targets, descent.epsilon
        self.lows, self.highs = descent.lows, descent.highs
        self.betas, self.weights = descent.betas, descent.weights
        self.intercept, self.imbalance = descent.intercept, descent.betas.sum()

    def visit(self, rows: cython.int[::1], settled: cython.double) -> int:
        """Give each row its best coefficient, and note the steepest slope as `violation`.

        Rows that a slope beyond `settled` holds in place are dropped. The others are moved to the
        front of `rows`, and counted.
        """
        kept: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        row: cython.int
        beta: cython.double
        error: cython.double
        pull_up: cython.double
        pull_down: cython.double
        pull: cython.double
        self.violation = 0
        with cython.nogil:
            for i in range(rows.shape[0]):
                row = rows[i]
                beta, error = self.betas[row], self._output(row) - self.targets[row]
                pull_up = -error - (self.epsilon if beta >= 0 else -self.epsilon)
                pull_down = error + (self.epsilon if beta > 0 else -self.epsilon)
                pull_up = pull_up if beta < self.highs[row] else -1e300
                pull_down = pull_down if beta > self.lows[row] else -1e300
                pull = max(pull_up, pull_down)
                if pull < -settled:
                    continue
                rows[kept] = row
                kept += 1
                if pull > 0:
                    self.violation = max(self.violation, pull)
                    self._move(row, (pull if pull_up > 0 else -pull) / self.curvatures[row])
        return kept

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _output(self, row: cython.int) -> cython.double:
        cell: cython.longlong
        output: cython.double = self.intercept
        for cell in range(self.starts[row], self.starts[row + 1]):
            output += self.values[cell] * self.weights[self.columns[cell]]
        return output

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _move(self, row: cython.int, step: cython.double) -> cython.void:
        """Take the step, but no further than a bound, or than zero, where the slope changes."""
        cell: cython.longlong
        old: cython.double = self.betas[row]
        ceiling: cython.double = 0 if old < 0 else self.highs[row]
        floor: cython.double = 0 if old > 0 else self.lows[row]
        self.betas[row] = min(max(old + step, floor), ceiling)
        step = self.betas[row] - old
        for cell in range(self.starts[row], self.starts[row + 1]):
            self.weights[self.columns[cell]] += step * self.values[cell]
        self.intercept += step * self.stiffness
        self.imbalance += step
