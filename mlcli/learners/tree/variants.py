"""Two trees that serve mostly as members of ensembles: a random one, and a quickly pruned one."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import UsageError
from mlcli.core.folds import group_count, held_out_folds, shuffled
from mlcli.core.learner import Context, Learner
from mlcli.core.options import compat_option, option, preset
from mlcli.core.random_kernel import Random
from mlcli.learners.tree.grow import Problem, Sapling, in_cell_order
from mlcli.learners.tree.learner import Tree
from mlcli.learners.tree.predictor import FittedTree
from mlcli.learners.tree.ranks import ranks_of
from mlcli.learners.tree.settings import Growth


@dataclass(frozen=True)
class _Variant(Learner):
    parameters = Tree.parameters
    predictor = FittedTree
    takes_sparse = True

    max_depth: int | None = preset(Tree, "max_depth", None)
    min_variance: float = option(
        1e-3,
        "With compat=weka, a node with less than this share of the root's variance is a leaf",
        low=0,
        advanced=True,
    )
    compat: str = compat_option("grows WEKA's tree, whose regression depends on the class's unit")

    def prepare(self, data: Dataset) -> None:
        if self.compat != "weka":
            ranks_of(data)

    def complexity(self) -> float:
        return 1e6 if self.max_depth is None else self.max_depth


@dataclass(frozen=True)
class RandomTree(_Variant):
    name = "randomtree"
    bias = "Fits every training row, each node choosing among a few attributes drawn at random."

    features: int | str = option(
        "log2",
        "How many attributes a node draws. log2 is Breiman's 1 + log2 of their number",
        low=1,
        choices=("log2",),
    )
    min_leaf: float = preset(Tree, "min_leaf", 1.0)
    empty: str = preset(Tree, "empty", "parent")
    ties: str = option(
        "declared",
        "With compat=weka, the first declared or the first drawn of equal attributes wins",
        choices=("declared", "drawn"),
        advanced=True,
    )

    def idle_options(self) -> dict[str, str]:
        return self.weka_only("min_variance", "ties")

    def check(self, data: Dataset) -> None:
        super().check(data)
        check_rejecting(self.empty, data)

    def fit(self, data: Dataset, context: Context) -> FittedTree:
        data = data.labelled()
        features = drawn_count(self.features, data)
        if self.compat == "weka":
            from mlcli.learners.tree.weka_trees import WekaGrowth, WekaProblem
            from mlcli.learners.weka_text import RowSeeds

            settings = WekaGrowth(
                self.min_leaf, self.min_variance, self.max_depth, features, self.ties == "drawn"
            )
            rows, random = (
                np.arange(len(data), dtype=np.int32),
                RowSeeds(data).generator(context.seed),
            )
            nodes = WekaProblem(data).random_tree(settings, rows, data.weights, random)
        else:
            seed = Random(context.seed).below(2**31 - 1) << 31
            growth = Growth("info_gain", self.min_leaf, 0, self.max_depth)
            growth = replace(growth, features=features, seed=seed)
            nodes = Sapling(Problem.of(data), growth, *in_cell_order(data)).nodes()
        return FittedTree.of(nodes, data.attributes, rejects_unseen=self.empty == "reject")


def check_rejecting(empty: str, data: Dataset) -> None:
    if empty == "reject" and data.task == "regression":
        raise UsageError("empty=reject, which is WEKA's -U, needs a nominal class")


def drawn_count(features: int | str | None, data: Dataset) -> int:
    """How many attributes a node draws. None is their root, or all for a numeric class."""
    width = len(data.attributes) - 1
    if features is None:
        return math.isqrt(width) if data.task == "classification" else width
    return min(width.bit_length() if features == "log2" else int(features), width)


@dataclass(frozen=True)
class RepTree(_Variant):
    name = "reptree"
    bias = "Prefers informative tests, and keeps only those that help on held-out rows."

    min_leaf: float = preset(Tree, "min_leaf", 2.0)
    prune: str = option(
        "validation",
        "By the error on --validation or on held-out training rows, or not at all",
        choices=("validation", "none"),
    )
    prune_folds: int = preset(Tree, "prune_folds", 3)
    prior: float = option(
        0.0, "With compat=weka, add this to each class count", low=0, advanced=True
    )
    spread_prior: bool = option(False, "Divide the prior among the classes", advanced=True)

    def idle_options(self) -> dict[str, str]:
        idle = self.weka_only("min_variance", "prior", "spread_prior")
        if self.prune == "none":
            idle["prune_folds"] = "with prune=none no row is held out"
        return idle

    def uses_validation(self, task: Task) -> bool:
        return self.prune == "validation" and self.compat != "weka"

    def fit(self, data: Dataset, context: Context) -> FittedTree:
        if self.compat == "weka":
            return self._fit_as_weka(data.labelled(), Random(context.seed))
        shared = ("min_leaf", "max_depth", "prune", "prune_folds")
        tree = Tree(criterion="info_gain", midpoint=True, collapse=False)
        return tree.with_options({name: getattr(self, name) for name in shared}).fit(data, context)

    def _fit_as_weka(self, data: Dataset, random: Random) -> FittedTree:
        from mlcli.learners.tree.weka_trees import WekaGrowth, WekaProblem

        if self.prune == "none" or group_count(data) < self.prune_folds:
            rows, held_out = shuffled(len(data), random), np.empty(0, np.int32)
        else:
            growing = held_out_folds(data, self.prune_folds, random)
            held_out = growing.pop(0 if data.order is None else -1)
            random.shuffle(rows := np.concatenate(growing))
        problem = WekaProblem(data)
        prior = self.prior / max(problem.classes, 1) if self.spread_prior else self.prior
        growth = WekaGrowth(self.min_leaf, self.min_variance, self.max_depth)
        nodes = problem.rep_tree(growth, rows, held_out, data.weights, prior)
        return FittedTree.of(nodes, data.attributes)
