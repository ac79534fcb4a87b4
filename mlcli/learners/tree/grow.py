"""Growing and pruning one tree: the steps, in order, around the kernels."""

import math
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.threads import jobs, parallel_map
from mlcli.learners.tree.build_kernel import Builder
from mlcli.learners.tree.draft_kernel import Draft
from mlcli.learners.tree.held_out_kernel import held_out_errors
from mlcli.learners.tree.nodes import Nodes
from mlcli.learners.tree.partition_kernel import Partition
from mlcli.learners.tree.prune_kernel import Pessimist, Pruner, collapse, cut_back
from mlcli.learners.tree.ranks import Ranks, ranks_of
from mlcli.learners.tree.settings import Growth
from mlcli.learners.tree.split_kernel import Batch, Splitter
from mlcli.learners.tree.walk_kernel import Walker

if TYPE_CHECKING:
    from mlcli.learners.tree.bins import Bins

# A batch of nodes is small enough for the cache, and large enough to hide Python's share.
_BATCH_ROWS = 65_536
_BATCH_SCORES = 500_000
_CELLS_WORTH_THREADS = 100_000


@dataclass(frozen=True, eq=False)
class Problem:
    """What all trees on one training set share. Rows are numbered as in `cells`.

    The class is `target`, whatever `cells` holds; sparse cells are in `ranks` instead.
    `classes` is 0 for regression. `averaged` is
    false for an attribute with so many values that C4.5 leaves it out of the average gain.
    """

    cells: Floats
    target: Floats
    ranks: Ranks
    nominal: Bools
    averaged: Bools
    classes: int
    n_log_n: Floats
    bins: "Bins | None" = None

    @staticmethod
    def of(data: Dataset) -> "Problem":
        ranks = ranks_of(data)
        many_valued = ranks.nominal & (0.3 * len(data) - ranks.levels < 1e-6)
        counts = np.arange(len(data) + 1.0)
        return Problem(
            np.empty((0, 0)) if data.sparse else data.shared_features,
            target_by_cell_row(data),
            ranks,
            ranks.nominal,
            ~many_valued | many_valued.all(),
            len(data.class_attribute.values),
            counts * np.log(np.maximum(counts, 1)),
        )

    def numbers(self, a: int, taken: Bools) -> Floats:
        """The known values of a numeric attribute in the rows that are taken, ascending."""
        ranks = self.ranks
        if (columns := ranks.by_column) is None:
            seen = np.zeros(ranks.levels[a] + 1, np.bool_)
            seen[ranks.ranks[a][taken]] = True
            column: Floats = self.cells[a]
            return column.take(ranks.example[a, : ranks.levels[a]][seen[1:]])
        cells = slice(columns.starts[a], columns.starts[a + 1])
        stored = columns.values[cells][taken[columns.indices[cells]]]
        zero = [0.0] if len(stored) < np.count_nonzero(taken) else []
        return np.sort(np.append(stored[~np.isnan(stored)], zero))

    def lowered(self, a: int, cuts: Floats, taken: Bools) -> Floats:
        """Each cut moved down to the nearest value in the rows that are taken, as in C4.5."""
        values = self.numbers(a, taken)
        return values[values.searchsorted(cuts, "right") - 1]


def target_by_cell_row(data: Dataset) -> Floats:
    target = np.empty(data.shared_count)
    target[slice(None) if data.shared_rows is None else data.shared_rows] = data.target
    return target


def in_cell_order(data: Dataset) -> tuple[Ints, Floats]:
    """The labelled rows and their weights, ascending, so that reading a column goes one way."""
    data = data.labelled()
    rows = data.cell_rows()
    order = slice(None) if data.shared_rows is None else np.argsort(rows)
    return rows[order], np.asarray(data.weights[order], np.float64)


class Sapling:
    """A tree that has been grown, and can still be pruned."""

    def __init__(self, problem: Problem, growth: Growth, rows: Ints, weights: Floats) -> None:
        self._problem, self._growth, self._rows, self._weights = problem, growth, rows, weights
        self._draft = Draft(problem)
        self._grow()

    def _partition(self) -> Partition:
        return Partition(self._problem, self._growth, self._rows, self._weights)

    def _grow(self) -> None:
        builder = Builder(self._draft, self._partition(), self._growth)
        size, width = len(self._rows), len(self._problem.nominal)
        reads_all = not self._growth.features and self._problem.ranks.by_row is None
        worth_threads = reads_all and size * width > _CELLS_WORTH_THREADS
        threads = min(jobs(), width) if worth_threads else 1
        splitters = [Splitter(self._problem, self._growth, size) for _ in range(threads)]

        def try_share(batch: Batch, thread: int) -> None:
            splitters[thread].try_attributes(batch, thread, threads)

        while batch := builder.next_batch(
            _BATCH_ROWS, 1 + _BATCH_SCORES // (builder.most_tests + 1)
        ):
            if threads > 1 and batch.row_count * width > _CELLS_WORTH_THREADS:
                parallel_map(partial(try_share, batch), range(threads))
            else:
                splitters[0].try_attributes(batch, 0, 1)
            splitters[0].choose(batch)
            builder.split(batch)

    def collapse(self) -> None:
        collapse(self._draft)

    def prune_pessimistically(self, confidence: float, raising: bool) -> None:
        attribute, _ = self._draft.tests()
        tested = attribute[: self._draft.size]
        meets_missing = self._problem.ranks.has_missing[tested[tested >= 0]].any()
        shares_rows = bool(meets_missing) and self._growth.shares_missing
        Pruner(
            self._draft, self._partition(), pessimist_at(confidence), raising, shares_rows
        ).prune()

    def prune_on_held_out(self, held_out: Dataset) -> None:
        """Reduced-error pruning: a subtree stays only if it does better on the held-out rows."""
        nodes, squared = self.nodes(), not self._problem.classes
        losses = np.zeros((2, self._draft.size))
        held_out = held_out.labelled()
        losses[:, self._draft.reachable()] = held_out_errors(
            Walker(nodes, held_out),
            held_out.cell_rows(),
            held_out.weights,
            held_out.target,
            nodes.parents(),
            squared,
        )
        as_leaf, ending = losses
        slack = 1e-12 * as_leaf[0] if squared else 1e-6
        cut_back(self._draft, as_leaf, ending, slack, bottom_up=True)

    def lower_cuts(self, rows: Ints) -> None:
        """Move each threshold down to the nearest value among `rows`, as C4.5 does."""
        ranks, nodes = self._problem.ranks, self._draft.reachable()
        taken = np.zeros(len(self._problem.target), np.bool_)
        taken[rows] = True
        attribute, cut = self._draft.tests()
        tested = attribute[nodes]

        def lower(a: int) -> None:
            testing = nodes[tested == a]
            cut[testing] = self._problem.lowered(a, cut[testing], taken)

        numeric = [a for a in set(tested.tolist()) if a >= 0 and not ranks.nominal[a]]
        if len(rows) > _BATCH_ROWS:
            parallel_map(lower, numeric)
        else:
            for a in numeric:
                lower(a)

    def nodes(self) -> Nodes:
        return Nodes(
            **self._draft.finished(),
            nominal=self._problem.nominal,
            binary=self._growth.binary,
            shares_missing=self._growth.shares_missing,
        )


@cache
def pessimist_at(confidence: float) -> Pessimist:
    # C4.5 holds the confidence in single precision.
    single = np.float32(confidence)
    return Pessimist(float(single), _normal_quantile(float(np.float32(1) - single)))


def _normal_quantile(probability: float) -> float:
    """By Newton's method, from 0.5 up. Importing `statistics` takes longer than a small tree."""
    z = 0.0
    for _ in range(30):
        excess = math.erfc(z / math.sqrt(2)) / 2 - (1 - probability)
        z += excess * math.sqrt(2 * math.pi) * math.exp(z * z / 2)
    return z
