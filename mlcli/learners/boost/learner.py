"""Gradient-boosted trees (Friedman, 2001), grown from histograms with Newton steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset, Task
from mlcli.core.learner import Context, Learner
from mlcli.core.options import option
from mlcli.learners.boost.binned import Binned
from mlcli.learners.boost.binning import MOST_MARKS, Bins
from mlcli.learners.boost.outputs import Outputs
from mlcli.learners.boost.predictor import FittedBoost
from mlcli.learners.boost.rounds import Plan, Problem, boost
from mlcli.learners.boost.trees import MOST_LEAVES, Trees
from mlcli.learners.stopping import Watch, hold_out

HELD_OUT_SHARE = 0.2
EXTRA = 1.2
TOL = 1e-4
FEWEST_TO_HOLD_OUT = 50


@dataclass(frozen=True)
class Boost(Learner):
    name = "boost"
    bias = "The answer is a sum of many small trees, each of which corrects those before it."
    parameters = "The tests of each tree, and a number in each leaf."
    predictor = FittedBoost
    takes_sparse = True

    trees: int = option(
        1000,
        "The most rounds. Each adds a tree, or one for each of three or more classes",
        low=1,
        high=100_000,
    )
    rate: float = option(0.05, "The share of each tree's correction that is made", above=0, high=1)
    leaves: int = option(31, "The most leaves in a tree", low=2, high=MOST_LEAVES)
    patience: int | None = option(
        50,
        "Stop after so many rounds without progress on --validation or on held-out training rows. "
        "none grows every tree on all rows",
        low=1,
    )
    min_leaf: float = option(3.0, "About the fewest rows in a leaf", low=0)
    ridge: float = option(1.0, "Shrinks the values of leaves with few rows", low=0, high=1e12)
    sample: float | None = option(
        0.7,
        "At most about this share of the rows is drawn for a tree, the badly predicted more often",
        low=0.01,
        high=1,
    )
    features: float = option(0.5, "The share of the attributes that a leaf draws", above=0, high=1)
    rows_per_cut: float = option(
        200.0,
        "A leaf tries one random cut in an attribute for every so many of its rows; 0 tries all",
        low=0,
        advanced=True,
    )
    bins: int = option(
        MOST_MARKS + 1, "The most bins of a number", low=2, high=MOST_MARKS + 1, advanced=True
    )
    smoothing: float = option(
        5.0, "Draws the mean gradients of rare nominal values together", low=0, advanced=True
    )
    charge: float = option(1.0, "What a nominal split pays for each value", low=0, advanced=True)

    def uses_validation(self, task: Task) -> bool:
        return self.patience is not None

    def complexity(self) -> float:
        return self.trees * self.rate * self.leaves

    def fit(self, data: Dataset, context: Context) -> FittedBoost:
        return self._fit(data, context, [self.trees])[0]

    def sweep_key(self) -> Self:
        return replace(self, trees=1)

    @classmethod
    def sweep(
        cls, learners: Sequence[Self], data: Dataset, tests: Sequence[Dataset], context: Context
    ) -> Iterator[tuple[int, list[Floats]]]:
        """A model with a lower limit on `trees` is the start of one with a higher."""
        longest, stages = learners[0]._fit(data, context, [each.trees for each in learners])
        answers = [longest.staged(test, stages) for test in tests]
        for place, rounds in enumerate(stages):
            trees = rounds * len(longest.outputs)
            yield int(longest.trees.first[trees]) + trees, [each[place] for each in answers]

    def _fit(
        self, data: Dataset, context: Context, limits: list[int]
    ) -> tuple[FittedBoost, list[int]]:
        """The rounds to keep under each limit, and the model with the most of them."""
        data = data.labelled()
        bins, outputs = Bins.of(data, self.bins), Outputs.of(data)
        if outputs.is_constant or not len(bins):
            trees, bins = Trees.room(0, 2, bins).with_used(bins)
            return FittedBoost(bins, trees, outputs, np.empty(0), np.empty(0)), [0] * len(limits)
        training, held = data, None
        if self.patience and (len(data) >= FEWEST_TO_HOLD_OUT or context.validation is not None):
            training, held = hold_out(data, context, HELD_OUT_SHARE)
        parts = [data] if held is None else [training, held]
        binned = Binned(bins, parts)
        plan = self._plan(len(binned), context.seed)
        watch = None if held is None else Watch(self.patience or 0, TOL * _spread(outputs, data))
        problem = Problem.of(binned, parts, outputs, judged=True)
        first = final = boost(problem, plan, max(limits), watch)
        stages = limits
        if held is not None:
            stages = [int(first.held_out[:limit].argmin()) + 1 for limit in limits]
        if len(training) < len(data):
            stages = [min(round(EXTRA * s), n) for s, n in zip(stages, limits, strict=True)]
            final = boost(Problem.of(binned, parts, outputs, judged=False), plan, max(stages))
        trees, bins = final.trees.head(max(stages) * len(outputs)).with_used(bins)
        scale = outputs.unit**2
        held_out = first.held_out[: 0 if held is None else None]
        return FittedBoost(bins, trees, outputs, first.training * scale, held_out * scale), stages

    def _plan(self, rows: int, seed: int) -> Plan:
        return Plan(
            self.rate,
            self.leaves,
            self.ridge,
            self.min_leaf,
            self.sample,
            self.features,
            self.rows_per_cut,
            self.smoothing,
            self.charge,
            (seed * 0x9E3779B97F4B) % 2**48,
            rows,
        )


def _spread(outputs: Outputs, data: Dataset) -> float:
    """The squared error before any tree."""
    if not outputs.classes:
        errors = (outputs.coded(data.target) - outputs.start) ** 2
        return float(np.average(errors, weights=data.weights))
    shares = data.class_weights()[outputs.labels] / data.weights.sum()
    return float((shares * (1 - shares))[: len(outputs)].sum())
