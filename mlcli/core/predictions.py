"""What a model said about each row. Every metric is a function of this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute


@dataclass(frozen=True, eq=False)
class Predictions:
    """`actual`, `predicted` and `baseline` are cells of `target`.

    NaN is an unknown class in `actual` and a rejection in `predicted`. `baseline` is what the
    majority class, or the mean, of the row's own training set would have said. `probabilities`
    has a column per training label; `target` may end with further labels that only `actual` has.
    `positive` is the label that precision, recall and F1 are about, if there is one.
    """

    target: Attribute
    actual: Floats
    predicted: Floats
    weights: Floats
    baseline: Floats
    probabilities: Floats | None = None
    positive: int | None = None

    def __len__(self) -> int:
        return len(self.actual)

    def take(self, rows: Ints | slice) -> "Predictions":
        return Predictions(
            self.target,
            self.actual[rows],
            self.predicted[rows],
            self.weights[rows],
            self.baseline[rows],
            None if self.probabilities is None else self.probabilities[rows],
            self.positive,
        )

    @staticmethod
    def join(parts: Sequence["Predictions"]) -> "Predictions":
        arrays = ["actual", "predicted", "weights", "baseline"]
        if parts[0].probabilities is not None:
            arrays.append("probabilities")
        joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in arrays}
        return replace(parts[0], **joined)  # type: ignore[arg-type]
