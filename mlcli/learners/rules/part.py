"""PART (Frank and Witten, 1998): each rule is the heaviest leaf of a partial tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset, Task
from mlcli.core.folds import group_count, held_out_folds
from mlcli.core.learner import Context, Learner
from mlcli.core.options import compat_option, option, preset
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.learners.rules.decision_list import DecisionList
from mlcli.learners.rules.match_kernel import Matcher
from mlcli.learners.rules.part_kernel import PartialTree
from mlcli.learners.rules.premises import ABOVE, AT_MOST, EQUAL, UNEQUAL, Premises, Test
from mlcli.learners.tree.compat import j48_growth
from mlcli.learners.tree.grow import Problem, in_cell_order, pessimist_at, target_by_cell_row
from mlcli.learners.tree.learner import Tree
from mlcli.learners.tree.ranks import ranks_of
from mlcli.learners.tree.settings import Growth
from mlcli.learners.tree.split_kernel import Splitter

_EPSILON = 1e-6


class _Rule(NamedTuple):
    premise: list[Test]
    counts: Floats
    answer: int


class _Rows(NamedTuple):
    """Rows of `cells` and of `target`, with what is left of their weights."""

    cells: Floats
    target: Floats
    rows: Ints
    weights: Floats

    @staticmethod
    def of(data: Dataset) -> "_Rows":
        return _Rows(data.shared_features, target_by_cell_row(data), *in_cell_order(data))

    def coverage(self, premise: Sequence[Test]) -> Floats:
        shares: Floats = Matcher(Premises.of([premise]), self.cells).first(self.rows)[1]
        return shares

    def left_by(self, premise: Sequence[Test]) -> "_Rows":
        left = 1 - self.coverage(premise)
        weights = self.weights * left
        stays = (left > _EPSILON) & (weights > 0)
        return self._replace(rows=self.rows[stays], weights=weights[stays])


@dataclass(frozen=True)
class Part(Learner):
    name = "part"
    bias = "Prefers rules that cover many rows, each the largest leaf of a pruned tree."
    parameters = "An ordered list of rules, with the class counts of each."
    predictor = DecisionList
    tasks = ("classification",)

    prune: str = option(
        "pessimistic",
        "By an upper bound on each leaf's error, "
        "by the error on --validation or on held-out training rows, or not at all",
        choices=("pessimistic", "validation", "none"),
    )
    confidence: float = preset(Tree, "confidence", 0.25)
    min_leaf: float = preset(Tree, "min_leaf", 2.0)
    binary: bool = preset(Tree, "binary", False)
    mdl: bool = option(True, "Charge a numeric split for choosing its cut", advanced=True)
    midpoint: bool = preset(Tree, "midpoint", False)
    prune_folds: int = preset(Tree, "prune_folds", 3)
    compat: str = compat_option("never cuts between values under 1e-5 apart")

    def idle_options(self) -> dict[str, str]:
        needs = {"confidence": "pessimistic", "prune_folds": "validation"}
        return {name: f"it is for prune={how}" for name, how in needs.items() if self.prune != how}

    def prepare(self, data: Dataset) -> None:
        if data.sparse is None:
            ranks_of(data)

    def uses_validation(self, task: Task) -> bool:
        return self.prune == "validation"

    def complexity(self) -> float:
        return self.confidence + (self.prune == "none") - self.min_leaf

    def fit(self, data: Dataset, context: Context) -> DecisionList:
        data = data.labelled().densified()
        problem = Problem.of(data)
        found = self._rules(problem, *self._hold_out(data, context))
        rules = list(tracked(found, None, "rules"))
        premises = Premises.of([rule.premise for rule in rules])
        if not self.midpoint:
            premises = _lowered(premises, problem, data.cell_rows())
        counts = np.array([rule.counts for rule in rules])
        answers, weights = np.array([rule.answer for rule in rules], np.int32), counts.sum(axis=1)
        errors = weights - counts[np.arange(len(rules)), answers]
        return DecisionList(premises, counts, answers, weights, errors)

    def _hold_out(self, data: Dataset, context: Context) -> tuple[Dataset, Dataset | None]:
        if self.prune == "validation" and context.validation is not None:
            return data, context.validation
        if self.prune != "validation" or group_count(data) < self.prune_folds:
            return data, None
        *growing, held_out = held_out_folds(data, self.prune_folds, Random(context.seed))
        return data.take(np.concatenate(growing)), data.take(held_out)

    def _rules(self, problem: Problem, data: Dataset, held_out: Dataset | None) -> Iterator[_Rule]:
        """Separate and conquer: make a rule, and take away the rows that it covers."""
        growth = Growth("gain_ratio", self.min_leaf, _EPSILON, binary=self.binary, mdl=self.mdl)
        growth = j48_growth(growth) if self.compat == "weka" else growth
        splitter = Splitter(problem, growth, len(data))
        growing = _Rows.of(data)
        pruning = None if held_out is None else _Rows.of(held_out.densified())

        def is_better_as_leaf(tree: PartialTree) -> bool:
            if pruning is not None:
                return self._gain_on_held_out(tree, problem, pruning) < _EPSILON
            pessimist = pessimist_at(self.confidence)
            return self.prune == "pessimistic" and tree.pessimist_prefers_leaf(pessimist)

        while len(growing.rows):
            tree = PartialTree(problem, growth, splitter, growing.rows, growing.weights)
            tree.grow(is_better_as_leaf)
            route = tree.heaviest_leaf()
            premise = self._premise(tree, route, problem)
            yield _Rule(premise, tree.class_weights(route[-1]), tree.majority(route[-1]))
            growing = growing.left_by(premise)
            pruning = None if pruning is None else pruning.left_by(premise)

    def _premise(self, tree: PartialTree, route: Sequence[int], problem: Problem) -> list[Test]:
        tests = []
        for parent, node in pairwise(route):
            attribute, cut, branch, share = tree.branch(parent, node)
            if not problem.nominal[attribute]:
                tests.append(Test(attribute, ABOVE if branch else AT_MOST, cut, share))
            elif self.binary:
                tests.append(Test(attribute, UNEQUAL if branch else EQUAL, cut, share))
            else:
                tests.append(Test(attribute, EQUAL, branch, share))
        return tests

    def _gain_on_held_out(self, tree: PartialTree, problem: Problem, held_out: _Rows) -> float:
        """The weight that the last node's children get right, less what it would as a leaf."""
        node, labels = tree.path[-1], held_out.target[held_out.rows]
        gain, as_leaf = 0.0, labels == tree.majority(node)
        for child in tree.children(node):
            if tree.majority(child) != tree.majority(node):
                reach = held_out.coverage(self._premise(tree, [*tree.path, child], problem))
                weights = reach * held_out.weights
                gain += weights[labels == tree.majority(child)].sum() - weights[as_leaf].sum()
        return gain


def _lowered(premises: Premises, problem: Problem, rows: Ints) -> Premises:
    """With each threshold moved down to the nearest value among `rows`, as in C4.5."""
    taken, cut = np.zeros(len(problem.target), np.bool_), premises.cut.copy()
    taken[rows] = True
    for attribute in set(premises.attribute[premises.sign < EQUAL].tolist()):
        testing = premises.attribute == attribute
        cut[testing] = problem.lowered(attribute, cut[testing], taken)
    return replace(premises, cut=cut)
