"""Training one machine, and the set of them that tells several classes apart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.core.progress import tracked
from mlcli.core.threads import parallel_stream
from mlcli.learners.svm.calibration import HeldOut, sharpnesses
from mlcli.learners.svm.dual import Dual, Solver
from mlcli.learners.svm.gram import Gram, gram
from mlcli.learners.svm.kernels import Kernel
from mlcli.learners.svm.machines import REST, Machine
from mlcli.learners.svm.points import Points, as_sparse, taken
from mlcli.learners.svm.smo import Smo, WorkingSets

_ONE_WORKING_SET = 1000
_FEW_ROWS = 300
_TOLERANCE_FOR_FEW_ROWS = 1e-8
_TOLERANCE = 1e-3
_TOLERANCE_OF_DESCENT = 0.02
_TOLERANCE_WHEN_HOLDING_OUT = 0.3
_CAP_FOR_SINGLE_PRECISION = 1e3


@dataclass(frozen=True)
class Trainer:
    """With no `tolerance`, the size of the job decides: few rows cost little to solve exactly."""

    kernel: Kernel
    points: Points
    caps: Floats
    tolerance: float | None
    seed: int

    def regress(self, targets: Floats, epsilon: float) -> Machine:
        rows = np.arange(len(targets), dtype=np.int32)
        return self._train(rows, Dual(targets, self.caps, epsilon), np.empty((0, len(rows))))[0]

    def classify(
        self, classes: Ints, weights: Floats, contests: list[tuple[int, int]], *, calibrate: bool
    ) -> tuple[list[Machine], Floats | None]:
        """A machine for each class and rival, and the sharpness of their probabilities."""
        shares = HeldOut.of(classes, weights).shares[: None if calibrate else 0]
        parts, held = np.nonzero(shares)
        scores = np.zeros((len(held), classes.max() + 1))

        def train(contest: tuple[int, int]) -> Machine:
            own, rival = contest
            is_in = (classes == own) | (classes == rival) | (rival == REST)
            rows = row_numbers(is_in)
            dual = Dual(np.where(classes[rows] == own, 1.0, -1.0), self.caps[rows])
            machine, outputs = self._train(rows, dual, shares[:, rows])
            # Each class is scored against the true one, or else on its own.
            asked = np.flatnonzero(is_in[held])
            is_own = (classes[held[asked]] == own) & (rival != REST)
            scores[asked, np.where(is_own, rival, own)] = np.where(is_own, -outputs, outputs)
            return machine

        machines = list(tracked(parallel_stream(train, contests), len(contests), "machines"))
        if not len(held) or not contests:
            return machines, None
        held_weights = shares[parts, held] * weights[held]
        return machines, sharpnesses(scores, classes[held], held_weights, contests)

    def _train(self, rows: Ints, dual: Dual, held_out: Floats) -> tuple[Machine, Floats]:
        """A machine, and for each part held out, the outputs of a rough machine without that part.

        The last rough machine is where the real one starts, so it costs little.
        """
        solver, tolerance = self._solver(dual, rows)
        rough = tolerance if len(self.points) <= _FEW_ROWS else _TOLERANCE_WHEN_HOLDING_OUT
        outputs = [np.empty(0)]
        for shares in held_out:
            solver.reset()
            solver.solve(max(rough, tolerance), 1 - shares)
            outputs.append(solver.outputs(row_numbers(shares > 0)))
        converged = solver.solve(tolerance)
        support = row_numbers(solver.betas != 0)
        machine = Machine(rows[support], solver.betas[support], solver.intercept, converged)
        return machine, np.concatenate(outputs)

    def _solver(self, dual: Dual, rows: Ints) -> tuple[Solver, float]:
        if len(rows) <= _ONE_WORKING_SET:
            return Smo(dual, self._gram.among(rows)), self._tolerance
        if self.kernel.name != "linear":
            return WorkingSets(dual, self._gram.of_some(rows)), self._tolerance
        from mlcli.learners.svm.descent import Descent

        points = self.points if len(rows) == len(self.points) else taken(self.points, rows)
        return Descent(dual, as_sparse(points), self.seed), self.tolerance or _TOLERANCE_OF_DESCENT

    @cached_property
    def _tolerance(self) -> float:
        few = len(self.points) <= _FEW_ROWS
        return self.tolerance or (_TOLERANCE_FOR_FEW_ROWS if few else _TOLERANCE)

    @cached_property
    def _gram(self) -> Gram:
        precise = self._tolerance < _TOLERANCE or self.caps.max() > _CAP_FOR_SINGLE_PRECISION
        return gram(self.kernel, self.points, precise=precise)
