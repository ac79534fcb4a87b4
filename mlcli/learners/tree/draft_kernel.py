"""A tree that can still change: the builder adds its nodes, and the pruner takes some away."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

from mlcli.learners.tree.partition_kernel import longer

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.partition_kernel import Partition
else:
    from mlcli.learners.tree.partition_kernel import Partition

EPSILON = cython.declare(cython.double, 1e-6)


class Draft:
    """The nodes, as `Nodes` describes them, but with each one's children and tally anywhere.

    It starts as one leaf. `error` is the weight of a node's rows outside its majority class, and
    `estimate` the pruner's guess at the errors of its subtree.
    """

    def __init__(self, problem: Any) -> None:
        self.target, self.classes = problem.target, problem.classes
        self.size = self.tallied = self.present = 0
        self._hold(np.empty((5, 64), np.int32), np.empty((5, 64)), np.empty(64, np.int64))
        self.tally_label, self.tally_weight = np.empty(256, np.int32), np.empty(256)
        self.labels = np.empty(self.classes + 1, np.int32)
        self.class_weight = np.zeros(self.classes + 1)
        self.fetched = np.empty(512, np.int32)
        self.add_leaves(1)
        self.branch[0] = 0

    def _hold(self, whole_fields: Any, real_fields: Any, tally_start: Any) -> None:
        self.whole_fields, self.real_fields, self.tally_start = (
            whole_fields,
            real_fields,
            tally_start,
        )
        self.attribute, self.first, self.children, self.branch, self.tally_size = whole_fields
        self.cut, self.weight, self.answer, self.error, self.estimate = real_fields

    def _lengthen(self, size: int) -> None:
        if size >= 2**31:
            raise MemoryError
        by_node = self.whole_fields, self.real_fields, self.tally_start
        self._hold(*[longer(array, size) for array in by_node])

    def tests(self) -> tuple[Any, Any]:
        """Each node's attribute and cut, as arrays that may be changed."""
        return np.asarray(self.attribute), np.asarray(self.cut)

    def reachable(self) -> Any:
        """The nodes that pruning has left, level by level."""
        nodes = np.zeros(self.size, np.int32)
        order: cython.int[::1] = nodes
        found: cython.Py_ssize_t = 1
        done: cython.Py_ssize_t = 0
        node: cython.int
        child: cython.int
        with cython.nogil:
            while done < found:
                node = order[done]
                if self.attribute[node] >= 0:
                    for child in range(self.first[node], self.first[node] + self.children[node]):
                        order[found] = child
                        found += 1
                done += 1
        return nodes[:found]

    def finished(self) -> dict[str, Any]:
        """The arrays of `Nodes`, for the nodes that are `reachable`."""
        nodes = self.reachable()
        order: cython.int[::1] = nodes
        first: cython.int[::1] = np.empty(len(nodes) + 1, np.int32)
        tally_start: cython.longlong[::1] = np.empty(len(nodes) + 1, np.int64)
        tallies: cython.longlong[::1] = np.empty(self.tallied, np.int64)
        i: cython.Py_ssize_t
        j: cython.int
        node: cython.int
        first[0], tally_start[0] = 1, 0
        with cython.nogil:
            for i in range(order.shape[0]):
                node = order[i]
                if self.attribute[node] < 0:
                    self.cut[node], self.children[node] = 0, 0
                first[i + 1] = first[i] + self.children[node]
                tally_start[i + 1] = tally_start[i] + self.tally_size[node]
                for j in range(self.tally_size[node]):
                    tallies[tally_start[i] + j] = self.tally_start[node] + j
        kept = np.asarray(tallies)[: tally_start[order.shape[0]]]
        attribute, _, _, branch, _ = self.whole_fields
        cut, weight, answer, _, _ = self.real_fields
        return {
            "attribute": attribute.take(nodes),
            "cut": cut.take(nodes),
            "first": np.asarray(first),
            "branch": branch.take(nodes),
            "weight": weight.take(nodes),
            "answer": answer.take(nodes),
            "tally_start": np.asarray(tally_start),
            "tally_label": np.asarray(self.tally_label).take(kept),
            "tally_weight": np.asarray(self.tally_weight).take(kept),
        }

    def add_leaves(self, count: cython.int) -> cython.int:
        """Returns the number of the first."""
        node: cython.int
        if self.size + count > self.attribute.shape[0]:
            with cython.gil:
                self._lengthen(3 * (cython.cast(cython.longlong, self.size) + count))
        for node in range(self.size, self.size + count):
            self.attribute[node], self.cut[node] = -1, 0
            self.first[node], self.children[node] = 0, 0
        self.size += count
        return self.size - count

    def child(self, node: cython.int, branch: cython.int) -> cython.int:
        """The child at this branch, by binary search, or -1 if no row took it."""
        low: cython.int = self.first[node]
        high: cython.int = low + self.children[node]
        middle: cython.int
        while low < high:
            middle = low + (high - low) // 2
            if self.branch[middle] == branch:
                return middle
            if self.branch[middle] < branch:
                low = middle + 1
            else:
                high = middle
        return -1

    def branch_out(
        self, node: cython.int, rows: Partition, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """Divide the rows by the node's test, and give it a child per group. Subtrees are kept."""
        rows.divide(self.attribute[node], self.cut[node], start, end)
        same: cython.bint = rows.groups == self.children[node]
        group: cython.int
        old: cython.int
        for group in range(rows.groups):
            same = same and self.branch[self.first[node] + group] == rows.group_branch[group]
        if same:
            return 0
        first: cython.int = self.add_leaves(rows.groups)
        for group in range(rows.groups):
            self.branch[first + group] = rows.group_branch[group]
            old = self.child(node, rows.group_branch[group])
            if old >= 0:
                self.copy_test(old, first + group)
        self.first[node], self.children[node] = first, rows.groups
        return 0

    def copy_test(self, source: cython.int, node: cython.int) -> None:
        """Give `node` the test and the children of `source`."""
        self.attribute[node], self.cut[node] = self.attribute[source], self.cut[source]
        self.first[node], self.children[node] = self.first[source], self.children[source]

    def count(
        self, rows: Partition, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.double:
        """Find the rows' `class_weight`, and the `labels` that are `present`. Returns the total."""
        total: cython.double = 0
        present: cython.int = 0
        i: cython.Py_ssize_t
        count: cython.Py_ssize_t
        label: cython.int
        weight: cython.double
        for i in range(self.present):
            self.class_weight[self.labels[i]] = 0
        if self.classes == 2:
            return self._count_two(rows, start, end)
        while start < end:
            # Classes are fetched by themselves, so that their cache misses overlap.
            count = min(end - start, self.fetched.shape[0])
            for i in range(count):
                self.fetched[i] = cython.cast(cython.int, self.target[rows.rows[start + i]])
            for i in range(count):
                label, weight = self.fetched[i], rows.weights[start + i]
                if self.class_weight[label] == 0 and weight > 0:
                    self.labels[present] = label
                    present += 1
                self.class_weight[label] += weight
                total += weight
            start += count
        self.present = present
        return total

    def _count_two(
        self, rows: Partition, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.double:
        """`count` for two classes, whose sums can stay in registers."""
        total: cython.double = 0
        first: cython.double = 0
        second: cython.double = 0
        amount: cython.double
        i: cython.Py_ssize_t
        for i in range(start, end):
            amount = rows.weights[i] * self.target[rows.rows[i]]
            first, second = first + (rows.weights[i] - amount), second + amount
            total += rows.weights[i]
        self.class_weight[0], self.class_weight[1] = first, second
        self.labels[0], self.labels[1] = first == 0, 1
        self.present = cython.cast(cython.int, first > 0) + cython.cast(cython.int, second > 0)
        return total

    def tally(
        self, node: cython.int, rows: Partition, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """Record the rows' class weights and majority, or their mean. Returns whether they differ.

        Of classes with equal weight, the first declared is the majority.
        """
        self.tally_start[node], self.tally_size[node] = self.tallied, 0
        if not self.classes:
            return self._average(node, rows, start, end)
        total: cython.double = self.count(rows, start, end)
        majority: cython.double = -1
        best: cython.int = 0
        i: cython.int
        label: cython.int
        amount: cython.double
        if self.tallied + self.present > self.tally_label.shape[0]:
            with cython.gil:
                self.tally_label = longer(self.tally_label, 2 * (self.tallied + self.present))
                self.tally_weight = longer(self.tally_weight, self.tally_label.shape[0])
        for i in range(self.present):
            label = self.labels[i]
            amount = self.class_weight[label]
            self.tally_label[self.tallied + i], self.tally_weight[self.tallied + i] = label, amount
            if amount - majority > (-EPSILON if label < best else EPSILON):
                majority, best = amount, label
        self.tallied += self.present
        self.tally_size[node] = self.present
        self.weight[node], self.answer[node] = total, best
        self.error[node] = total - majority if self.present > 1 else 0
        return self.error[node] >= EPSILON

    def _average(
        self, node: cython.int, rows: Partition, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.bint:
        """The mean is taken from the first target, so that equal targets give exactly theirs."""
        origin: cython.double = self.target[rows.rows[start]]
        total: cython.double = 0
        shift: cython.double = 0
        varies: cython.bint = False
        i: cython.Py_ssize_t
        offset: cython.double
        for i in range(start, end):
            offset = self.target[rows.rows[i]] - origin
            varies |= offset != 0
            shift += offset * rows.weights[i]
            total += rows.weights[i]
        self.weight[node], self.answer[node], self.error[node] = total, origin + shift / total, 0
        return varies
