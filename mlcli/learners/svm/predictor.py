"""A fitted support vector machine: from rows to outputs, and from those to answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mlcli.core.arrays import Floats, Ints, are_ascending_places
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.inputs import TargetScale
from mlcli.learners.sums.blocks import shared_out, write_probabilities
from mlcli.learners.svm import wording
from mlcli.learners.svm.machines import REST, Machines, contests
from mlcli.learners.svm.points import taken
from mlcli.learners.svm.space import Space
from mlcli.learners.svm.weka.record import WekaRecord

MAX_CLASSES = 300
_BLOCK_CELLS = 2**16
_BLOCK_ROWS = 32
_CHUNK_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class FittedSvm(Predictor):
    """A machine for each pair of `labels`, or for each `against_rest`; one for a numeric class.

    With no `sharpness`, the probabilities are the shares of the machines' votes.
    """

    space: Space
    machines: Machines
    rows: int
    labels: Ints
    declared_labels: int = 0
    against_rest: bool = False
    sharpness: Floats | None = None
    target: TargetScale = field(default_factory=TargetScale)
    epsilon: float = 0.0
    weka: WekaRecord | None = None

    def predict(self, data: Dataset) -> Floats:
        if not self.declared_labels:
            return self.target.restored(self.each_output(data, 1, np.transpose)[:, 0])
        probabilities = np.zeros((len(data), self.declared_labels))
        probabilities[:, self.labels] = self.each_output(data, len(self.labels), self._shares)
        return probabilities

    def each_output(self, data: Dataset, width: int, use: Callable[[Floats], Floats]) -> Floats:
        """`use` turns the `machines x rows` outputs of each block of rows into `rows x width`."""
        found, machines = np.empty((len(data), width)), self.machines
        height = max(len(machines.vectors or ()), len(machines), 1)
        rows = np.arange(len(data), dtype=np.int32)
        for chunk in blocks(len(data), _CHUNK_CELLS // (len(self.space.inputs) + 1) + 1):
            points = self.space.points(data.take(rows[chunk]))

            def fill(part: Any, points: Any = points, out: Floats = found[chunk]) -> None:
                with np.errstate(all="ignore"):
                    for block in part:
                        out[block] = use(machines.outputs(taken(points, rows[block])))

            size = max(_BLOCK_CELLS // height, _BLOCK_ROWS)
            parallel_map(fill, shared_out(blocks(len(points), size), len(points)))
        return found

    def leads(self, data: Dataset) -> Floats:
        """For each row and label, the least output in its favour. Its margin ends at 1."""
        return self.each_output(data, len(self.labels), lambda out: self._leads(out).min(axis=1).T)

    def closest_contests(self, outputs: Floats) -> Floats:
        """For each row, the machine that favours its answer least, and that machine's output."""
        rows, machines = np.arange(outputs.shape[1]), np.zeros(outputs.shape[1], np.int32)
        if len(outputs) > 1:
            answers = self._shares(outputs).argmax(axis=1)
            rivals = self._leads(outputs)[answers, :, rows].argmin(axis=1)
            machines = self._sides[answers, rivals] % len(outputs)
        return np.column_stack([machines, outputs[machines, rows]])

    @cached_property
    def contests(self) -> list[tuple[int, int]]:
        return contests(len(self.labels), against_rest=self.against_rest)

    @cached_property
    def _sides(self) -> Ints:
        """For each label, where its leads stand among the outputs followed by their negatives."""
        sides = np.array(self.contests, np.int32).reshape(-1, 2).T.ravel()
        order = np.argsort(sides, kind="stable")[np.count_nonzero(sides == REST) :]
        return order.astype(np.int32).reshape(len(self.labels), -1)

    def _leads(self, outputs: Floats) -> Floats:
        """`labels x rivals x rows`."""
        return np.concatenate([outputs, -outputs])[self._sides]

    def _shares(self, outputs: Floats) -> Floats:
        shares = np.ones((outputs.shape[1], len(self.labels)))
        if len(self.labels) == 1:
            return shares
        if self.weka is not None:
            return self.weka.shares(outputs, len(self.labels))
        if self.sharpness is None and self.against_rest:
            return np.asarray(np.eye(len(self.labels))[outputs.argmax(axis=0)])
        if self.sharpness is None:
            wins = np.concatenate([outputs >= 0, outputs < 0])[self._sides].sum(axis=1)
            return np.asarray(wins.T / len(outputs))
        scores = self.sharpness[:, None] * outputs
        if not self.against_rest:
            odds = np.exp(np.minimum(-self._leads(scores), 600))
            scores = -np.log1p(sum(odds.transpose(1, 0, 2)))
        write_probabilities(np.ascontiguousarray(scores), shares)
        return shares

    def check(self, schema: Schema) -> None:
        labels, classifies = self.labels, schema[-1].is_nominal
        require(
            self.declared_labels == len(schema[-1].values)
            and are_ascending_places(labels, self.declared_labels)
            and bool(len(labels)) == classifies
            and len(labels) <= MAX_CLASSES,
            "the labels do not fit the class",
        )
        require(
            0 <= self.epsilon < np.inf
            and (
                self.sharpness is None
                or (
                    self.sharpness.shape == self.machines.intercepts.shape
                    and ((self.sharpness > 0) & (self.sharpness < 1e6)).all()
                )
            ),
            "the machines' settings are malformed",
        )
        self.space.check(schema)
        self.target.check()
        self.machines.check(len(self.space), len(self.contests) if classifies else 1)
        if self.weka is not None:
            require(not self.against_rest, "WEKA's machines are for pairs")
            self.weka.check(self.machines)

    def summary(self, schema: Schema) -> str:
        return wording.summary(self, schema)

    def describe(self, schema: Schema) -> Iterator[str]:
        return wording.description(self, schema)

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        return wording.reasons(self, data, schema)

    def parameters(self, schema: Schema) -> dict[str, Any]:
        return wording.parameters(self, schema)

    @property
    def size(self) -> int:
        return max(self.machines.support, 1)

    def work_per_row(self) -> int:
        vectors = len(self.machines.vectors or ())
        return self.machines.stored_cells + 10 * vectors + len(self.machines) + len(self.space)

    def details(self) -> dict[str, float | None]:
        kernel = self.machines.kernel
        gamma = None if kernel.name == "linear" else kernel.gamma
        return {"support_vectors": self.machines.support, "gamma": gamma}
