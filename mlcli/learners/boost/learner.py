"""Gradient-boosted trees (Friedman, 2001), grown from histograms with Newton steps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import note
from mlcli.core.learner import Context, Learner
from mlcli.core.options import option
from mlcli.core.random_kernel import Random
from mlcli.learners.boost.binned import Binned
from mlcli.learners.boost.binning import MOST_MARKS, Bins
from mlcli.learners.boost.outputs import Outputs
from mlcli.learners.boost.predictor import FittedBoost
from mlcli.learners.boost.rounds import Plan, Problem, boost
from mlcli.learners.boost.trees import MOST_LEAVES, Trees
from mlcli.learners.stopping import Watch, hold_out

HELD_OUT_SHARE = 0.2
MOST_HELD_OUT = 10_000
FEWEST_TO_HOLD_OUT = 50
UNJUDGED_STEPS = 5
"""Rounds times rate, at which to stop when no rows can be held out."""
REFIT_SHARE = 0.05
"""Holding out more than this loses enough to be worth a second fit, on all the rows."""
REFIT_ROUNDS = 1.6
"""More rows bear more rounds, and too many cost less accuracy than too few."""
LEAST_PROGRESS = 1e-4
"""As a share of the squared error before any tree."""
MANY_ROWS = 100_000
MANY_CLASSES = 100


@dataclass(frozen=True)
class Boost(Learner):
    name = "boost"
    bias = "The answer is a sum of many small trees, each of which corrects those before it."
    parameters = "The tests of each tree, and a number in each leaf."
    predictor = FittedBoost
    takes_sparse = True

    trees: int = option(
        2000,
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
    min_leaf: float | str = option(
        "auto",
        "About the fewest sampled rows in a leaf. auto is 5, or 1 in 20 rows if that is fewer",
        low=0,
        choices=("auto",),
    )
    ridge: float = option(1.0, "Shrinks the values of leaves with few rows", low=0, high=1e12)
    sample: float | str | None = option(
        "auto",
        "About the share of the rows that a tree draws, favouring those that are badly predicted. "
        "auto is 0.7, or less past 100,000 rows; none takes every row",
        low=0.01,
        high=1,
        choices=("auto",),
    )
    features: float | str = option(
        "auto",
        "The share of the attributes that a leaf draws. auto is 0.3, rising to 1 at 100,000 rows",
        above=0,
        high=1,
        choices=("auto",),
    )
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
    charge: float = option(0.4, "What a nominal split pays for each value", low=0, advanced=True)

    def check(self, data: Dataset) -> None:
        super().check(data)
        classes = np.count_nonzero(data.class_weights()) if data.task == "classification" else 0
        if classes > MANY_CLASSES:
            note(
                f"boost grows a tree for each of the {classes:,} classes in every round, "
                "which is slow; try fewer trees with a higher rate, or forest"
            )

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
        bins, outputs = Bins.of(data, self.bins, self._min_leaf(data)), Outputs.of(data)
        if outputs.is_constant or not len(bins):
            trees, bins = Trees.room(0, 2, bins).with_used(bins)
            return FittedBoost(bins, trees, outputs, np.empty(0), np.empty(0)), [0] * len(limits)
        parts = self._parts(data, context)
        binned, plan = Binned(bins, parts), self._plan(data, parts, context.seed)
        problem, is_judged = Problem.of(binned, parts, outputs, judged=True), len(parts) > 1
        if self.patience and not is_judged:
            limits = [math.ceil(min(limit, UNJUDGED_STEPS / self.rate)) for limit in limits]
        watch = Watch(self.patience or 0, LEAST_PROGRESS * _spread(outputs, data))
        trial = final = boost(problem, plan, max(limits), watch if is_judged else None)
        stages = [int(trial.held_out[:n].argmin()) + 1 for n in limits] if is_judged else limits
        if len(parts[0]) < (1 - REFIT_SHARE) * len(data):
            stages = [min(round(REFIT_ROUNDS * s), n) for s, n in zip(stages, limits, strict=True)]
            final = boost(Problem.of(binned, parts, outputs, judged=False), plan, max(stages))
        trees, bins = final.trees.head(max(stages) * len(outputs)).with_used(bins)
        losses = (each * outputs.unit**2 for each in (trial.training, trial.held_out))
        return FittedBoost(bins, trees, outputs, *losses), stages

    def _parts(self, data: Dataset, context: Context) -> list[Dataset]:
        """The rows to learn from and, for early stopping, those to judge by."""
        if self.patience is None or (len(data) < FEWEST_TO_HOLD_OUT and context.validation is None):
            return [data]
        training, held = hold_out(data, context, min(HELD_OUT_SHARE, MOST_HELD_OUT / len(data)))
        return [training] if held is None else [training, held]

    def _min_leaf(self, data: Dataset) -> float:
        return min(5, len(data) / 20) if isinstance(self.min_leaf, str) else self.min_leaf

    def _plan(self, data: Dataset, parts: list[Dataset], seed: int) -> Plan:
        # Chance guards few rows against overfitting. With many, it only saves time or wastes it.
        size = len(data) / MANY_ROWS
        return Plan(
            self.rate,
            self.leaves,
            self.ridge,
            self._min_leaf(data),
            0.7 / math.sqrt(max(size, 1)) if isinstance(self.sample, str) else self.sample,
            min(0.3 + 0.7 * size, 1) if isinstance(self.features, str) else self.features,
            self.rows_per_cut,
            self.smoothing,
            self.charge,
            seed=Random(seed).below(2**31 - 1) << 17,
            rows=sum(map(len, parts)),
        )


def _spread(outputs: Outputs, data: Dataset) -> float:
    """The squared error before any tree."""
    if not outputs.classes:
        errors = (outputs.coded(data.target) - outputs.start) ** 2
        return float(np.average(errors, weights=data.weights))
    shares = data.class_weights()[outputs.labels] / data.weights.sum()
    return float((shares * (1 - shares))[: len(outputs)].sum())
