"""Bagged random trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlcli.core.arrays import Bools, Floats, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, require
from mlcli.core.learner import Context, Learner, Schema
from mlcli.core.limits import check_cells
from mlcli.core.options import OptionValue, compat_option, option, preset
from mlcli.learners.ensembles.bootstrap import Bagged, OutOfBag, fit_on_samples, fit_with_seeds
from mlcli.learners.ensembles.ensemble import as_shares
from mlcli.learners.sums.reasons import gain_shares
from mlcli.learners.tree.bins import BINS, Bins
from mlcli.learners.tree.grow import Problem, Sapling
from mlcli.learners.tree.held_out_kernel import add_gains
from mlcli.learners.tree.learner import Tree
from mlcli.learners.tree.nodes import Nodes
from mlcli.learners.tree.predictor import summed_answers
from mlcli.learners.tree.ranks import ranks_of
from mlcli.learners.tree.settings import Growth
from mlcli.learners.tree.variants import RandomTree, check_rejecting, drawn_count
from mlcli.learners.tree.walk_kernel import Walker

_GAIN_ROWS_PER_TREE = 1000
_ROWS_WORTH_BINS = 10_000


@dataclass(frozen=True, eq=False)
class FittedForest(Bagged):
    """`importance` is each attribute's gain on the rows that a tree did not draw."""

    trees: tuple[Nodes, ...]
    classes: int
    features: int
    out_of_bag: float | None
    importance: Floats | None = None
    rejects_unseen: bool = False
    answers: OutOfBag | None = None

    @property
    def voters(self) -> int:
        return len(self.trees)

    def votes(self, data: Dataset, asked: Sequence[Bools] | None = None) -> Floats:
        return summed_answers(
            self.trees, data, self.classes, asked=asked, only_leaves=self.rejects_unseen
        )

    def predict(self, data: Dataset) -> Floats:
        # A tree that rejects a row has no vote on it, and WEKA always divides by the votes.
        by_votes = self.classes and (self.rejects_unseen or self.trees[0].strict)
        return as_shares(self.votes(data)) if by_votes else super().predict(data)

    def check(self, schema: Schema) -> None:
        require(self.trees and self.classes == len(schema[-1].values), "the forest is malformed")
        require(
            self.importance is None or self.importance.shape == (len(schema) - 1,),
            "the forest's importances do not fit the attributes",
        )
        if self.answers is not None:
            self.answers.check(self.classes)
        for nodes in self.trees:
            nodes.check(schema)

    def summary(self, schema: Schema) -> str:
        return f"{len(self.trees)} trees, {self.size} leaves{self.out_of_bag_text(schema)}"

    def describe(self, schema: Schema) -> Iterator[str]:
        yield f"Each node chose among {self.features} of the {len(schema) - 1} attributes."
        if self.importance is not None:
            head = "Share of the gain on rows that a tree did not draw:"
            yield from gain_shares(head, [each.name for each in schema], self.importance)

    @property
    def size(self) -> int:
        return sum(int((nodes.attribute < 0).sum()) for nodes in self.trees)

    def work_per_row(self) -> int:
        return sum(len(nodes) + len(nodes.tally_label) for nodes in self.trees)


@dataclass(frozen=True)
class Forest(Learner):
    name = "forest"
    bias = "Many deep trees that err in different ways are right on average."
    parameters = "The trees, each grown on a bootstrap sample of the rows."
    predictor = FittedForest
    takes_sparse = True

    trees: int = option(100, "How many trees", low=1, high=100_000)
    features: int | str | None = option(
        None,
        "How many attributes a node draws; by default the square root of their number, "
        "or all of them for a numeric class. log2 is Breiman's 1 + log2 of their number",
        low=1,
        choices=("log2",),
    )
    max_depth: int | None = preset(Tree, "max_depth", None)
    min_leaf: float = preset(Tree, "min_leaf", 1.0)
    criterion: str = preset(Tree, "criterion", "gini")
    binary: bool = preset(Tree, "binary", True)
    missing: str = preset(Tree, "missing", "branch")
    extra: bool = option(
        False, "Extremely randomised trees: each gets all rows, and a number offers one random cut"
    )
    sample: float = option(1.0, "A sample's size, as a share of the rows", above=0, high=1)
    empty: str = preset(Tree, "empty", "parent")
    bins: bool = option(
        True,
        f"From {_ROWS_WORTH_BINS:,} rows, a node whose numbers span many of {BINS} bins cuts "
        "only between bins",
        advanced=True,
    )
    keep_out_of_bag: bool = option(
        False, "Keep each training row's out-of-bag answer in the model", advanced=True
    )
    min_variance: float = preset(RandomTree, "min_variance", 1e-3)
    ties: str = preset(RandomTree, "ties", "declared")
    compat: str = compat_option(
        "grows WEKA's forest, always by information gain, with a branch per nominal value and "
        "missing values shared; its regression depends on the class's unit"
    )

    def idle_options(self) -> dict[str, str]:
        if self.compat == "weka":
            return dict.fromkeys(
                ("criterion", "binary", "missing", "bins"), "compat=weka decides it"
            )
        idle = self.weka_only("min_variance", "ties")
        return idle | ({"sample": "with extra=true every tree gets all rows"} if self.extra else {})

    def check(self, data: Dataset) -> None:
        super().check(data)
        check_rejecting(self.empty, data)
        if self.compat == "weka" and self.extra:
            raise UsageError("WEKA has no extremely randomised trees; leave out compat or extra")

    def prepare(self, data: Dataset) -> None:
        if self.compat != "weka":
            ranks_of(data)

    def word_options(self) -> dict[str, OptionValue]:
        return {"top": "all"}

    def complexity(self) -> float:
        return self.trees

    def fit(self, data: Dataset, context: Context) -> FittedForest:
        check_cells(len(data), self.trees, "a forest with a leaf per row and tree", data.source)
        features = drawn_count(self.features, data)
        if self.compat == "weka":
            return self._fit_as_weka(data, features, context.seed)
        data = data.labelled()
        data = data.take(np.argsort(data.cell_rows()).astype(np.int32))
        problem = self._problem(data)
        growth = Growth(
            self.criterion,
            self.min_leaf,
            min_gain=0,
            max_depth=self.max_depth,
            binary=self.binary,
            shares_missing=self.missing == "share",
            features=features,
            random_cuts=self.extra,
        )

        def grow(sample: Dataset, seed: int) -> Nodes:
            own_growth = replace(growth, seed=seed << 31)
            return Sapling(problem, own_growth, sample.cell_rows(), sample.weights).nodes()

        # A row's weight scales its draws; the lightest row drawn once can still fill a leaf.
        counted = data.reweighted(data.weights / data.weights.min())
        if self.extra:
            trees = fit_with_seeds(partial(grow, counted), self.trees, context.seed)
            return self._forest(trees, data, features)
        trees, unseen = fit_on_samples(grow, counted, self.trees, context.seed, self.sample)
        forest = self._scored(self._forest(trees, data, features), data, unseen)
        return replace(forest, importance=_gains(trees, data, unseen))

    def _problem(self, data: Dataset) -> Problem:
        """What the trees share. It has bins for many rows, unless the cells are mostly zeros."""
        if not self.bins or self.extra or len(data) < _ROWS_WORTH_BINS or _mostly_zeros(data):
            return Problem.of(data)
        if data.sparse:
            cells, rows = data.shared_cells, data.cell_rows()
            data = Dataset(data.attributes, cells).take(rows)
        problem = Problem.of(data)
        return replace(problem, bins=Bins.of(problem.cells, problem.ranks, data.cell_rows()))

    def _forest(self, trees: tuple[Nodes, ...], data: Dataset, features: int) -> FittedForest:
        classes = len(data.class_attribute.values)
        return FittedForest(trees, classes, features, None, rejects_unseen=self.empty == "reject")

    def _fit_as_weka(self, data: Dataset, features: int, seed: int) -> FittedForest:
        from mlcli.learners.tree.weka_forest import weka_trees

        trees, unseen = weka_trees(self, data, features, seed)
        return self._scored(self._forest(trees, data, features), data, unseen)

    def _scored(self, forest: FittedForest, data: Dataset, unseen: Sequence[Bools]) -> FittedForest:
        loss, answers = forest.scored(data, unseen, self.keep_out_of_bag)
        return replace(forest, out_of_bag=loss, answers=answers)


def _mostly_zeros(data: Dataset) -> bool:
    from mlcli.core.sparse_table import is_worth_sparse

    rows, width = data.cell_rows(), len(data.attributes) - 1
    if not is_worth_sparse(len(rows), width, 0):
        return False
    if data.sparse:
        stored = np.diff(data.shared_matrix().starts)[rows].sum()
    else:
        stored = sum(np.count_nonzero(data.column(a)) for a in range(width))
    return is_worth_sparse(len(rows), width, int(stored))


def _gains(trees: Sequence[Nodes], data: Dataset, unseen: Sequence[Bools]) -> Floats:
    """The fall in impurity, measured out of bag (Li and others, 2019), on a sample of those rows.

    A test that only fits noise gains nothing there, however many values its attribute has.
    """
    gains, rows, target = np.zeros(len(data.attributes) - 1), data.cell_rows(), data.target
    weights, squared = data.weights / data.weights.sum(), data.task == "regression"
    for nodes, asked in zip(trees, unseen, strict=True):
        own = row_numbers(asked)
        own = own[:: 1 + len(own) // _GAIN_ROWS_PER_TREE]
        walker = Walker(nodes, data)
        add_gains(walker, rows[own], weights[own], target[own], nodes.parents(), squared, gains)
    return gains
