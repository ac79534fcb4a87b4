"""What the trees' sums mean: log odds, a score for each class, or a number."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, are_ascending_places, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.learners.sums.blocks import softmax

_LARGEST = 1e100
_LEAST_SHARE = 1e-12


@dataclass(frozen=True, eq=False)
class Outputs:
    """`start` is each output's score before any tree: the best constant.

    Of the `classes`, only the `labels` seen in training have outputs, and two share one. A number
    is `origin + unit * score`, where the training targets score from 0 to 1.
    """

    start: Floats
    classes: int
    labels: Ints
    origin: float = 0.0
    unit: float = 1.0

    @staticmethod
    def of(data: Dataset) -> "Outputs":
        if data.task == "regression":
            origin, unit = float(data.target.min()), float(np.ptp(data.target))
            mean = np.average((data.target - origin) / (unit or 1), weights=data.weights)
            return Outputs(np.array([mean]), 0, np.empty(0, np.int32), origin, unit)
        weights = data.class_weights()
        labels = row_numbers(weights > 0)
        start = np.log(np.maximum(weights[labels] / weights.sum(), _LEAST_SHARE))
        return Outputs(start[:1] - start[1] if len(labels) == 2 else start, len(weights), labels)

    def __len__(self) -> int:
        return len(self.start)

    @property
    def is_constant(self) -> bool:
        return len(self.labels) == 1 or self.unit == 0

    def coded(self, target: Floats) -> Floats:
        """A number as a score; a class as its place among `labels`, or -1."""
        if not self.classes:
            return np.clip(target - self.origin, -1e9 * self.unit, 1e9 * self.unit) / self.unit
        places = np.full(max(self.classes, int(target.max()) + 1), -1.0)
        places[self.labels] = np.arange(len(self.labels))
        return places[target.astype(np.intp)]

    def answers(self, scores: Floats) -> Floats:
        """From `outputs x rows` scores: a number for each row, or probabilities by softmax."""
        if not self.classes:
            return np.asarray(self.origin + self.unit * scores[0])
        if len(self.labels) == 2:
            scores = np.vstack([scores, np.zeros_like(scores)])
        probabilities = np.zeros((scores.shape[1], self.classes))
        probabilities[:, self.labels] = softmax(scores.T)
        return probabilities

    def check(self, schema: Schema) -> None:
        labels = self.labels
        require(
            self.classes == len(schema[-1].values)
            and are_ascending_places(labels, self.classes)
            and bool(self.classes) == bool(len(labels)) != schema[-1].is_number
            and self.start.shape == (len(labels) if len(labels) > 2 else 1,)
            and (np.abs([*self.start, self.origin, self.unit]) < _LARGEST).all(),
            "the trees do not fit the class",
        )
