"""The baseline: ignore the attributes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, sums_in_order
from mlcli.core.dataset import Dataset
from mlcli.core.digits import cell_text
from mlcli.core.errors import require
from mlcli.core.learner import Context, Learner, Predictor, Schema
from mlcli.core.options import compat_option


@dataclass(frozen=True, eq=False)
class Constant(Predictor):
    """`answer` is a probability per label, or a single number with no dimensions."""

    answer: Floats

    def predict(self, data: Dataset) -> Floats:
        return np.broadcast_to(self.answer, (len(data), *self.answer.shape))

    def check(self, schema: Schema) -> None:
        shape = () if schema[-1].is_number else (len(schema[-1].values),)
        require(self.answer.shape == shape, "the answer does not fit the class")

    def describe(self, schema: Schema) -> Iterator[str]:
        yield f"{schema[-1].name} = {self._text(schema)}"

    def summary(self, schema: Schema) -> str:
        return f"always {self._text(schema)}"

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        reason = "the mean" if schema[-1].is_number else "the most frequent class"
        return [f"{reason} of the training rows"] * len(data)

    @property
    def size(self) -> int:
        return 1

    def _text(self, schema: Schema) -> str:
        answer = self.answer.argmax() if self.answer.ndim else self.answer
        return cell_text(schema[-1], float(answer))


@dataclass(frozen=True)
class Majority(Learner):
    name = "majority"
    bias = "The attributes say nothing: every row gets the most frequent class, or the mean."
    parameters = "The class frequencies, or the mean."
    predictor = Constant
    takes_sparse = True

    @property
    def takes_strings(self) -> bool:
        return True

    compat: str = compat_option("adds up the numbers in order, which moves the last digits")

    def fit(self, data: Dataset, context: Context) -> Constant:
        if data.task == "regression":
            data = data.labelled()
            if self.compat == "weka":
                sums = sums_in_order(np.array([data.weights * data.target, data.weights]))
                return Constant(np.array(sums[0] / sums[1]))
            return Constant(np.array(np.average(data.target, weights=data.weights)))
        counts = data.class_weights() + 1
        return Constant(counts / counts.sum())
