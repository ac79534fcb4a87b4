"""The averaged perceptron."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.folds import shuffled
from mlcli.core.learner import Context, Learner
from mlcli.core.options import OptionValue, option
from mlcli.core.random_kernel import Random
from mlcli.core.rounding import levelled
from mlcli.learners.linear.classifier import LinearClassifier, classes
from mlcli.learners.linear.codings import Coding
from mlcli.learners.linear.design import Design, design
from mlcli.learners.linear.perceptron_kernel import Epoch
from mlcli.learners.sums.blocks import each_block

_LEAST_VISITS = 200_000
_LEAST_PROGRESS = 0.01
_RUN_ROWS = 1024
_SUMMARIES = 2


@dataclass(frozen=True)
class Perceptron(Learner):
    name = "perceptron"
    bias = "Straight boundaries separate the classes."
    parameters = "A weight for each class and attribute, and an intercept for each class."
    predictor = LinearClassifier
    tasks = ("classification",)
    takes_sparse = True

    rate: float = option(1.0, "the size of an update", low=1e-100, high=1e100)
    epochs: int = option(100, "the most passes over the rows", low=1, high=10**9)
    patience: int | None = option(
        2,
        f"after {_LEAST_VISITS:,} row visits, stop when this many passes bring no fewer mistakes",
        low=1,
        advanced=True,
    )

    def idle_options(self) -> dict[str, str]:
        return {"rate": "the weights start at zero, so the rate scales them all alike"}

    def word_options(self) -> dict[str, OptionValue]:
        return {"top": "all"}

    def complexity(self) -> float:
        return self.epochs

    def fit(self, data: Dataset, context: Context) -> LinearClassifier:
        columns = design(levelled(data.labelled()), Coding, wordlike=True)
        labels, positions = classes(columns)
        weights = np.zeros((columns.width + 1, 0))
        if len(labels) > 1:
            rows = _Rows(columns, positions, Random(context.seed))
            # From a start at zero, the rate scales every weight alike.
            weights = self.rate * rows.by_column(self._train(rows, rows.width, len(labels)))
        coefficients = weights[:-1].T
        intercepts = weights[-1] + (coefficients * columns.means).sum(axis=1)
        equations = columns.equations(coefficients, intercepts)
        return LinearClassifier(equations, labels, len(data.class_attribute.values), soft=False)

    def _train(self, rows: "_Rows", width: int, class_count: int) -> Floats:
        """The weights averaged over all visits, or the last if only they separate the rows."""
        weights = np.zeros((width, 1 if class_count == 2 else class_count))
        lags = np.zeros_like(weights)
        visits, fewest, stalled = 0, np.inf, 0
        for _ in range(self.epochs):
            mistakes = rows.epoch(weights, lags, visits, learning=True)
            visits += rows.count
            if not mistakes:
                # The remaining passes would change nothing but the average.
                average = weights - lags / (rows.count * self.epochs)
                return weights if rows.epoch(average, lags, 0, learning=False) else average
            stalled = 0 if mistakes < (1 - _LEAST_PROGRESS) * fewest else stalled + 1
            fewest = min(fewest, mistakes)
            if self.patience and stalled >= self.patience and visits >= _LEAST_VISITS:
                break
        return weights - lags / visits


class _Rows:
    """The rows, stored once in a random order.

    Each pass shuffles runs of them, and the rows within a run, which keeps to the cache.
    """

    def __init__(self, columns: Design, positions: Ints, random: Random) -> None:
        self.count, self.random = len(positions), random
        self.sparse, binary = columns.sparse, columns.indicators
        dense = _SUMMARIES if self.sparse else len(columns.terms)
        split = dense + (len(columns.terms) if self.sparse else 0)
        self.width = split + len(binary) + 1
        column_of_slot = np.where(binary.column_of_slot < 0, -1, binary.column_of_slot + split)
        modes = np.flatnonzero(binary.fills)
        column_of_slot[binary.slots.missing[binary.owners[modes]]] = modes + split
        places = shuffled(self.count, random)
        self.terms = self.moves = np.empty((self.count, dense), np.float32)
        self.active = np.full((self.count, len(binary.slots.attributes) + 1), self.width - 1, "i4")
        self.classes, self.steps = np.empty(self.count, np.int32), np.empty(self.count)
        steps = columns.weights / columns.weights.mean()

        def store(rows: slice) -> None:
            block, to = columns.block(rows), places[rows]
            if not self.sparse:
                self.terms[to] = block.terms.values.T.astype(np.float32, order="C")
            self.active[to, :-1] = column_of_slot[block.slots].T
            self.classes[to], self.steps[to] = positions[rows], steps[rows]

        each_block(store, self.count, dense + self.active.shape[1])
        self.stored = None
        if self.sparse:
            self.stored = self.sparse.stored.take(np.argsort(places).astype(np.int32))
            self._summarise(self.stored.times(self.sparse.base), self.sparse.base)

    def _summarise(self, overlaps: Floats, base: Floats) -> None:
        """Let two dense terms stand for the base b that every sparse row b + x has.

        The weights are v + c b, so a score is v.x + c (b.x) + w.b. The two terms' weights are c,
        which an update raises by 1, and w.b, which it raises by b.x + b.b.
        """
        ones = np.ones(self.count)
        self.terms = np.column_stack([overlaps, ones]).astype(np.float32)
        self.moves = np.column_stack([ones, overlaps + base @ base]).astype(np.float32)

    def by_column(self, weights: Floats) -> Floats:
        """The weights of the design's columns and the intercept, from those of the kernel."""
        if self.sparse is None:
            return weights
        multiples, weights = weights[0], weights[_SUMMARIES:]
        weights[: len(self.sparse.base)] += np.outer(self.sparse.base, multiples)
        return weights

    def epoch(self, weights: Floats, lags: Floats, visits: int, *, learning: bool) -> float:
        """Visit every row once, and return the weight of the mistakes."""
        size = min(self.count, _RUN_ROWS)
        starts = shuffled(-(-self.count // size), self.random) * np.int32(size)
        order = shuffled(size, self.random)
        return Epoch(self, weights, lags, visits).run(starts, order, learning)
