"""Sequential minimal optimisation: raise one coefficient, and lower another by as much.

The pair is chosen with second-order information, as in Fan, Chen and Lin, "Working set selection
using second order information for training support vector machines" (2005).
"""

# mypy: disable-error-code="valid-type, no-any-return, index"
from typing import Any

import cython
import numpy as np

Real = cython.fused_type(cython.float, cython.double)
BARRED = cython.declare(cython.double, 1e150)
LEAST_CURVATURE = cython.declare(cython.double, 1e-12)
SNAP = cython.declare(cython.double, 1e-12)
"""A step within this share of a bound goes all the way, so rounding leaves no row barely free."""


@cython.final
@cython.cclass
class Pairs:
    """Minimises the dual over some rows, whose `table` of kernel values is known.

    `errors` are the outputs, without the intercept, less the targets. The objective's slope is
    `errors + up` as a coefficient rises, and `errors + down` as it falls. At the minimum no
    rising slope is below a falling one. `betas` and `errors` are changed in place.
    """

    table: cython.const[cython.double][:, ::1]
    diagonal: cython.double[::1]
    betas: cython.double[::1]
    errors: cython.double[::1]
    lows: cython.const[cython.double][::1]
    highs: cython.const[cython.double][::1]
    up: cython.double[::1]
    down: cython.double[::1]
    epsilon: cython.double
    gap = cython.declare(cython.double, visibility="readonly")
    least_rising = cython.declare(cython.double, visibility="readonly")
    most_falling = cython.declare(cython.double, visibility="readonly")

    def __init__(
        self, table: Any, betas: Any, errors: Any, lows: Any, highs: Any, epsilon: float
    ) -> None:
        row: cython.Py_ssize_t
        self.table, self.diagonal = table, table.diagonal().copy()
        self.betas, self.errors, self.lows, self.highs = betas, errors, lows, highs
        self.up, self.down, self.epsilon = np.empty(len(betas)), np.empty(len(betas)), epsilon
        for row in range(self.betas.shape[0]):
            self._set(row, self.betas[row])

    def improve(self, tolerance: cython.double, most_steps: cython.Py_ssize_t) -> int:
        """Step until no two slopes are out of order by more than `tolerance`; count the steps."""
        steps: cython.Py_ssize_t = 0
        riser: cython.Py_ssize_t
        faller: cython.Py_ssize_t
        with cython.nogil:
            while steps < most_steps:
                riser = self._steepest_riser()
                faller = self._best_partner(riser)
                if self.gap <= tolerance:
                    break
                self._step(riser, faller)
                steps += 1
        return steps

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _set(self, row: cython.Py_ssize_t, beta: cython.double) -> cython.void:
        self.betas[row] = beta
        self.up[row] = self.epsilon if beta >= 0 else -self.epsilon
        self.down[row] = self.epsilon if beta > 0 else -self.epsilon
        if beta >= self.highs[row]:
            self.up[row] = BARRED
        if beta <= self.lows[row]:
            self.down[row] = -BARRED

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _steepest_riser(self) -> cython.Py_ssize_t:
        row: cython.Py_ssize_t
        best: cython.Py_ssize_t = 0
        least: cython.double = BARRED
        for row in range(self.errors.shape[0]):
            if self.errors[row] + self.up[row] < least:
                best, least = row, self.errors[row] + self.up[row]
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _best_partner(self, riser: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The row whose fall gains most, gap^2 / curvature. Also finds the widest `gap`."""
        row: cython.Py_ssize_t
        best: cython.Py_ssize_t = 0
        rising: cython.double = self.errors[riser] + self.up[riser]
        own: cython.double = self.diagonal[riser] + LEAST_CURVATURE
        most: cython.double = 0
        highest: cython.double = -BARRED
        falling: cython.double
        gap: cython.double
        curvature: cython.double
        for row in range(self.errors.shape[0]):
            falling = self.errors[row] + self.down[row]
            gap = falling - rising
            curvature = abs(own + self.diagonal[row] - 2 * self.table[riser, row])
            # One test, and no division, for the many rows that are no better.
            if gap * abs(gap) > most * curvature:
                best, most = row, gap * gap / max(curvature, LEAST_CURVATURE)
            highest = max(highest, falling)
        self.least_rising, self.most_falling, self.gap = rising, highest, highest - rising
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _step(self, riser: cython.Py_ssize_t, faller: cython.Py_ssize_t) -> cython.void:
        """Newton's step, cut short at a bound, or at zero, where the slope changes."""
        row: cython.Py_ssize_t
        ceiling: cython.double = 0 if self.betas[riser] < 0 else self.highs[riser]
        floor: cython.double = 0 if self.betas[faller] > 0 else self.lows[faller]
        headroom: cython.double = ceiling - self.betas[riser]
        legroom: cython.double = self.betas[faller] - floor
        gap: cython.double = (
            self.errors[faller] + self.down[faller] - self.errors[riser] - self.up[riser]
        )
        curvature: cython.double = (
            self.diagonal[riser] + self.diagonal[faller] - 2 * self.table[riser, faller]
        )
        step: cython.double = min(gap / max(curvature, LEAST_CURVATURE), headroom, legroom)
        self._set(riser, ceiling if step >= headroom * (1 - SNAP) else self.betas[riser] + step)
        self._set(faller, floor if step >= legroom * (1 - SNAP) else self.betas[faller] - step)
        for row in range(self.errors.shape[0]):
            self.errors[row] += step * (self.table[riser, row] - self.table[faller, row])


def add_lines(
    table: Real[:, ::1],
    lines: cython.const[cython.int][::1],
    factors: cython.const[cython.double][::1],
    sums: cython.double[::1],
) -> None:
    """`sums += factors @ table[lines]`, in double precision and with no copy."""
    i: cython.Py_ssize_t
    column: cython.Py_ssize_t
    line: cython.Py_ssize_t
    factor: cython.double
    with cython.nogil:
        for i in range(lines.shape[0]):
            line, factor = lines[i], factors[i]
            for column in range(sums.shape[0]):
                sums[column] += factor * cython.cast(cython.double, table[line, column])
