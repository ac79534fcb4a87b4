"""The solver for any kernel: optimise a working set of rows, update all errors, and repeat.

This is the decomposition of Joachims, "Making large-scale SVM learning practical" (1999). Only the
working set's kernel values are held, and only rows whose coefficient moved cost a line of the Gram
matrix, so memory grows with the rows and not with their square.
"""

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.learners.svm.dual import Dual, Solver
from mlcli.learners.svm.gram import Cache, Gram
from mlcli.learners.svm.smo_kernel import Pairs

_NO_SLOPE = 1e149
_WORKING_SET = 192
_PROGRESS = 0.1
"""A working set is left once its gap is this share of what the whole problem's was."""
_STEPS_PER_ROUND = 20_000
_STEPS_PER_ROW = 1000
_LEAST_STEP_LIMIT = 2_000_000


class Smo(Solver):
    """For a problem so small that all its rows are the working set."""

    def __init__(self, dual: Dual, table: Floats) -> None:
        super().__init__(dual)
        self._table = table

    def reset(self) -> None:
        super().reset()
        self._errors = -self.dual.targets

    def outputs(self, rows: Ints) -> Floats:
        return self._errors[rows] + self.dual.targets[rows] + self.intercept

    def _begin(self) -> None:
        self._steps_left = max(_STEPS_PER_ROW * len(self.betas), _LEAST_STEP_LIMIT)

    def _is_exhausted(self) -> bool:
        return self._steps_left <= 0

    def _improve(self, tolerance: float) -> bool:
        pairs = Pairs(self._table, self.betas, self._errors, self.lows, self.highs, self.epsilon)
        self._steps_left -= pairs.improve(tolerance, _STEPS_PER_ROUND)
        self._place_intercept(pairs.least_rising, pairs.most_falling)
        return bool(pairs.gap <= tolerance)

    def _place_intercept(self, least_rising: float, most_falling: float) -> None:
        """It puts the free rows on the margin, or else lies midway in the range that is left."""
        ends = [slope for slope in (least_rising, most_falling) if abs(slope) < _NO_SLOPE]
        self.intercept = -sum(ends) / max(len(ends), 1)


class WorkingSets(Smo):
    def __init__(self, dual: Dual, gram: Gram) -> None:
        Solver.__init__(self, dual)
        self._gram, self._cache, self._working = gram, Cache(gram), np.empty(0, np.int32)

    def _improve(self, tolerance: float) -> bool:
        rising, falling = self._slopes()
        least, most = float(rising.min()), float(falling.max())
        self._place_intercept(least, most)
        if most - least <= tolerance:
            return True
        rows = self._working = self._working_set(rising, falling)
        table, betas, errors = self._gram.among(rows), self.betas[rows], self._errors[rows]
        pairs = Pairs(table, betas, errors, self.lows[rows], self.highs[rows], self.epsilon)
        steps = pairs.improve(max(tolerance / 2, _PROGRESS * (most - least)), _STEPS_PER_ROUND)
        self._steps_left -= max(steps, len(rows))
        changes = betas - self.betas[rows]
        moved = changes != 0
        self._cache.add(rows[moved], changes[moved], self._errors)
        self.betas[rows], self._errors[rows] = betas, errors
        return False

    def _slopes(self) -> tuple[Floats, Floats]:
        """The objective's slope as each coefficient rises and falls; infinite where it cannot."""
        betas, up, down = self.betas, self._errors, self._errors
        if self.epsilon:
            up = up + np.where(betas >= 0, self.epsilon, -self.epsilon)
            down = down + np.where(betas > 0, self.epsilon, -self.epsilon)
        return np.where(betas < self.highs, up, np.inf), np.where(betas > self.lows, down, -np.inf)

    def _working_set(self, rising: Floats, falling: Floats) -> Ints:
        """The rows most out of order, and some of the last set's free rows, against zigzagging."""
        last = self._working
        kept = last[rising[last] == falling[last]]
        kept = kept[:: -(-len(kept) // (_WORKING_SET // 2)) or 1]
        each_way = (_WORKING_SET - len(kept)) // 2
        chosen = np.zeros(len(rising), bool)
        chosen[kept] = True
        for slopes in rising, -falling:
            slopes[chosen] = np.inf
            chosen[np.argpartition(slopes, each_way)[:each_way]] = True
        return row_numbers(chosen)
