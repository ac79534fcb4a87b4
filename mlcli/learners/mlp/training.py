"""Training a network by mini-batches, until the epochs or the patience run out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlcli.core.arrays import Floats
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import blocks
from mlcli.learners.mlp.blas import sgemm_address
from mlcli.learners.mlp.descent_kernel import Descent
from mlcli.learners.mlp.gradient_kernel import Backpropagation
from mlcli.learners.mlp.rows import Rows
from mlcli.learners.mlp.shape import Shape
from mlcli.learners.stopping import Watch

_PRODUCTS_PER_CALL = 300_000_000
_LEAST_PROGRESS = 2e-4
"""As a share of the squared error of a constant answer."""
_DIVERGED = 3.0
"""As a multiple of the loss of a constant answer."""


class DivergenceError(Exception):
    """The steps are too large for the loss to fall."""


@dataclass(frozen=True, eq=False)
class Baseline:
    """The best outputs that ignore the inputs, and how they do."""

    outputs: Floats
    loss: float
    squared_error: float


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows with a standardised number or an output unit as the target, and weights of mean 1."""

    rows: Rows
    targets: Floats
    weights: Floats
    classifies: bool

    def __len__(self) -> int:
        return len(self.targets)

    def baseline(self) -> Baseline:
        if not self.classifies:
            variance = max(1.0, float(np.average(self.targets**2, weights=self.weights)))
            return Baseline(np.zeros(1), variance / 2, variance)
        shares = np.bincount(self.targets.astype(np.intp), self.weights) / len(self)
        logs = np.log(shares.clip(1e-12))
        return Baseline(logs - logs.mean(), -(shares * logs).sum(), 1 - (shares**2).sum())


@dataclass(frozen=True)
class Schedule:
    epochs: int
    patience: int
    batch: int
    rate: float
    momentum: float
    decay: float
    dropout: float
    seed: int


def starting_weights(shape: Shape, output_biases: Floats, random: Random) -> NDArray[Any]:
    """Uniform weights that shrink with the layer's inputs. The answer starts out constant."""
    weights = np.zeros(shape.weight_count, np.float32)
    *hidden, last = shape.matrices(weights)
    for matrix in hidden:
        flat, reach = matrix.reshape(-1), len(matrix) ** -0.5
        for block in blocks(len(flat), 2**16):
            random.fill_uniform(drawn := np.empty(block.stop - block.start))
            flat[block] = (2 * drawn - 1) * reach
    last[0] = output_biases
    return weights


class Run:
    """One descent from the seed. `Descent` works in these arrays."""

    def __init__(
        self, shape: Shape, schedule: Schedule, training: Examples, held_out: Examples | None
    ) -> None:
        self.schedule, self.random = schedule, Random(schedule.seed)
        self._baseline = training.baseline()
        self.weights = starting_weights(shape, self._baseline.outputs, self.random)
        self.gradient = np.zeros(len(self.weights), np.float32)
        self.average = np.zeros_like(self.weights)
        self.best = self.average if held_out is None else np.zeros_like(self.weights)
        self.training_errors = np.zeros(schedule.epochs)
        self.held_out_errors = np.zeros(0 if held_out is None else schedule.epochs)
        batch = min(schedule.batch, len(training))
        self.batches = -(-len(training) // batch)

        def under(weights: NDArray[Any], examples: Examples) -> Backpropagation:
            return Backpropagation(shape, weights, self.gradient, examples, batch, sgemm_address())

        self.learning = under(self.weights, training)
        self.judging = None if held_out is None else under(self.average, held_out)
        if schedule.dropout:
            self.learning.use_dropout(schedule.dropout, self.random)
        self._result = under(self.best, training)
        idle = (shape.sizes[0] - training.rows.cells_per_row) * shape.sizes[1]
        self._steps_per_call = 1 + _PRODUCTS_PER_CALL // ((batch + 8) * (shape.weight_count - idle))
        patience = schedule.epochs if held_out is None else schedule.patience
        self._watch = Watch(patience, _LEAST_PROGRESS * self._baseline.squared_error)

    def train(self) -> "Trained":
        epochs = sum(1 for _ in tracked(self._epochs(), self.schedule.epochs, "epochs"))
        kept = epochs if self.judging is None else self._watch.best_step
        self._check(self._result.mean_loss() if kept else np.nan)
        errors = self.training_errors[:epochs].copy(), self.held_out_errors[:epochs].copy()
        return Trained(self.best, *errors, kept, self.schedule)

    def _epochs(self) -> Iterator[int]:
        descent, done = Descent(self), 0
        while done < (last := min(self.schedule.epochs, self._watch.deadline)):
            descent.advance(self._steps_per_call, last)
            self._check(descent.worst_loss)
            for epoch in range(done, descent.epoch):
                yield epoch
                if self.judging is not None:
                    self._watch.record(float(self.held_out_errors[epoch]))
            done = descent.epoch

    def _check(self, loss: float) -> None:
        if not loss <= _DIVERGED * self._baseline.loss + 0.1:
            raise DivergenceError


@dataclass(frozen=True, eq=False)
class Trained:
    """The weights of `kept_epoch`, and the squared errors after every epoch."""

    weights: NDArray[Any]
    training_errors: Floats
    held_out_errors: Floats
    kept_epoch: int
    schedule: Schedule
