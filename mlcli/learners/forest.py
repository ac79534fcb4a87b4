"""Bagged random trees."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Bools, Floats, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Context, Learner, Predictor, Schema
from mlcli.core.limits import check_cells
from mlcli.core.options import compat_option, option, preset
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import parallel_stream
from mlcli.learners.tree.grow import Problem, Sapling, in_cell_order
from mlcli.learners.tree.learner import Tree
from mlcli.learners.tree.nodes import Nodes
from mlcli.learners.tree.predictor import summed_answers
from mlcli.learners.tree.ranks import ranks_of
from mlcli.learners.tree.settings import Growth

MOST_ATTRIBUTES_SHOWN = 10


@dataclass(frozen=True, eq=False)
class FittedForest(Predictor):
    """`out_of_bag` is the zero-one or squared loss of rows under the trees that never saw them."""

    trees: tuple[Nodes, ...]
    classes: int
    features: int
    out_of_bag: float | None

    def predict(self, data: Dataset) -> Floats:
        total = summed_answers(self.trees, data.shared_cells, data.cell_rows(), self.classes)
        total /= len(self.trees)
        return total

    def check(self, schema: Schema) -> None:
        require(self.trees and self.classes == len(schema[-1].values), "the forest is malformed")
        for nodes in self.trees:
            nodes.check(schema)

    def summary(self, schema: Schema) -> str:
        size = f"{len(self.trees)} trees, {self.size} leaves"
        if self.out_of_bag is None:
            return size
        if self.classes:
            return f"{size}, out-of-bag error {self.out_of_bag:.2%}"
        return f"{size}, out-of-bag squared loss {self.out_of_bag:.6g}"

    def describe(self, schema: Schema) -> Iterator[str]:
        yield f"Each node chose among {self.features} of the {len(schema) - 1} attributes."
        use = np.sum(
            [np.bincount(t.attribute + 1, t.weight, len(schema))[1:] for t in self.trees], 0
        )
        if use.any():
            yield "Share of the tests that training rows passed through:"
        for a in np.argsort(-use, kind="stable")[:MOST_ATTRIBUTES_SHOWN]:
            if use[a]:
                yield f"{use[a] / use.sum():7.1%}  {schema[a].name}"

    @property
    def size(self) -> int:
        return sum(int((nodes.attribute < 0).sum()) for nodes in self.trees)

    def work_per_row(self) -> int:
        return sum(len(nodes) + len(nodes.tally_label) for nodes in self.trees)

    def details(self) -> dict[str, float | None]:
        return {"out_of_bag_loss": self.out_of_bag}


@dataclass(frozen=True)
class Forest(Learner):
    name = "forest"
    bias = "Many deep trees that err in different ways are right on average."
    parameters = "The trees, each grown on a bootstrap sample of the rows."
    predictor = FittedForest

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
    compat: str = compat_option("counts drawn attributes even where they cannot split the node")

    def prepare(self, data: Dataset) -> None:
        ranks_of(data)

    def complexity(self) -> float:
        return self.trees

    def fit(self, data: Dataset, context: Context) -> FittedForest:
        check_cells(len(data), self.trees, "a forest with a leaf per row and tree", data.source)
        problem, (rows, weights) = Problem.of(data), in_cell_order(data)
        width, classes = len(problem.nominal), problem.classes
        wanted = width.bit_length() if self.features == "log2" else int(self.features or 0)
        features = min(wanted or (math.isqrt(width) if classes else width), width)
        growth = Growth(
            self.criterion,
            self.min_leaf,
            min_gain=0,
            max_depth=self.max_depth,
            binary=self.binary,
            shares_missing=self.missing == "share",
            features=features,
            counts_every_draw=self.compat == "weka",
        )
        # A row's weight scales its draws; the lightest row drawn once can still fill a leaf.
        unit_weights = weights / weights.min()

        def grow(seed: int) -> tuple[Nodes, Bools]:
            drawn = np.empty(len(rows), np.int32)
            Random(seed).fill_below(drawn, len(rows))
            draws = np.bincount(drawn, minlength=len(rows))
            bag, own_growth = row_numbers(draws > 0), replace(growth, seed=seed << 31)
            sapling = Sapling(problem, own_growth, rows[bag], (draws * unit_weights)[bag])
            return sapling.nodes(), draws == 0

        random = Random(context.seed)
        seeds = [random.below(2**31 - 1) for _ in range(self.trees)]
        trees, unseen = zip(
            *tracked(parallel_stream(grow, seeds), self.trees, "trees"), strict=True
        )
        votes = summed_answers(trees, problem.cells, rows, classes, asked=unseen)
        voters = np.array(unseen).sum(axis=0, dtype=np.float64)
        loss = _out_of_bag_loss(votes, voters, problem.cells[-1, rows], weights)
        return FittedForest(tuple(trees), classes, features, loss)


def _out_of_bag_loss(
    votes: Floats, voters: Floats, target: Floats, weights: Floats
) -> float | None:
    voted = voters > 0
    if not voted.any():
        return None
    if votes.ndim == 2:
        losses = votes[voted].argmax(axis=1) != target[voted]
    else:
        losses = (votes[voted] / voters[voted] - target[voted]) ** 2
    return float(np.average(losses, weights=weights[voted]))
