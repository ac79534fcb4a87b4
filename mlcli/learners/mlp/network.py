"""What `mlp` learns: layers of weights."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, are_ascending_places, sums_in_order
from mlcli.core.dataset import Dataset
from mlcli.core.digits import how_many
from mlcli.core.errors import require
from mlcli.core.learner import LossCurve, Predictor, Schema
from mlcli.learners.inputs import TargetScale
from mlcli.learners.mlp.layer_kernel import ACTIVATIONS
from mlcli.learners.mlp.reasons import reasons, telling_words
from mlcli.learners.mlp.row_kernel import RowNetwork
from mlcli.learners.mlp.rows import InputCoding
from mlcli.learners.mlp.shape import MAX_HIDDEN_LAYERS, Shape
from mlcli.learners.mlp.weka_coding import RangeCoding
from mlcli.learners.sums.blocks import each_block, write_probabilities
from mlcli.learners.sums.reasons import joined

_MOST_TERMS_SHOWN = 100
_LARGEST_ANSWER = 1e100


@dataclass(frozen=True, eq=False)
class Network(Predictor):
    """An output unit for each of `labels`, or one for the number that `scale` restores.

    The inputs come from `coding`, and the probabilities are a softmax. With `weka_coding` instead,
    they are the shares of sigmoid outputs, or `fallback` if those are all zero.
    """

    shape: Shape
    weights: Floats
    labels: Ints
    declared_labels: int
    scale: TargetScale
    epochs: int
    curve: LossCurve | None
    coding: InputCoding | None = None
    weka_coding: RangeCoding | None = None
    fallback: Floats | None = None

    @property
    def inputs(self) -> InputCoding | RangeCoding:
        inputs = self.weka_coding if self.coding is None else self.coding
        assert inputs is not None
        return inputs

    def predict(self, data: Dataset) -> Floats:
        read, squashes = self.inputs.reader(data), self.fallback is not None
        out = np.zeros((len(data), self.declared_labels or 1))

        def work(rows: slice) -> None:
            outputs = np.empty((rows.stop - rows.start, self.shape.sizes[-1]))
            RowNetwork(self.shape, self.weights, read(rows), squashes).answer(outputs)
            if not self.declared_labels:
                answers = self.scale.restored(outputs).clip(-_LARGEST_ANSWER, _LARGEST_ANSWER)
                out[rows] = np.nan_to_num(answers, nan=self.scale.mean)
            elif self.fallback is not None:
                totals = sums_in_order(outputs)[:, None]
                out[rows, self.labels] = np.where(totals > 0, outputs / totals, self.fallback)
            else:
                scores = np.full((self.declared_labels, len(outputs)), -np.inf)
                scores[self.labels] = np.nan_to_num(outputs.T)
                write_probabilities(scores, out[rows])

        width = len(self.inputs if self.coding is None else self.coding.inputs)
        each_block(work, len(data), width + sum(self.shape.sizes[1:]))
        return out if self.declared_labels else out[:, 0]

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        return list(reasons(self, data, schema))

    def check(self, schema: Schema) -> None:
        sizes, labels, curve = self.shape.sizes, self.labels, self.curve
        require((self.coding is None) != (self.weka_coding is None), "the inputs are ambiguous")
        self.inputs.check(schema)
        self.scale.check()
        require(
            self.declared_labels == len(schema[-1].values)
            and are_ascending_places(labels, self.declared_labels)
            and bool(len(labels)) == schema[-1].is_nominal
            and (
                self.fallback is None
                or (
                    self.shape.activation == "sigmoid"
                    and self.fallback.shape == labels.shape
                    and ((self.fallback >= 0) & (self.fallback <= 1)).all()
                )
            ),
            "the labels do not fit the class",
        )
        require(
            2 <= len(sizes) <= MAX_HIDDEN_LAYERS + 2
            and (sizes[0], sizes[-1]) == (len(self.inputs), len(labels) or 1)
            and min(sizes[1:]) > 0
            and self.shape.activation in ACTIVATIONS
            and self.weights.shape == (self.shape.weight_count,)
            and np.isfinite(self.weights).all(),
            "the layers do not fit together",
        )
        require(
            curve is None
            or (
                curve.training.ndim == curve.held_out.ndim == 1
                and 1 <= curve.kept <= max(len(curve.training), len(curve.held_out))
            ),
            "the losses do not fit together",
        )

    def summary(self, schema: Schema) -> str:
        layers, epochs = "-".join(map(str, self.shape.sizes)), self.epochs
        weights = how_many(self.size, "weight")
        return f"{layers} network, {weights}, {how_many(epochs, 'epoch')}"

    def describe(self, schema: Schema) -> Iterator[str]:
        """How the network is read, then each unit as a formula, from the outputs down."""
        yield from self._legend(schema)
        yield from telling_words(self, schema)
        matrices = self.shape.matrices(self.weights)
        target, activation = schema[-1], self.shape.activation
        names = [self.inputs.names(schema)]
        for layer, count in enumerate(self.shape.sizes[1:-1], 1):
            names.append([f"h{layer}.{unit}" for unit in range(1, count + 1)])
        names.append([f"score({target.values[label]})" for label in self.labels] or ["output"])
        for layer in reversed(range(len(matrices))):
            for unit, weights in zip(names[layer + 1], matrices[layer].T, strict=True):
                total = _weighted_sum(weights, names[layer])
                is_output = layer == len(matrices) - 1
                yield f"{unit} = {total if is_output else f'{activation}({total})'}"

    def _legend(self, schema: Schema) -> Iterator[str]:
        if self.coding is not None:
            yield "inputs: numbers in standard deviations from their mean; nominal values as 0 or 1"
            if len(self.coding.sparse_numbers):
                yield "sparse inputs: words as they are; other numbers over their largest size"
        elif self.weka_coding is not None and self.weka_coding.middles.any():
            yield "inputs: scaled to lie between -1 and 1"
        if (curve := self.curve) and curve.kept <= len(curve.held_out):
            lowest = curve.held_out[curve.kept - 1]
            yield f"held-out {curve.loss}: lowest after epoch {curve.kept:,}, at {lowest:.4g}"
        if not self.declared_labels:
            scale = self.scale
            yield f"{schema[-1].name} = {scale.mean:.12g} + {scale.deviation:.6g} * output"
        else:
            function = "exp" if self.fallback is None else "sigmoid"
            yield f"the highest score wins; P is proportional to {function}(score)"

    @property
    def size(self) -> int:
        return len(self.weights)

    def details(self) -> dict[str, float | None]:
        return {"epochs": self.epochs}

    def losses_by_step(self) -> LossCurve | None:
        return self.curve


def _weighted_sum(weights: Floats, names: list[str]) -> str:
    """The bias and the terms. Of very many, those with the largest weights."""
    shown = np.arange(len(names))
    if hidden := max(0, len(names) - _MOST_TERMS_SHOWN):
        shown = np.sort(np.argpartition(np.abs(weights[1:]), hidden)[hidden:])
    terms = [f"{weights[1 + place]:+.4g} * {names[place]}" for place in shown.tolist()]
    total = joined([f"{term[0]} {term[1:]}" for term in [f"{weights[0]:+.4g}", *terms]])
    return total + f" + {hidden:,} terms with smaller weights" * bool(hidden)
