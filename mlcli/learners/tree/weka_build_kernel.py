"""Growing a tree as WEKA's RandomTree and REPTree do: depth first, branches in order.

The order of a node's rows decides ties. RandomTree has one list of them, which each numeric
attribute sorts anew. REPTree is `presorted`: it has a list per attribute, in the root's order.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

from mlcli.learners.tree.partition_kernel import longer

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.partition_kernel import Tasks
    from cython.cimports.mlcli.learners.tree.weka_score_kernel import Scorer
else:
    from mlcli.learners.tree.partition_kernel import Tasks
    from mlcli.learners.tree.weka_score_kernel import Scorer

EPSILON = cython.declare(cython.double, 1e-6)
MISSING = cython.declare(cython.int, -1)


class WekaBuilder:
    """`lists` has a line per list of rows. With no generator, every attribute is scored."""

    def __init__(self, problem: Any, growth: Any, lists: Any, weights: Any, random: Any) -> None:
        self.scorer, self.open, self.random = Scorer(problem), Tasks(), random
        self.presorted, self.lists = random is None, len(lists)
        self.features, self.first_drawn_wins = growth.features, growth.first_drawn_wins
        self.min_leaf, self.min_variance = growth.min_leaf, growth.min_variance
        self.max_depth = -1 if growth.max_depth is None else min(growth.max_depth, 2**62)
        self.undrawn = np.arange(len(problem.values), dtype=np.int32)
        self.rows, self.weights = lists.flatten(), weights[lists.ravel()]
        self.best_table = np.empty_like(self.scorer.table)
        self.best_share = np.ones(self.best_table.shape[0])
        self.place = np.empty(self.best_table.shape[0], np.int64)
        self._hold(np.empty((4, 256), np.int32), np.empty((4 + self.scorer.width, 256)))
        self.size = 0
        self.open.push(0, 0, lists.size, 0)

    def _hold(self, whole_fields: Any, real_fields: Any) -> None:
        self.whole_fields, self.real_fields = whole_fields, real_fields
        self.parent, self.branch, self.depth, self.attribute = whole_fields
        self.threshold, self.share, self.gain, self.variance = real_fields[:4]
        self.counts = real_fields[4:]

    def grow(self, root_counts: Any) -> tuple[Any, ...]:
        """The fields of `Grown`, with the nodes level by level."""
        node: cython.int
        i: cython.Py_ssize_t
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        count: cython.Py_ssize_t
        np.asarray(self.best_table)[0] = root_counts
        with cython.nogil:
            self._add_node(-1, 0)
            while self.open.size:
                self.open.size -= 1
                node = cython.cast(cython.int, self.open.node[self.open.size])
                start, end = self.open.start[self.open.size], self.open.end[self.open.size]
                count = (end - start) // self.lists
                for i in range(start, start + count):
                    self.scorer.weight_of[self.rows[i]] = self.weights[i]
                if not self._is_leaf(node, start, start + count):
                    self._choose(node, start, count)
                    if self.attribute[node] >= 0:
                        self._divide(node, start, end)
        order = self._level_order()
        real_fields = self.real_fields.take(order, axis=1)
        return (*self.whole_fields.take(order, axis=1), *real_fields[:4].copy(), real_fields[4:].T)

    def _level_order(self) -> Any:
        """List the nodes level by level, and number each one's `parent` by that list."""
        order: cython.int[::1] = np.zeros(self.size, np.int32)
        # A node's children were made one after another, from the last branch to the first.
        first: cython.int[::1] = np.zeros(self.size, np.int32)
        children: cython.int[::1] = np.zeros(self.size, np.int32)
        found: cython.int = 1
        i: cython.int
        child: cython.int
        for child in range(1, self.size):
            first[self.parent[child]] = child
            children[self.parent[child]] += 1
        for i in range(self.size):
            for child in range(first[order[i]], first[order[i]] - children[order[i]], -1):
                order[found], self.parent[child] = child, i
                found += 1
        return np.asarray(order)

    def _add_node(self, parent: cython.int, branch: cython.int) -> cython.int:
        """A leaf, with this branch's counts in the best test."""
        node: cython.int = self.size
        count: cython.int
        if node == self.parent.shape[0]:
            with cython.gil:
                self._hold(longer(self.whole_fields, 3 * node), longer(self.real_fields, 3 * node))
        self.size += 1
        self.parent[node], self.branch[node], self.attribute[node] = parent, branch, -1
        self.depth[node] = self.depth[parent] + 1 if node else 0
        self.threshold[node], self.gain[node], self.variance[node] = 0, 0, 0
        self.share[node] = self.best_share[branch]
        for count in range(self.scorer.width):
            self.counts[count, node] = self.best_table[branch, count]
        return node

    def _is_leaf(
        self, node: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.bint:
        weight: cython.double = 0
        most: cython.double = 0
        total: cython.double
        settled: cython.bint
        i: cython.Py_ssize_t
        if self.scorer.classes:
            for i in range(self.scorer.classes):
                weight += self.counts[i, node]
                most = max(most, self.counts[i, node])
            settled = weight - most < EPSILON
        else:
            self.scorer.clear(self.scorer.table, 1)
            for i in range(start, end):
                self.scorer.add(self.scorer.table, 0, self.rows[i], 1)
            weight, total = self.scorer.table[0, 0], self.scorer.table[0, 1]
            if weight <= 0 or self.counts[0, node] <= 0:
                return True
            total = self.scorer.table[0, 2] - total * total / weight
            weight = self.counts[0, node]
            self.variance[node] = total / weight
            settled = self.variance[node] < self.min_variance * self.variance[0]
        return settled or weight < 2 * self.min_leaf or self.depth[node] == self.max_depth

    def _choose(self, node: cython.int, start: cython.Py_ssize_t, count: cython.Py_ssize_t) -> None:
        """Score attributes until `features` are scored and one gains, and keep the best."""
        left: cython.int = cython.cast(cython.int, self.undrawn.shape[0])
        heavy: cython.int = 0
        best: cython.double = EPSILON
        scored: cython.int
        attribute: cython.int
        drawn: cython.int
        branch: cython.int
        i: cython.int
        first: cython.Py_ssize_t = start
        gain: cython.double
        for scored in range(self.undrawn.shape[0]):
            if self.presorted:
                attribute, first = scored, start + scored * count
            elif scored >= self.features and self.attribute[node] >= 0:
                break
            else:
                drawn, left = self.random.below(left), left - 1
                attribute = self.undrawn[drawn]
                self.undrawn[drawn], self.undrawn[left] = self.undrawn[left], attribute
            gain = self.scorer.score(attribute, self.rows, first, first + count, not self.presorted)
            if gain > best or (
                gain == best and attribute < self.attribute[node] and not self.first_drawn_wins
            ):
                best, heavy, self.attribute[node] = gain, 0, attribute
                self.gain[node], self.threshold[node] = gain, self.scorer.threshold
                for branch in range(self.scorer.branches):
                    self.best_share[branch] = self.scorer.share[branch]
                    heavy += self.scorer.weight(self.scorer.table, branch) >= self.min_leaf
                    for i in range(self.scorer.width):
                        self.best_table[branch, i] = self.scorer.table[branch, i]
        if self.presorted and heavy < 2:
            self.attribute[node] = -1

    def _divide(
        self, node: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """Replace the node's rows by its children's, with the first child's on top."""
        branches: cython.int = self.scorer.values[self.attribute[node]] or 2
        missing: cython.Py_ssize_t = 0
        top: cython.Py_ssize_t = end
        child: cython.int
        branch: cython.int
        taken: cython.int
        row: cython.int
        i: cython.Py_ssize_t
        size: cython.Py_ssize_t
        for branch in range(branches):
            self.place[branch] = 0
        for i in range(start, start + (end - start) // self.lists):
            taken = self._branch_of(node, self.rows[i])
            if taken == MISSING:
                missing += 1
            else:
                self.place[taken] += 1
        for branch in range(branches - 1, -1, -1):
            size = self.lists * (self.place[branch] + missing * (self.best_share[branch] > 0))
            self.place[branch] = top
            # REPTree's held-out rows may yet fill an empty branch.
            if size or self.presorted:
                child = self._add_node(node, branch)
            if size:
                self.open.push(child, top - end + start, top - end + start + size, 0)
            top += size
        if top > self.rows.shape[0]:
            with cython.gil:
                self.rows = longer(self.rows, top + top // 4)
                self.weights = longer(self.weights, self.rows.shape[0])
        for i in range(start, end):
            row = self.rows[i]
            taken = self._branch_of(node, row)
            for branch in range(max(taken, 0), branches if taken == MISSING else taken + 1):
                if taken != MISSING or self.best_share[branch] > 0:
                    size, self.place[branch] = self.place[branch], self.place[branch] + 1
                    self.rows[size], self.weights[size] = row, self.scorer.weight_of[row]
                    if taken == MISSING:
                        self.weights[size] *= self.best_share[branch]
        for i in range(top - end):
            self.rows[start + i], self.weights[start + i] = (
                self.rows[end + i],
                self.weights[end + i],
            )
        return 0

    def _branch_of(self, node: cython.int, row: cython.int) -> cython.int:
        value: cython.double = self.scorer.cells[self.attribute[node], row]
        if value != value:
            return MISSING
        if self.scorer.values[self.attribute[node]]:
            return cython.cast(cython.int, value)
        return cython.cast(cython.int, value >= self.threshold[node])
