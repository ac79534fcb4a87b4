"""Growing and pruning one tree: the steps, in order, around the kernels."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.threads import jobs, parallel_map
from mlcli.learners.tree.build_kernel import Builder
from mlcli.learners.tree.nodes import Nodes
from mlcli.learners.tree.ranks import Ranks, ranks_of
from mlcli.learners.tree.settings import Growth
from mlcli.learners.tree.split_kernel import Splitter
from mlcli.learners.tree.walk_kernel import Walker, cut_back

# A batch of nodes is small enough for the cache, and large enough to hide Python's share.
_BATCH_ROWS = 65_536
_BATCH_SCORES = 500_000
_CELLS_WORTH_THREADS = 100_000


@dataclass(frozen=True, eq=False)
class Problem:
    """What all trees on one training set share. Rows are numbered as in `cells`.

    `classes` is 0 for regression. `averaged` is false for an attribute with so many values that
    C4.5 leaves it out of the average gain.
    """

    cells: Floats
    ranks: Ranks
    nominal: Bools
    averaged: Bools
    classes: int
    n_log_n: Floats

    @staticmethod
    def of(data: Dataset) -> "Problem":
        ranks = ranks_of(data)
        nominal = np.array([each.is_nominal for each in data.feature_attributes], np.bool_)
        many_valued = nominal & (0.3 * len(data) - ranks.levels < 1e-6)
        counts = np.arange(len(data) + 1.0)
        return Problem(
            data.shared_cells,
            ranks,
            nominal,
            ~many_valued | many_valued.all(),
            len(data.class_attribute.values),
            counts * np.log(np.maximum(counts, 1)),
        )


def in_cell_order(data: Dataset) -> tuple[Ints, Floats]:
    """The labelled rows and their weights, ascending, so that reading a column goes one way."""
    data = data.labelled()
    rows = data.cell_rows()
    order = np.argsort(rows, kind="stable" if data.shared_rows is None else None)
    return rows[order], np.asarray(data.weights[order], np.float64)


class Sapling:
    """A tree that has been grown, and can still be pruned on its training rows."""

    def __init__(self, problem: Problem, growth: Growth, rows: Ints, weights: Floats) -> None:
        self._problem, self._growth, self._rows, self._weights = problem, growth, rows, weights
        self._builder = Builder(problem, growth)
        self._builder.plant(rows, weights)
        self._grow()

    def _grow(self) -> None:
        width = len(self._problem.nominal)
        everything = np.arange(width, dtype=np.int32)
        worth_threads = not self._growth.features and len(self._rows) * width > _CELLS_WORTH_THREADS
        threads = min(jobs(), width) if worth_threads else 1
        # Counting writes one entry past the last, hence the extra place.
        splitters = [
            Splitter(self._problem, self._growth, len(self._rows) + 1) for _ in range(threads)
        ]
        shares = [everything[thread::threads].copy() for thread in range(threads)]
        while True:
            rows, weights, batch = self._builder.next_batch(
                _BATCH_ROWS, 1 + _BATCH_SCORES // (width + 1)
            )
            if not len(batch):
                return
            found = np.empty((len(batch), width, 3))
            if threads > 1 and (batch[-1, 2] - batch[0, 1]) * width > _CELLS_WORTH_THREADS:
                work = [
                    (s, rows, weights, batch, a, found)
                    for s, a in zip(splitters, shares, strict=True)
                ]
                parallel_map(lambda arguments: Splitter.score_batch(*arguments), work)
            else:
                splitters[0].score_batch(rows, weights, batch, everything, found)
            chosen, cuts = np.empty(len(batch), np.int32), np.empty(len(batch))
            splitters[0].choose(found, chosen, cuts)
            self._builder.split_batch(batch, chosen, cuts)

    def collapse(self) -> None:
        """Remove the subtrees that make no fewer training errors than a leaf would."""
        loose = self._builder.arrays()
        at_leaves = np.where(loose["attribute"] < 0, loose["error"], 0.0)
        _cut_back(loose, loose["error"], at_leaves, 1e-3, bottom_up=False)

    def prune_pessimistically(self, confidence: float, raising: bool) -> None:
        tested = self._builder.arrays()["attribute"]
        shared_rows = self._problem.ranks.has_missing[tested[tested >= 0]].any()
        # C4.5 holds the confidence in single precision.
        single = np.float32(confidence)
        self._builder.prune(
            self._rows,
            self._weights,
            float(single),
            _normal_quantile(float(np.float32(1) - single)),
            raising,
            bool(shared_rows) and self._growth.shares_missing,
        )

    def nodes(self) -> Nodes:
        kinds = {
            "nominal": self._problem.nominal,
            "binary": self._growth.binary,
            "shares_missing": self._growth.shares_missing,
        }
        return Nodes.gather(self._builder.arrays() | kinds)


def _normal_quantile(probability: float) -> float:
    """By Newton's method, from 0.5 up. Importing `statistics` takes longer than a small tree."""
    z = 0.0
    for _ in range(30):
        excess = math.erfc(z / math.sqrt(2)) / 2 - (1 - probability)
        z += excess * math.sqrt(2 * math.pi) * math.exp(z * z / 2)
    return z


def _cut_back(
    loose: dict[str, Any], as_leaf: Floats, ending: Floats, slack: float, *, bottom_up: bool
) -> None:
    cut_back(
        loose["attribute"], loose["first"], loose["children"], as_leaf, ending, slack, bottom_up
    )


def prune_on_held_out(nodes: Nodes, held_out: Dataset) -> Nodes:
    """Reduced-error pruning: a subtree stays only if it does better on the held-out rows."""
    squared = held_out.task == "regression"
    as_leaf, ending = Walker(nodes, held_out.shared_cells).held_out_errors(
        *in_cell_order(held_out), nodes.parents(), squared
    )
    loose = nodes.loosen()
    _cut_back(loose, as_leaf, ending, 1e-12 * as_leaf[0] if squared else 1e-6, bottom_up=True)
    return Nodes.gather(loose)


def lower_cuts(nodes: Nodes, problem: Problem, rows: Ints) -> Nodes:
    """Move each threshold down to the nearest value among `rows`, as C4.5 does."""
    cut, ranks = nodes.cut.copy(), problem.ranks

    def lower(a: int) -> None:
        seen = np.zeros(ranks.levels[a] + 1, np.bool_)
        seen[ranks.ranks[a] if len(rows) == ranks.ranks.shape[1] else ranks.ranks[a, rows]] = True
        values = problem.cells[a, ranks.example[a, : ranks.levels[a]][seen[1:]]]
        testing = nodes.attribute == a
        cut[testing] = values[np.searchsorted(values, cut[testing], "right") - 1]

    tested = np.bincount(nodes.attribute + 1, minlength=len(problem.nominal) + 1)[1:] > 0
    numeric = np.flatnonzero(tested & ~problem.nominal).tolist()
    if len(rows) > _BATCH_ROWS:
        parallel_map(lower, numeric)
    else:
        for a in numeric:
            lower(a)
    return replace(nodes, cut=cut)
