"""A fitted tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.core.rules import RuleSet
from mlcli.core.threads import blocks, jobs, parallel_map
from mlcli.learners.tree.nodes import Nodes
from mlcli.learners.tree.outline import Outline, count_branches
from mlcli.learners.tree.walk_kernel import Walker

_WALKS_PER_TASK = 100_000
_LEAST_ROWS_PER_TASK, _MOST_ROWS_PER_TASK = 2048, 25_000
MOST_PATHS = 3


def summed_answers(
    trees: Sequence[Nodes],
    data: Dataset,
    classes: int,
    *,
    asked: Sequence[Bools] | None = None,
    laplace: bool = False,
    only_leaves: bool = False,
) -> Floats:
    """The sum, over the trees, of the probabilities or (with no `classes`) of the means.

    `asked` says, for each tree, which rows it answers for.
    """
    rows = data.cell_rows()
    out = np.zeros((len(rows), classes) if classes else len(rows))

    def walk(block: slice) -> None:
        places = np.arange(block.start, block.stop, dtype=np.int32)
        for number, nodes in enumerate(trees):
            own = places if asked is None else places[asked[number][block]]
            walker = Walker(nodes, data)
            if nodes.share is not None:
                from mlcli.learners.tree.weka_walk_kernel import add_nested_answers

                table = out if classes else out[:, None]
                add_nested_answers(walker, rows[own], own, table, only_leaves)
            elif classes:
                walker.add_probabilities(rows[own], own, out, laplace, only_leaves)
            else:
                walker.add_means(rows[own], own, out)

    # Each block fetches every tree into the cache anew. No row's sum depends on the blocks.
    per_thread = min(-(-len(rows) // jobs()), _MOST_ROWS_PER_TASK)
    size = max(_WALKS_PER_TASK // len(trees), _LEAST_ROWS_PER_TASK, per_thread)
    parallel_map(walk, blocks(len(rows), size))
    return out


@dataclass(frozen=True, eq=False)
class FittedTree(Predictor):
    """`classes` is 0 for regression. `leaves` counts the empty branches too, as C4.5 does."""

    nodes: Nodes
    classes: int
    leaves: int
    laplace: bool
    rejects_unseen: bool

    @staticmethod
    def of(
        nodes: Nodes, schema: Schema, *, laplace: bool = False, rejects_unseen: bool = False
    ) -> "FittedTree":
        leaves = FittedTree.leaves_of(nodes, schema)
        return FittedTree(nodes, len(schema[-1].values), leaves, laplace, rejects_unseen)

    @staticmethod
    def leaves_of(nodes: Nodes, schema: Schema) -> int:
        return 1 + count_branches(nodes, schema) - int((nodes.attribute >= 0).sum())

    def predict(self, data: Dataset) -> Floats:
        return summed_answers(
            [self.nodes],
            data,
            self.classes,
            laplace=self.laplace,
            only_leaves=self.rejects_unseen,
        )

    def check(self, schema: Schema) -> None:
        self.nodes.check(schema)
        require(self.classes == len(schema[-1].values), "the tree does not fit the class")
        require(self.leaves == self.leaves_of(self.nodes, schema), "the leaves are miscounted")

    def describe(self, schema: Schema) -> Iterator[str]:
        return Outline(self.nodes, schema).lines()

    def rules(self, schema: Schema) -> RuleSet:
        return Outline(self.nodes, schema).rules()

    def summary(self, schema: Schema) -> str:
        if len(self.nodes) == 1:
            return "1 leaf"
        nodes = 1 + count_branches(self.nodes, schema)
        return f"{self.leaves} leaves, {nodes} nodes, depth {self.nodes.depth()}"

    @property
    def size(self) -> int:
        return self.leaves

    def work_per_row(self) -> int:
        return len(self.nodes) + len(self.nodes.tally_label) * (self.classes if self.laplace else 1)

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        outline, walker = Outline(self.nodes, schema), Walker(self.nodes, data)
        parents: list[int] = self.nodes.parents().tolist()
        told: dict[int, str] = {}

        def path(node: int) -> str:
            if node not in told:
                steps = [str(condition) for condition in outline.path(node, parents)]
                if (tested := self.nodes.attribute[node]) >= 0:
                    steps.append(f"no training row here has this {schema[tested].name}")
                told[node] = str(outline.rule(tuple(steps), node))
            return told[node]

        def reason(row: int) -> str:
            ends = sorted(walker.ends_of(row), key=lambda end: -end[1])
            if len(ends) == 1:
                return path(ends[0][0])
            paths = [f"{share:.0%}: {path(node)}" for node, share in ends[:MOST_PATHS]]
            more = [f"and {len(ends) - MOST_PATHS} more"] * (len(ends) > MOST_PATHS)
            return f"a missing value shares the row out; {'; '.join(paths + more)}"

        return [reason(row) for row in data.cell_rows().tolist()]
