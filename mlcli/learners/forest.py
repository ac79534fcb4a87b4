"""Bagged random trees."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Context, Learner, Schema
from mlcli.core.limits import check_cells
from mlcli.core.options import compat_option, option, preset
from mlcli.learners.ensembles.bootstrap import Bagged, fit_on_samples
from mlcli.learners.tree.grow import Problem, Sapling
from mlcli.learners.tree.learner import Tree
from mlcli.learners.tree.nodes import Nodes
from mlcli.learners.tree.predictor import summed_answers
from mlcli.learners.tree.ranks import ranks_of
from mlcli.learners.tree.settings import Growth

MOST_ATTRIBUTES_SHOWN = 10


@dataclass(frozen=True, eq=False)
class FittedForest(Bagged):
    trees: tuple[Nodes, ...]
    classes: int
    features: int
    out_of_bag: float | None

    @property
    def voters(self) -> int:
        return len(self.trees)

    def votes(self, data: Dataset, asked: Sequence[Bools] | None = None) -> Floats:
        cells, rows = data.shared_features, data.cell_rows()
        return summed_answers(self.trees, cells, rows, self.classes, asked=asked)

    def check(self, schema: Schema) -> None:
        require(self.trees and self.classes == len(schema[-1].values), "the forest is malformed")
        for nodes in self.trees:
            nodes.check(schema)

    def summary(self, schema: Schema) -> str:
        return f"{len(self.trees)} trees, {self.size} leaves{self.out_of_bag_text(schema)}"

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
        problem, data = Problem.of(data), data.labelled()
        data = data.take(np.argsort(data.cell_rows()).astype(np.int32))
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

        def grow(sample: Dataset, seed: int) -> Nodes:
            own_growth = replace(growth, seed=seed << 31)
            return Sapling(problem, own_growth, sample.cell_rows(), sample.weights).nodes()

        # A row's weight scales its draws; the lightest row drawn once can still fill a leaf.
        counted = data.reweighted(data.weights / data.weights.min())
        trees, unseen = fit_on_samples(grow, counted, self.trees, context.seed)
        forest = FittedForest(trees, classes, features, None)
        return replace(forest, out_of_bag=forest.out_of_bag_loss(data, unseen))
