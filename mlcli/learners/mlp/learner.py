"""The multilayer perceptron: layers of units, trained by backpropagation."""

from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Ints, row_numbers
from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import UsageError, note
from mlcli.core.learner import Context, Learner, LossCurve
from mlcli.core.limits import check_cells
from mlcli.core.options import OptionValue, compat_option, option
from mlcli.learners.inputs import TargetScale
from mlcli.learners.mlp.layer_kernel import ACTIVATIONS
from mlcli.learners.mlp.network import Network
from mlcli.learners.mlp.rows import InputCoding
from mlcli.learners.mlp.shape import MAX_WEIGHTS, Shape, hidden_sizes, layer_words
from mlcli.learners.mlp.training import DivergenceError, Examples, Run, Schedule, Trained
from mlcli.learners.stopping import hold_out

_FEWEST_TO_HOLD_OUT = 50
_MOST_TO_REFIT = 10_000
_REFIT_STRETCH = 2
"""With more rows a network overfits later, and stopping late costs less than stopping early."""
_MOST_HELD_OUT = 10_000
_BATCHES_PER_EPOCH = 32
_LEAST_BATCH, _LARGEST_BATCH = 32, 256
_SLOWDOWN, _MOST_TRIES = 10, 4
_MOST_WORDS = 20_000
_WEKA_ONLY = ("rate_decay", "scale_inputs", "scale_class", "binarize")
_NOT_FOR_WEKA = ("activation", "batch", "decay", "dropout")


@dataclass(frozen=True)
class Mlp(Learner):
    name = "mlp"
    bias = "The class varies smoothly with a few weighted sums of the attributes."
    parameters = "A weight for each connection between two layers, and a bias for each unit."
    predictor = Network
    takes_sparse = True

    hidden: str = option(
        "100", "The units of each hidden layer: 64x32 is two layers, and 0 is none"
    )
    epochs: int = option(300, "The most passes over the rows", low=1, high=10**6)
    rate: float = option(0.005, "The learning rate: the size of a step", low=1e-9, high=1e3)
    patience: int | None = option(
        20,
        "Stop after so many epochs without progress on --validation or on held-out training rows; "
        "none runs every epoch on all rows",
        low=0,
    )
    activation: str = option("relu", "The function of a hidden unit", choices=ACTIVATIONS)
    decay: float = option(0.1, "Weight decay: higher gives a smoother model", low=0, high=1e6)
    dropout: float = option(0.0, "The share of hidden units silenced in each step", low=0, high=0.9)
    batch: int | None = option(
        None,
        f"The rows in a step; none takes {_LEAST_BATCH} to {_LARGEST_BATCH}, by the number of rows",
        low=1,
        high=10**9,
        advanced=True,
    )
    momentum: float = option(
        0.9, "The share of a step that carries over", low=0, high=1, advanced=True
    )
    holdout: float = option(
        0.2, "Without --validation, the share of rows held out", above=0, high=0.99, advanced=True
    )
    restart: bool = option(True, "If training diverges, start again at a lower rate", advanced=True)
    compat: str = compat_option(
        "trains sigmoid units on squared error, row by row in one fixed order, "
        "and notices divergence only when it overflows"
    )
    rate_decay: bool = option(False, "With weka, divide the rate by the epoch", advanced=True)
    scale_inputs: bool = option(True, "With weka, scale the inputs to -1..1", advanced=True)
    scale_class: bool = option(True, "With weka, scale a numeric class to -1..1", advanced=True)
    binarize: bool = option(
        True, "With weka, an input for each nominal value, not its position", advanced=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(
            self, "hidden", "x".join(layer_words(self.hidden.strip().lower())) or "0"
        )

    def idle_options(self) -> dict[str, str]:
        if self.compat == "weka":
            idle = dict.fromkeys(_NOT_FOR_WEKA, "compat=weka trains as WEKA does")
        else:
            idle = self.weka_only(*_WEKA_ONLY)
        if self.patience is None:
            idle["holdout"] = "patience=none holds out no rows"
        return idle

    def check(self, data: Dataset) -> None:
        super().check(data)
        usual, idle = Mlp().options(), self.idle_options()
        for name in _NOT_FOR_WEKA if self.compat == "weka" else _WEKA_ONLY:
            if getattr(self, name) != usual[name]:
                raise UsageError(f"mlp: {name} would have no effect: {idle[name]}")
        if self.compat == "weka":
            data.check_dense(self.spec())
        elif self.momentum == 1 or self.patience == 0:
            raise UsageError("mlp needs a momentum below 1 and a patience from 1, or compat=weka")

    def word_options(self) -> dict[str, OptionValue]:
        return {} if self.compat == "weka" else {"top": _MOST_WORDS}

    def uses_validation(self, task: Task) -> bool:
        return self.patience is not None and self.compat != "weka"

    def complexity(self) -> float:
        return self.epochs - self.decay

    def fit(self, data: Dataset, context: Context) -> Network:
        if self.compat == "weka":
            from mlcli.learners.mlp.weka import fit_as_weka

            return fit_as_weka(self, data, context.seed)
        data = data.labelled()
        coding = InputCoding.of(data)
        classifies = data.task == "classification"
        labels = row_numbers(data.class_weights() > 0) if classifies else np.empty(0, np.int32)
        scale = TargetScale() if classifies else TargetScale.of(data)
        shape = self.shape(data, len(coding), len(labels) or 1, self.activation)

        def examples(part: Dataset) -> Examples:
            targets = (
                np.searchsorted(labels, part.target) if classifies else scale.scaled(part.target)
            )
            weights = part.weights / part.weights.mean()
            return Examples(coding.rows(part), targets.astype(np.float64), weights, classifies)

        training, held_out = self._divide(data, context, labels)
        schedule = self._schedule(data, shape, context.seed)
        judges = None if held_out is None else examples(held_out)
        trained = self._train(data, shape, schedule, examples(training), judges)
        weights, epochs = trained.weights, trained.kept_epoch
        if len(training) < len(data) <= _MOST_TO_REFIT:
            # A small set cannot spare rows, so they only chose the number of epochs.
            epochs = min(self.epochs, _REFIT_STRETCH * epochs)
            schedule = replace(trained.schedule, epochs=epochs)
            weights = self._train(data, shape, schedule, examples(data), None).weights
        unit = 1 if classifies else scale.deviation**2
        curve = LossCurve(
            "epoch",
            "Brier score" if classifies else "squared error",
            trained.training_errors * unit,
            trained.held_out_errors * unit,
            trained.kept_epoch,
        )
        declared = len(data.class_attribute.values)
        weights = weights.astype(np.float64)
        return Network(shape, weights, labels, declared, scale, epochs, curve, coding)

    def shape(self, data: Dataset, inputs: int, outputs: int, activation: str) -> Shape:
        shape = Shape((inputs, *hidden_sizes(self.hidden, inputs, outputs), outputs), activation)
        if shape.weight_count > MAX_WEIGHTS:
            raise data.error(
                f"{inputs:,} inputs, hidden={self.hidden} and {outputs:,} outputs need "
                f"{shape.weight_count:,} weights; the limit is {MAX_WEIGHTS:,}, "
                "so use smaller layers or fewer attributes"
            )
        return shape

    def _divide(
        self, data: Dataset, context: Context, labels: Ints
    ) -> tuple[Dataset, Dataset | None]:
        """The rows to learn from, and those that say when to stop."""
        too_few = context.validation is None and len(data) < _FEWEST_TO_HOLD_OUT
        if self.patience is None or too_few:
            return data, None
        training, held_out = hold_out(data, context, min(self.holdout, _MOST_HELD_OUT / len(data)))
        if held_out is not None and len(labels):
            # A class that training lacks has no output to be judged by.
            held_out = held_out.take(row_numbers(np.isin(held_out.target, labels))) or None
        return training, held_out

    def _schedule(self, data: Dataset, shape: Shape, seed: int) -> Schedule:
        usual = min(max(len(data) // _BATCHES_PER_EPOCH, _LEAST_BATCH), _LARGEST_BATCH)
        batch = min(self.batch or usual, len(data))
        check_cells(batch, 3 * sum(shape.sizes[1:]), "a batch of this network", data.source)
        patience = self.patience or self.epochs
        return Schedule(
            self.epochs, patience, batch, self.rate, self.momentum, self.decay, self.dropout, seed
        )

    def _train(
        self,
        data: Dataset,
        shape: Shape,
        schedule: Schedule,
        training: Examples,
        held_out: Examples | None,
    ) -> Trained:
        """Train at the first of ever lower rates that does not diverge."""
        tries = _MOST_TRIES if self.restart else 1
        for rate in (schedule.rate / _SLOWDOWN**slowdowns for slowdowns in range(tries)):
            try:
                trained = Run(shape, replace(schedule, rate=rate), training, held_out).train()
            except DivergenceError:
                continue
            if rate < schedule.rate:
                note(f"mlp diverged at rate={schedule.rate:g}, so it was trained at rate={rate:g}")
            return trained
        raise data.error(f"mlp diverged at rate={rate:g}; choose a lower rate")
