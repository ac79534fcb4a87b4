"""The solver for the linear kernel on many rows, at a cost linear in the stored cells.

It keeps the weight vector, and improves one coefficient at a time: Hsieh, Chang, Lin, Keerthi and
Sundararajan, "A dual coordinate descent method for large-scale linear SVM" (2008). That method
penalises the intercept. Here the penalty is on its distance from the last pass's (the method of
multipliers), so the coefficients come to sum to zero, and the machine is the textbook's.
"""

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.core.random_kernel import Random
from mlcli.core.sparse import Sparse
from mlcli.learners.svm.descent_kernel import Sweep
from mlcli.learners.svm.dual import Dual, Solver

_STIFFNESS = 0.05
"""The square of the intercept's coordinate, as a share of a point's mean squared length."""
_VISITS_PER_ROW = 1000
_LEAST_VISIT_LIMIT = 20_000_000
_VISITS_A_PASS_COSTS = 100


class Descent(Solver):
    def __init__(self, dual: Dual, points: Sparse, seed: int) -> None:
        self.points, self._random = points, Random(seed)
        norms = points.squared_norms()
        self.stiffness = _STIFFNESS * float(norms.mean()) or 1.0
        self.curvatures = norms + self.stiffness
        super().__init__(dual)

    def reset(self) -> None:
        super().reset()
        self.weights = np.zeros(self.points.width)

    def outputs(self, rows: Ints) -> Floats:
        return self.points.times(self.weights, rows) + self.intercept

    def _begin(self) -> None:
        self._sweep, self._movable = Sweep(self), row_numbers(self.lows < self.highs)
        self._active, self._settled = self._movable.copy(), np.inf
        self._visits_left = max(_VISITS_PER_ROW * len(self.betas), _LEAST_VISIT_LIMIT)

    def _is_exhausted(self) -> bool:
        return self._visits_left <= 0

    def _improve(self, tolerance: float) -> bool:
        """A pass over the active rows. Rows firmly at a bound leave them, until the rest settle."""
        sweep, visited = self._sweep, len(self._active)
        self._random.shuffle(self._active)
        self._active = self._active[: sweep.visit(self._active, self._settled)]
        self._visits_left -= visited + _VISITS_A_PASS_COSTS
        self.intercept, drift = sweep.intercept, self.stiffness * sweep.imbalance
        sweep.intercept += drift
        self._settled = max(sweep.violation, abs(drift))
        if self._settled > tolerance:
            return False
        self._active = self._movable.copy()
        return visited == len(self._movable)
