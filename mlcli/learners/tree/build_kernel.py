"""Growing a tree by divide and conquer (Quinlan, 1993, ch. 2).

A node whose rows agree, or are too few, is a leaf. Any other is open: it waits for a splitter to
choose its test, its rows are divided among the branches, and each branch is treated likewise. Open
nodes are handed out in batches, so that threads can share the search.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.draft_kernel import Draft
    from cython.cimports.mlcli.learners.tree.partition_kernel import Partition, Tasks
    from cython.cimports.mlcli.learners.tree.split_kernel import Batch
else:
    from mlcli.learners.tree.draft_kernel import Draft
    from mlcli.learners.tree.partition_kernel import Partition, Tasks
    from mlcli.learners.tree.split_kernel import Batch

EPSILON = cython.declare(cython.double, 1e-6)


class Builder:
    """Grows `tree`, which is one leaf, on all of `rows`."""

    def __init__(self, tree: Draft, rows: Partition, growth: Any) -> None:
        self.tree, self.rows, self.open = tree, rows, Tasks()
        self.min_leaf, self.min_entropy = growth.min_leaf, growth.min_entropy
        self.max_depth = -1 if growth.max_depth is None else min(growth.max_depth, 2**62)
        self.most_tests = growth.features or rows.nominal.shape[0]
        self._settle(0, 0, rows.top, 0)

    def next_batch(self, most_rows: cython.Py_ssize_t, most_nodes: cython.Py_ssize_t) -> Any:
        """A `Batch` of the newest open nodes, at least one, or None when the tree is grown."""
        end: cython.Py_ssize_t = self.open.size
        if end == 0:
            return None
        first: cython.Py_ssize_t = end - 1
        while (
            first
            and end - first < most_nodes
            and self.rows.top - self.open.start[first - 1] <= most_rows
        ):
            first -= 1
        self.open.size = first
        tasks = np.asarray(self.open.table)[:, first:end].copy()
        return Batch(self.rows.rows, self.rows.weights, tasks, self.most_tests)

    def split(self, batch: Batch) -> None:
        """Give the nodes the tests that were chosen, and a child for each branch with rows."""
        tree: Draft = self.tree
        rows: Partition = self.rows
        first_task: cython.Py_ssize_t = self.open.size
        i: cython.Py_ssize_t
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        node: cython.int
        group: cython.int
        with cython.nogil:
            for i in range(batch.size):
                if batch.chosen[i] < 0:
                    continue
                node = cython.cast(cython.int, batch.node[i])
                tree.attribute[node] = batch.chosen[i]
                tree.cut[node] = batch.chosen_cut[i]
                end = rows.top
                tree.branch_out(node, rows, batch.start[i], batch.end[i])
                for group in range(rows.groups):
                    start, end = end, rows.group_end[group]
                    self._settle(tree.first[node] + group, start, end, batch.depth[i] + 1)
            # The parents' rows are done with, so the open children's move down over them.
            rows.top = batch.start[0]
            for i in range(first_task, self.open.size):
                start = rows.top
                rows.move_to_top(self.open.start[i], self.open.end[i])
                self.open.start[i], self.open.end[i] = start, rows.top

    def _settle(
        self,
        node: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        depth: cython.longlong,
    ) -> cython.int:
        """Tally a new node, and leave it open unless a stopping rule makes it a leaf."""
        if (
            self.tree.tally(node, self.rows, start, end)
            and depth != self.max_depth
            and 2 * self.min_leaf - self.tree.weight[node] <= EPSILON
            and (self.min_entropy == 0 or self._entropy(node) >= self.min_entropy)
        ):
            self.open.push(node, start, end, depth)
        return 0

    def _entropy(self, node: cython.int) -> cython.double:
        """-sum p log2 p over the node's classes."""
        bits: cython.double = 0
        share: cython.double
        i: cython.int
        for i in range(self.tree.tally_size[node]):
            share = self.tree.tally_weight[self.tree.tally_start[node] + i] / self.tree.weight[node]
            bits -= share * log(share) / log(2)
        return bits
