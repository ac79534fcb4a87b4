"""The solver for any kernel: optimise a working set of rows, update all errors, and repeat.

This is the decomposition of Joachims, "Making large-scale SVM learning practical" (1999). Only the
working set's kernel values are held, and only rows whose coefficient moved cost a line of the Gram
matrix, so memory grows with the rows and not with their square.
"""

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.learners.svm.dual import Dual, Solver
from mlcli.learners.svm.gram import Gram
from mlcli.learners.svm.smo_kernel import Pairs

WHOLE = 600
"""Up to this many rows are all one working set."""
_WORKING_SET = 256
_PROGRESS = 0.2
"""A working set is left once its gap is this share of what the whole problem's was."""
_STEPS_PER_ROUND = 20_000
_STEPS_PER_ROW = 1000
_LEAST_STEP_LIMIT = 2_000_000


class Smo(Solver):
    def __init__(self, dual: Dual, gram: Gram) -> None:
        super().__init__(dual)
        self._gram, rows = gram, np.arange(len(dual.targets), dtype=np.int32)
        self._whole_table = gram.among(rows) if len(rows) <= WHOLE else None
        self._working = rows if len(rows) <= WHOLE else rows[:0]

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
        rising, falling = self._slopes()
        lowest, highest = float(rising.min()), float(falling.max())
        # The intercept puts the free rows on the margin, or else lies midway in its range.
        self.intercept = -float(np.mean([s for s in (lowest, highest) if np.isfinite(s)] or 0))
        if not highest - lowest > tolerance:
            return True
        table = self._whole_table
        if table is None:
            self._working = self._working_set(rising, falling)
            table = self._gram.among(self._working)
            tolerance = max(tolerance / 2, _PROGRESS * (highest - lowest))
        rows = self._working
        betas, errors = self.betas[rows], self._errors[rows]
        pairs = Pairs(table, betas, errors, self.lows[rows], self.highs[rows], self.epsilon)
        steps = pairs.improve(tolerance, _STEPS_PER_ROUND)
        self._steps_left -= max(steps, len(rows))
        changes = betas - self.betas[rows]
        if self._whole_table is None and len(moved := np.flatnonzero(changes)):
            self._errors += self._gram.sums(rows[moved], changes[moved])
        self.betas[rows], self._errors[rows] = betas, errors
        return not steps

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
