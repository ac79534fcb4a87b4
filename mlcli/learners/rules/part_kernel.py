"""A partial tree (Frank and Witten, 1998): C4.5, grown only until a subtree survives pruning.

A node's branches are expanded in order of class entropy. If all of them end as leaves, the node
may be pruned to a leaf too. As soon as one is not, nothing more is expanded.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.draft_kernel import Draft
    from cython.cimports.mlcli.learners.tree.partition_kernel import Partition
    from cython.cimports.mlcli.learners.tree.prune_kernel import Pessimist
    from cython.cimports.mlcli.learners.tree.split_kernel import Batch
else:
    from mlcli.learners.tree.draft_kernel import Draft
    from mlcli.learners.tree.partition_kernel import Partition
    from mlcli.learners.tree.prune_kernel import Pessimist
    from mlcli.learners.tree.split_kernel import Batch

EPSILON = cython.declare(cython.double, 1e-6)
# C4.5 takes the leaf even if it makes this many more errors.
SLACK = cython.declare(cython.double, 0.1)


@cython.final
@cython.cclass
class PartialTree:
    """Starts as one leaf with the given rows. `path` leads to the node that is being expanded."""

    tree: Draft
    rows: Partition
    batch: Batch
    splitter: object
    min_leaf: cython.double
    path = cython.declare(list, visibility="readonly")
    # For each node on the path, the children that wait to be expanded, with their rows and entropy.
    waiting: list  # type: ignore[type-arg]

    def __init__(self, problem: Any, growth: Any, splitter: Any, rows: Any, weights: Any) -> None:
        self.tree, self.rows = Draft(problem), Partition(problem, growth, rows, weights)
        self.batch = Batch(rows, weights, np.zeros((4, 1), np.int64), len(problem.nominal))
        self.splitter, self.min_leaf = splitter, growth.min_leaf
        self.path, self.waiting = [], []
        self.tree.tally(0, self.rows, 0, self.rows.top)

    def grow(self, is_better_as_leaf: Any) -> None:
        """`is_better_as_leaf(tree)` judges the end of the `path`, whose children are leaves."""
        node: cython.int
        self._expand(0, 0, self.rows.top)
        while self.path:
            if self.waiting[len(self.path) - 1]:
                node, start, end, _ = self._purest(self.waiting[len(self.path) - 1])
                self._expand(node, start, end)
            elif is_better_as_leaf(self):
                node = self.path.pop()
                self.tree.attribute[node] = -1
                self.waiting.pop()
            else:
                return

    @cython.cfunc
    def _expand(self, node: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> None:
        """Split the node and add it to the path, unless it has to be a leaf."""
        tree: Draft = self.tree
        rows: Partition = self.rows
        batch: Batch = self.batch
        group: cython.int
        if tree.error[node] < EPSILON or 2 * self.min_leaf - tree.weight[node] > EPSILON:
            return
        batch.rows, batch.weights = rows.rows, rows.weights
        batch.start[0], batch.end[0] = start, end
        self.splitter.try_attributes(batch, 0, 1)  # type: ignore[attr-defined]
        self.splitter.choose(batch)  # type: ignore[attr-defined]
        if batch.chosen[0] < 0:
            return
        tree.attribute[node], tree.cut[node] = batch.chosen[0], batch.chosen_cut[0]
        # All that lies above the last waiting rows is done with, so the children's move down.
        floor: cython.Py_ssize_t = 0
        for siblings in self.waiting:
            floor = siblings[len(siblings) - 1][2] if siblings else floor
        stacked: cython.Py_ssize_t = rows.top
        tree.branch_out(node, rows, start, end)
        rows.top, children = floor, []
        for group in range(rows.groups):
            start = rows.top
            rows.move_to_top(stacked, rows.group_end[group])
            stacked = rows.group_end[group]
            tree.tally(tree.first[node] + group, rows, start, rows.top)
            if self.min_leaf - tree.weight[tree.first[node] + group] < EPSILON:
                child = tree.first[node] + group
                children.append((child, start, rows.top, self._entropy(child)))
        self.path.append(node)
        self.waiting.append(children)

    @cython.cfunc
    def _purest(self, children: list) -> Any:  # type: ignore[type-arg]
        """Take out the child with the least class entropy, the first of equals."""
        least: cython.double = 1e300
        chosen: cython.Py_ssize_t = 0
        place: cython.Py_ssize_t
        bits: cython.double
        for place in range(len(children)):
            bits = children[place][3]
            if bits < EPSILON:
                return children.pop(place)
            if least - bits > EPSILON:
                least, chosen = bits, place
        return children.pop(chosen)

    @cython.cfunc
    def _entropy(self, node: cython.int) -> cython.double:
        tree: Draft = self.tree
        bits: cython.double = 0
        share: cython.double
        i: cython.Py_ssize_t
        for i in range(tree.tally_start[node], tree.tally_start[node] + tree.tally_size[node]):
            share = tree.tally_weight[i] / tree.weight[node]
            bits -= share * log(share) / log(2)
        return bits

    def children(self, node: cython.int) -> Any:
        first: cython.int = self.tree.first[node]
        return range(first, first + self.tree.children[node])

    def pessimist_prefers_leaf(self, pessimist: Pessimist) -> bool:
        """C4.5's test, on the estimated errors of the end of the path and of its children."""
        tree: Draft = self.tree
        node: cython.int = self.path[len(self.path) - 1]
        child: cython.int
        as_tree: cython.double = 0
        for child in range(tree.first[node], tree.first[node] + tree.children[node]):
            as_tree += pessimist.errors(tree.weight[child], tree.error[child])
        return pessimist.errors(tree.weight[node], tree.error[node]) - (as_tree + SLACK) < EPSILON

    def heaviest_leaf(self) -> list[int]:
        """The nodes from the root to the heaviest of the leaves that were expanded."""
        tree: Draft = self.tree
        route: list[int] = []
        depth: cython.Py_ssize_t
        child: cython.int
        below: cython.int = -1
        weight: cython.double
        heaviest: cython.double = 0
        for depth in range(len(self.path) - 1, -1, -1):
            unexpanded = {each[0] for each in self.waiting[depth]}
            best, weight_below, heaviest = -1, heaviest, -1
            for child in self.children(self.path[depth]):
                if child in unexpanded or self.min_leaf - tree.weight[child] >= EPSILON:
                    continue
                weight = weight_below if child == below else tree.weight[child]
                if weight - heaviest > EPSILON:
                    best, heaviest = child, weight
            if best != below:
                route = [*self.path[: depth + 1], best]
            below = self.path[depth]
        return route or [0]

    def branch(self, parent: cython.int, node: cython.int) -> tuple[int, float, int, float]:
        """The parent's attribute and cut, and the node's branch and share of the weight."""
        tree: Draft = self.tree
        share: cython.double = min(tree.weight[node] / tree.weight[parent], 1)
        return tree.attribute[parent], tree.cut[parent], tree.branch[node], share

    def majority(self, node: cython.int) -> int:
        return int(self.tree.answer[node])

    def class_weights(self, node: cython.int) -> Any:
        tree: Draft = self.tree
        weights = np.zeros(tree.classes)
        i: cython.Py_ssize_t
        for i in range(tree.tally_start[node], tree.tally_start[node] + tree.tally_size[node]):
            weights[tree.tally_label[i]] = tree.tally_weight[i]
        return weights
