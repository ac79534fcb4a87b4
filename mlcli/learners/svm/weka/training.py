"""Fitting as WEKA's SMO and SMOreg do."""

from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.folds import folds
from mlcli.core.learner import Context
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import parallel_stream
from mlcli.learners.inputs import TargetScale
from mlcli.learners.linear.classifier import LinearClassifier
from mlcli.learners.svm.dual import Dual
from mlcli.learners.svm.machines import Machine, Machines, contests
from mlcli.learners.svm.points import as_sparse
from mlcli.learners.svm.predictor import FittedSvm
from mlcli.learners.svm.weka.path_kernel import Path
from mlcli.learners.svm.weka.record import RIDGE, WekaRecord, calibration_rows
from mlcli.learners.svm.weka.scaling import column_order, shifts_and_divisors, weka_space
from mlcli.learners.svm.weka.values_kernel import Values

if TYPE_CHECKING:
    from mlcli.learners.svm.learner import Svm

_WORK_PER_ROUND = 2**21
_MOST_ROUNDS = 20_000
_BUCKETS_FOR_ALL = 2**22 - 3


@dataclass(frozen=True, eq=False)
class _Result:
    """`places` are those of the support rows in the order of training."""

    machine: Machine
    places: Ints
    evaluations: int = -1
    hits: int = 0
    calibrator: LinearClassifier | None = None


class WekaTrainer:
    def __init__(self, svm: "Svm", data: Dataset, seed: int) -> None:
        self.svm, self.data, self.seed, self.target = svm, data, seed, data.target
        self.space = weka_space(data, svm.scale)
        self.points = np.asarray(self.space.points(data))
        self.kernel = svm.kernel_for(self.points, data)
        if self.kernel.name == "poly" and not svm.degree.is_integer() and (self.points < 0).any():
            raise data.error(f"a power of {svm.degree:g} is undefined for negative inputs")
        self._ordered = self.points.take(column_order(self.space), axis=1)
        self._sparse = as_sparse(self._ordered)

    def regress(self) -> FittedSvm:
        data, rows = self.data, np.arange(len(self.data), dtype=np.int32)
        if np.ptp(self.target) == 0:
            raise data.error("the class is constant, which WEKA's SMOreg refuses")
        (shift,), (divisor,) = shifts_and_divisors(self.target[None], data.weights, self.svm.scale)
        scale, epsilon = TargetScale(float(shift), float(divisor)), self.svm.epsilon
        result = self._solve(rows, scale.scaled(self.target), epsilon)
        return replace(self._fitted([result], [rows]), target=scale, epsilon=epsilon)

    def classify(self) -> FittedSvm:
        """Every declared class takes part. One generator shuffles the rows of each pair in turn."""
        labels = np.arange(len(self.data.class_attribute.values), dtype=np.int32)
        of_label, random = [row_numbers(self.target == each) for each in labels], Random(self.seed)
        pairs = contests(len(labels), against_rest=False)
        rows = [np.append(of_label[own], of_label[rival]) for own, rival in pairs]
        for each in rows:
            random.shuffle(each)
        trained = parallel_stream(lambda i: self._pair(rows[i], pairs[i][0]), range(len(pairs)))
        fitted = self._fitted(list(tracked(trained, len(pairs), "machines")), rows)
        return replace(fitted, labels=labels, declared_labels=len(labels))

    def _fitted(self, results: list[_Result], rows: list[Ints]) -> FittedSvm:
        record = WekaRecord(
            np.array([self.data.weights[each].sum() for each in rows]),
            np.array([each.evaluations for each in results], np.int64),
            np.array([each.hits for each in results], np.int64),
            np.concatenate([np.empty(0, np.int32), *(each.places for each in results)]),
            tuple(each.calibrator for each in results if each.calibrator),
        )
        machines = self._joined([each.machine for each in results])
        return FittedSvm(self.space, machines, len(self.data), np.empty(0, np.int32), weka=record)

    def _joined(self, machines: list[Machine]) -> Machines:
        return replace(Machines.of(self.kernel, self.points, machines), precise=True)

    def _pair(self, rows: Ints, own: int) -> _Result:
        result = self._solve(rows, np.where(self.target[rows] == own, -1.0, 1.0))
        if not self.svm.calibrate or not len(rows):
            return result
        from mlcli.learners.linear.logistic import Logistic

        asked, outputs = [rows], []
        if self.svm.folds is None:
            outputs.append(self._outputs(result.machine, rows))
        else:
            asked = []
            for train, test in folds(
                self.data.take(rows), min(self.svm.folds, len(rows)), self.seed
            ):
                signs = np.where(self.target[rows[train]] == own, -1.0, 1.0)
                outputs.append(self._outputs(self._solve(rows[train], signs).machine, rows[test]))
                asked.append(rows[test])
        rows = np.concatenate(asked)
        table = calibration_rows(
            np.concatenate(outputs), 1.0 * (self.target[rows] != own), self.data.weights[rows]
        )
        return replace(result, calibrator=Logistic(RIDGE, compat="weka").fit(table, Context()))

    def _outputs(self, machine: Machine, rows: Ints) -> Floats:
        machines = self._joined([machine])
        parts = np.array_split(rows, len(rows) * len(machine.support) // 2**18 + 1)
        return np.concatenate([machines.outputs(self.points[part])[0] for part in parts])

    def _solve(self, rows: Ints, targets: Floats, epsilon: float | None = None) -> _Result:
        """For classes, WEKA's -1 is the machine's own class, so its output changes sign."""
        svm, betas, is_linear = self.svm, np.zeros(len(rows)), self.kernel.name == "linear"
        sign = -1 if epsilon is None else 1
        intercept, counts, converged = float(targets[:1].sum()), (-1, 0), True
        if epsilon is not None or len(set(targets.tolist())) > 1:
            buckets = {0: _BUCKETS_FOR_ALL, -1: 0}.get(svm.cache, svm.cache)
            values = Values(self.kernel, self._ordered, self._sparse, rows, buckets)
            dual = Dual(targets, svm.c * self.data.weights[rows], epsilon)
            path = Path(values, dual, betas, svm.tolerance or 1e-3, is_linear)
            rounds = tracked(count(), 0, "rounds")
            ended = (
                done for done in rounds if path.advance(_WORK_PER_ROUND) or done >= _MOST_ROUNDS
            )
            converged = next(ended) < _MOST_ROUNDS
            intercept, counts = -(path.least + path.most) / 2, (values.evaluations, values.hits)
        places = row_numbers(betas != 0)
        places = places[np.argsort(rows[places])]
        machine = Machine(rows[places], sign * betas[places], sign * intercept, converged)
        if is_linear and len(places):
            if epsilon is not None:
                path.sum_weights()
            # The running sum has residues, which WEKA prints as weights of 0.
            weights = sign * np.asarray(values.weights)[np.argsort(column_order(self.space))]
            machine = replace(machine, known_weights=weights)
        return _Result(machine, places, *counts)
