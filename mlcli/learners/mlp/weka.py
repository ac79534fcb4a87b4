"""WEKA's MultilayerPerceptron: sigmoid units that learn squared error, row by row."""

import math
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import note
from mlcli.core.folds import shuffled
from mlcli.core.learner import LossCurve
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import blocks
from mlcli.learners.inputs import TargetScale
from mlcli.learners.mlp.network import Network
from mlcli.learners.mlp.row_kernel import RowNetwork
from mlcli.learners.mlp.shape import Shape
from mlcli.learners.mlp.weka_coding import RangeCoding, middles_and_halves
from mlcli.learners.mlp.weka_kernel import RowDescent

if TYPE_CHECKING:
    from mlcli.learners.mlp.learner import Mlp

_LOWEST_RATE = 1e-6
_PRODUCTS_PER_CALL = 100_000_000


def fit_as_weka(options: "Mlp", data: Dataset, seed: int) -> Network:
    """Rows without weight take their turn too. After an overflow, start again at half the rate."""
    data = data.with_known_class()
    if not data.feature_indices:
        return _zero_r(data)
    rate = options.rate
    while (network := _Attempt(options, data, seed).train(rate)) is None:
        if not options.restart or rate <= _LOWEST_RATE:
            raise data.error(f"mlp diverged at rate={rate:g}; choose a lower rate")
        rate /= 2
    if rate < options.rate:
        note(f"mlp diverged at rate={options.rate:g}, so it was trained at rate={rate:g}")
    if _is_astray(network, data):
        note(f"mlp diverged at rate={rate:g}, and WEKA keeps such a network; choose a lower rate")
    return network


def _is_astray(network: Network, data: Dataset) -> bool:
    """Whether a numeric class's answers miss by more than its whole range."""
    if network.declared_labels or not (reach := np.ptp(data.target)):
        return False
    return bool(np.abs(network.predict(data) - data.target).mean() > reach)


def _priors(data: Dataset) -> Floats:
    counts = data.class_weights() + 1
    return np.asarray(counts / counts.sum())


def _zero_r(data: Dataset) -> Network:
    """With no attribute, outputs that are always 0 leave the answer to the priors or the mean."""
    classes = len(data.class_attribute.values)
    shape, labels = Shape((0, classes or 1), "sigmoid"), np.arange(classes, dtype=np.int32)
    scale = TargetScale(0 if classes else float(np.average(data.target, weights=data.weights)), 0)
    coding, silent = RangeCoding.of(data, binarize=False, scale=False), np.full(classes or 1, -99.0)
    fallback = _priors(data) if classes else None
    return Network(shape, silent, labels, classes, scale, 0, None, None, coding, fallback)


def _starting_weights(shape: Shape, random: Random) -> Floats:
    """Uniform within 0.05 of zero, drawn in the order in which WEKA connects its units."""
    weights = np.empty(shape.weight_count)
    matrices = shape.matrices(weights)
    first, last = matrices[0], matrices[-1]
    pieces = [last[0]]
    if len(matrices) > 1:
        pieces += [first[0], *(matrix.T for matrix in matrices[1:-1]), first[1:]]
    for piece in *pieces, last[1:]:
        random.fill_uniform(drawn := np.empty(piece.size))
        piece[...] = (drawn * 0.1 - 0.05).reshape(piece.shape)
    return weights


class _Attempt:
    """One training from the seed. The first `held` shuffled rows only say when to stop."""

    def __init__(self, options: "Mlp", data: Dataset, seed: int) -> None:
        # WEKA ignores a negative seed, such as an ensemble may deal out, and keeps its default.
        self.options, random = options, Random(max(seed, 0))
        self.data = data = data.take(shuffled(len(data), random))
        self.coding = RangeCoding.of(data, binarize=options.binarize, scale=options.scale_inputs)
        self.classes = len(data.class_attribute.values)
        self.scale = TargetScale()
        if not self.classes and options.scale_class:
            self.scale = TargetScale(*np.ravel(middles_and_halves(data.target[None])).tolist())
        self.shape = options.shape(data, len(self.coding), self.classes or 1, "sigmoid")
        self.weights = _starting_weights(self.shape, random)
        rows = self.coding.reader(data)(slice(0, len(data)))
        network = RowNetwork(self.shape, self.weights, rows, self.classes > 0)
        self.descent = RowDescent(network, self.weights, data, self.scale, options.momentum)
        self.held = 0 if options.patience is None else max(1, int(options.holdout * len(data)))

    def train(self, rate: float) -> Network | None:
        """None if the error overflows."""
        options, training, held_out = self.options, [], [math.inf]
        best, kept, lowest, rises = self.weights, 0, math.inf, 0
        for epoch in tracked(range(1, options.epochs + 1), options.epochs, "epochs"):
            divisor = epoch if options.rate_decay else 1
            training.append(self._visit(self.held, len(self.data), rate, divisor))
            if not math.isfinite(training[-1]):
                return None
            if options.patience is None:
                continue
            held_out.append(loss := self._visit(0, self.held, 0, 1))
            if loss < lowest:
                best, kept, lowest, rises = self.weights.copy(), epoch, loss, 0
            rises += not loss < held_out[-2]
            if rises > options.patience or epoch == options.epochs - 1:
                break
        if not np.isfinite(best).all():
            return None
        losses = np.array(training), np.array(held_out[1:])
        curve = LossCurve("epoch", "scaled squared error", *losses, kept or len(training))
        labels = np.arange(self.classes, dtype=np.int32)
        fallback = _priors(self.data) if self.classes else None
        return Network(
            self.shape,
            best,
            labels,
            self.classes,
            self.scale,
            curve.kept,
            curve,
            None,
            self.coding,
            fallback,
        )

    def _visit(self, start: int, end: int, rate: float, divisor: float) -> float:
        """The mean error of these rows, which are learnt if there is a `rate`."""
        runs = blocks(end - start, 1 + _PRODUCTS_PER_CALL // len(self.weights))
        errors = (self.descent.visit(start + r.start, start + r.stop, rate, divisor) for r in runs)
        return float(sum(errors)) / (float(self.data.weights[start:end].sum()) or 1)
