"""The tree learner and its presets."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import UsageError
from mlcli.core.folds import deal, group_count, held_out_folds
from mlcli.core.learner import Context, Learner
from mlcli.core.options import compat_option, option, preset, split_spec
from mlcli.core.random_kernel import Random
from mlcli.learners.tree.compat import DECISION_STUMP, j48_dealing_order, j48_growth
from mlcli.learners.tree.grow import Problem, Sapling, in_cell_order
from mlcli.learners.tree.predictor import FittedTree
from mlcli.learners.tree.ranks import ranks_of
from mlcli.learners.tree.settings import Growth


@dataclass(frozen=True)
class Tree(Learner):
    name = "tree"
    bias = "Prefers small trees that test the most informative attributes first, one at a time."
    parameters = "A test in each node, and the class counts or the mean in each leaf."
    predictor = FittedTree
    takes_sparse = True

    criterion: str = option(
        "gain_ratio",
        "How a split is scored. A numeric class always uses squared error",
        choices=("gain_ratio", "info_gain", "accuracy", "gini"),
    )
    prune: str = option(
        "pessimistic",
        "By an upper bound on each leaf's error (classes only; numbers use validation), "
        "by the error on --validation or on held-out training rows, or not at all",
        choices=("pessimistic", "validation", "none"),
    )
    confidence: float = option(0.25, "Lower prunes more, when pessimistic", low=1e-6, high=0.5)
    min_leaf: float = option(2.0, "The weight that two branches of a split must each have", low=0)
    max_depth: int | None = option(None, "The most tests on a path", low=0)
    min_entropy: float = option(0.0, "A node with less class entropy, in bits, is a leaf", low=0)
    binary: bool = option(False, "Test one nominal value against the rest")
    min_gain: float = option(
        1e-6, "The least score of a split; 0 allows those that gain nothing", low=0, advanced=True
    )
    collapse: bool = option(
        True, "Remove subtrees that do not lower the training error", advanced=True
    )
    raising: bool = option(
        True, "Pessimistic pruning may replace a node by its largest branch", advanced=True
    )
    laplace: bool = option(False, "Add 1 to each class count in a leaf", advanced=True)
    missing: str = option(
        "share",
        "A row with a missing value is shared among the branches, or has a branch of its own",
        choices=("share", "branch"),
        advanced=True,
    )
    mdl: bool = option(
        True, "With gain_ratio, charge a numeric split for choosing its cut", advanced=True
    )
    midpoint: bool = option(
        False, "Cut halfway between two values, not at a training value", advanced=True
    )
    prune_folds: int = option(
        3, "Without --validation, one training row in so many is held out", low=2, advanced=True
    )
    empty: str = option(
        "parent",
        "A branch that no training row took answers as its parent does, or rejects",
        choices=("parent", "reject"),
        advanced=True,
    )
    compat: str = compat_option(
        "never cuts between values under 1e-5 apart, takes thresholds from rows without a class "
        "too, leaves a node of few heavy rows uncut, and holds out rows unshuffled"
    )

    def idle_options(self) -> dict[str, str]:
        idle = {}
        if self.prune != "pessimistic":
            idle["confidence"] = idle["raising"] = "it is for prune=pessimistic"
        if self.prune == "none":
            idle["prune_folds"] = "with prune=none no row is held out"
        if self.prune == "validation":
            idle["collapse"] = "prune=validation does not collapse"
        if self.criterion != "gain_ratio":
            idle["mdl"] = "it is for criterion=gain_ratio"
        return idle

    def check(self, data: Dataset) -> None:
        super().check(data)
        if data.task == "regression" and self.min_entropy:
            raise UsageError("min_entropy needs a nominal class; use min_leaf or max_depth")

    def prepare(self, data: Dataset) -> None:
        ranks_of(data)

    def uses_validation(self, task: Task) -> bool:
        return self.prune == "validation" or (self.prune == "pessimistic" and task == "regression")

    def complexity(self) -> float:
        depth = 1e6 if self.max_depth is None else self.max_depth
        return depth + self.confidence + (self.prune == "none") - self.min_leaf - self.min_entropy

    def fit(self, data: Dataset, context: Context) -> FittedTree:
        if self.compat != "weka":
            data = data.labelled()
        problem = Problem.of(data)
        growing, held_out = data, None
        if self.uses_validation(data.task):
            growing, held_out = self._hold_out(data, context)
        sapling = Sapling(problem, self._growth(), *in_cell_order(growing))
        if problem.classes and held_out is None:
            if self.collapse:
                sapling.collapse()
            if self.prune == "pessimistic":
                sapling.prune_pessimistically(self.confidence, self.raising)
        if not self.midpoint:
            sapling.lower_cuts(data.cell_rows())
        if held_out is not None:
            sapling.prune_on_held_out(held_out)
        return FittedTree.of(
            sapling.nodes(),
            data.attributes,
            laplace=self.laplace,
            rejects_unseen=self.empty == "reject",
        )

    def _growth(self) -> Growth:
        growth = Growth(
            self.criterion,
            self.min_leaf,
            self.min_gain,
            self.max_depth,
            self.min_entropy,
            self.binary,
            shares_missing=self.missing == "share",
            mdl=self.mdl,
        )
        return j48_growth(growth) if self.compat == "weka" else growth

    def _hold_out(self, data: Dataset, context: Context) -> tuple[Dataset, Dataset | None]:
        if context.validation is not None:
            return data, context.validation
        data = data.labelled()
        if group_count(data) < self.prune_folds:
            return data, None
        if self.compat == "weka" and data.groups is None and data.order is None:
            *growing, held_out = deal(data, j48_dealing_order(len(data)), self.prune_folds)
        else:
            *growing, held_out = held_out_folds(data, self.prune_folds, Random(context.seed))
        return data.take(np.concatenate(growing)), data.take(held_out)


@dataclass(frozen=True)
class Id3(Tree):
    name = "id3"
    bias = "Prefers trees with high information gain near the root, and fits every training row."

    criterion: str = preset(Tree, "criterion", "info_gain")
    prune: str = preset(Tree, "prune", "none")
    min_leaf: float = preset(Tree, "min_leaf", 1.0)
    min_gain: float = preset(Tree, "min_gain", 0.0)
    collapse: bool = preset(Tree, "collapse", False)
    midpoint: bool = preset(Tree, "midpoint", True)


@dataclass(frozen=True)
class Stump(Tree):
    name = "stump"
    bias = "One test on one attribute is enough."

    max_depth: int | None = preset(Tree, "max_depth", 1)

    def fit(self, data: Dataset, context: Context) -> FittedTree:
        if self.compat == "weka" and self == Stump().with_options(split_spec(DECISION_STUMP)[1]):
            from mlcli.learners.tree.weka_stump import weka_stump

            if nodes := weka_stump(data.labelled()):
                return FittedTree.of(nodes, data.attributes)
        return super().fit(data, context)
