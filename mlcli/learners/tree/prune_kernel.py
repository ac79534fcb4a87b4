"""Pruning: replacing a subtree by a leaf, or by one of its branches, where that errs no more.

`Pruner` is C4.5's error-based pruning (Quinlan, 1993, ch. 4), which estimates the errors from the
training rows. `cut_back` is told the errors, as in reduced-error pruning (Quinlan, 1987).
"""

# mypy: disable-error-code="valid-type, no-any-return"
import cython
import numpy as np
from cython.cimports.libc.math import exp, log, sqrt

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.draft_kernel import Draft
    from cython.cimports.mlcli.learners.tree.partition_kernel import Partition, Tasks
else:
    from mlcli.learners.tree.draft_kernel import Draft
    from mlcli.learners.tree.partition_kernel import Partition, Tasks

EPSILON = cython.declare(cython.double, 1e-6)
# C4.5 takes the smaller tree even if it makes this many more errors.
SLACK = cython.declare(cython.double, 0.1)
# The stages of a task.
DESCEND = cython.declare(cython.int, 0)
JUDGE = cython.declare(cython.int, 1)


class Pessimist:
    """Estimates a leaf's errors. A normal variable exceeds `z` with probability `confidence`."""

    def __init__(self, confidence: float, z: float) -> None:
        self.confidence, self.z = confidence, z

    def errors(self, n: cython.double, wrong: cython.double) -> cython.double:
        """n U(wrong, n), where U is the upper confidence limit of a binomial error rate.

        With no row wrong the limit is exact: (1 - U)^n = confidence. From one wrong row up it is
        approximated, and in between it is interpolated.
        """
        if n < EPSILON:
            return 0
        if wrong >= 1:
            return wrong + self._extra_errors(n, wrong)
        none: cython.double = n * (1 - exp(log(self.confidence) / n))
        return wrong + none + wrong * (self._extra_errors(n, 1) - none) if wrong else none

    def _extra_errors(self, n: cython.double, wrong: cython.double) -> cython.double:
        """n U - wrong, by Wilson's (1927) score interval with a continuity correction."""
        if wrong + 0.5 >= n:
            return max(n - wrong, 0)
        z: cython.double = self.z
        rate: cython.double = (wrong + 0.5) / n
        width: cython.double = z * sqrt(rate / n - rate * rate / n + z * z / (4 * n * n))
        return n * (rate + z * z / (2 * n) + width) / (1 + z * z / n) - wrong


class Pruner:
    """Prunes `tree` on its training `rows`. With `shares_rows`, some go down several branches."""

    def __init__(
        self, tree: Draft, rows: Partition, pessimist: Pessimist, raising: bool, shares_rows: bool
    ) -> None:
        self.tree, self.rows, self.tasks, self.pessimist = tree, rows, Tasks(), pessimist
        self.raising, self.shares_rows = raising, shares_rows

    def prune(self) -> None:
        """Send the rows down, and judge each node after its children."""
        tasks: Tasks = self.tasks
        node: cython.int
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        self.tree.tallied = 0
        with cython.nogil:
            tasks.push(0, 0, self.rows.top, DESCEND)
            while tasks.size:
                tasks.size -= 1
                node = cython.cast(cython.int, tasks.node[tasks.size])
                start, end = tasks.start[tasks.size], tasks.end[tasks.size]
                self.rows.top = end
                if tasks.stage[tasks.size] == DESCEND:
                    self._descend(self.tree, node, start, end)
                else:
                    self._judge(self.tree, node, start, end)

    def _descend(
        self, tree: Draft, node: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """Estimate the node's errors as a leaf, and pass its rows on."""
        group: cython.int
        tree.tally(node, self.rows, start, end)
        tree.estimate[node] = self.pessimist.errors(tree.weight[node], tree.error[node])
        if tree.attribute[node] >= 0:
            self.tasks.push(node, start, end, JUDGE)
            tree.branch_out(node, self.rows, start, end)
            for group in range(self.rows.groups):
                start, end = end, self.rows.group_end[group]
                self.tasks.push(tree.first[node] + group, start, end, DESCEND)
        return 0

    def _judge(
        self, tree: Draft, node: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """Keep the best of a leaf, the largest branch and the whole subtree, in that order."""
        as_leaf: cython.double = tree.estimate[node]
        as_tree: cython.double = 0
        as_branch: cython.double = 1e300
        heaviest: cython.double = 0
        largest: cython.int = -1
        child: cython.int
        for child in range(tree.first[node], tree.first[node] + tree.children[node]):
            as_tree += tree.estimate[child]
            if heaviest - tree.weight[child] < EPSILON:
                heaviest, largest = tree.weight[child], child
        if self.raising and largest >= 0 and tree.attribute[largest] >= 0:
            as_branch = self._errors_if_raised(tree, node, largest, start, end)
        elif self.raising:
            as_branch = as_leaf
        if largest < 0 or as_leaf - (min(as_tree, as_branch) + SLACK) < EPSILON:
            tree.attribute[node] = -1
        elif as_branch - (as_tree + SLACK) < EPSILON:
            # The raised branch has more rows than it had, so it is pruned again.
            tree.copy_test(largest, node)
            self.tasks.push(node, start, end, DESCEND)
        else:
            tree.estimate[node] = as_tree
        return 0

    def _errors_if_raised(
        self,
        tree: Draft,
        node: cython.int,
        child: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.double:
        """The estimated errors of the child's subtree, if it took all the rows of `node`.

        Unless rows are shared, its own would land where they are, so only the others are sent.
        """
        floor: cython.Py_ssize_t = self.tasks.size
        total: cython.double = 0
        group: cython.int
        if not self.shares_rows:
            self.rows.stack_others(
                tree.attribute[node], tree.cut[node], tree.branch[child], start, end
            )
            start, end, total = end, self.rows.top, tree.estimate[child]
        self.tasks.push(child, start, end, DESCEND)
        while self.tasks.size > floor:
            self.tasks.size -= 1
            node = cython.cast(cython.int, self.tasks.node[self.tasks.size])
            start, end = self.tasks.start[self.tasks.size], self.tasks.end[self.tasks.size]
            self.rows.top = end
            if node >= 0 and tree.attribute[node] >= 0:
                self.rows.divide(tree.attribute[node], tree.cut[node], start, end)
                for group in range(self.rows.groups):
                    start, end = end, self.rows.group_end[group]
                    child = tree.child(node, self.rows.group_branch[group])
                    self.tasks.push(child, start, end, DESCEND)
            elif node >= 0 and not self.shares_rows:
                total -= tree.estimate[node]
                total += self._leaf_errors(tree, node, start, end)
            else:
                total += self._leaf_errors(tree, -1, start, end)
        return total

    def _leaf_errors(
        self, tree: Draft, joined: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.double:
        """The estimated errors of a leaf with these rows, and those of leaf `joined`, if any."""
        weight: cython.double = tree.count(self.rows, start, end)
        majority: cython.double = 0
        first: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for i in range(tree.present):
            majority = max(majority, tree.class_weight[tree.labels[i]])
        if joined >= 0:
            weight += tree.weight[joined]
            first = tree.tally_start[joined]
            for i in range(first, first + tree.tally_size[joined]):
                majority = max(
                    majority, tree.tally_weight[i] + tree.class_weight[tree.tally_label[i]]
                )
        return self.pessimist.errors(weight, max(weight - majority, 0))


def collapse(tree: Draft) -> None:
    """Make a leaf of each subtree that makes no fewer training errors than a leaf would."""
    at_leaves: cython.double[::1] = np.zeros(tree.size)
    node: cython.int
    for node in range(tree.size):
        if tree.attribute[node] < 0:
            at_leaves[node] = tree.error[node]
    cut_back(tree, tree.error, at_leaves, slack=1e-3, bottom_up=False)


def cut_back(
    tree: Draft,
    as_leaf: cython.const[cython.double][::1],
    below: cython.double[::1],
    slack: cython.double,
    bottom_up: cython.bint,
) -> None:
    """Make a leaf of each node whose loss `as_leaf` is at most `slack` above its subtree's.

    `below` starts as the loss on the rows that end at each node. With `bottom_up`, a node is
    compared with what is left of its subtree, not with all that was grown. Children must come
    after their parents, as they do until `Pruner` raises a branch.
    """
    node: cython.Py_ssize_t
    child: cython.int
    with cython.nogil:
        for node in range(tree.size - 1, -1, -1):
            if tree.attribute[node] < 0:
                continue
            for child in range(tree.first[node], tree.first[node] + tree.children[node]):
                below[node] += below[child]
            if as_leaf[node] - below[node] <= slack:
                tree.attribute[node] = -1
                if bottom_up:
                    below[node] = as_leaf[node]
