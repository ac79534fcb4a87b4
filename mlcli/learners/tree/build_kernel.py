"""Sending training rows down a tree, to grow it and to prune it pessimistically.

Row lists live on a stack (`rows`, `weights`), and so does the work still to do (`tasks`), so that
no depth of tree can overflow anything. Only branches that hold rows get a node.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.prune_kernel import Pessimist
else:
    from mlcli.learners.tree.prune_kernel import Pessimist

EPSILON = cython.declare(cython.double, 1e-6)
MISSING = cython.declare(cython.int, -1)
# What to do with a task while pruning.
DESCEND = cython.declare(cython.int, 0)
JUDGE = cython.declare(cython.int, 1)


def _longer(array: Any, size: int) -> Any:
    old = np.asarray(array)
    new = np.empty((size, *old.shape[1:]), old.dtype)
    new[: len(old)] = old
    return new


@cython.final
@cython.cclass
class Builder:
    cells: cython.const[cython.double][:, ::1]
    nominal: cython.const[cython.uchar][::1]
    classes: cython.int
    binary: cython.bint
    shares_missing: cython.bint
    min_leaf: cython.double
    min_entropy: cython.double
    max_depth: cython.longlong
    pessimist: Pessimist
    # The nodes, as `Nodes` describes them, but with each one's children and tally anywhere.
    nodes: cython.int
    attribute: cython.int[::1]
    cut: cython.double[::1]
    first: cython.int[::1]
    children: cython.int[::1]
    branch: cython.int[::1]
    weight: cython.double[::1]
    answer: cython.double[::1]
    error: cython.double[::1]
    estimate: cython.double[::1]
    tally_start: cython.longlong[::1]
    tally_size: cython.int[::1]
    tallied: cython.Py_ssize_t
    tally_label: cython.int[::1]
    tally_weight: cython.double[::1]
    # The stacks. A task is a node, the start and end of its rows, and its depth or its step.
    top: cython.Py_ssize_t
    rows: cython.int[::1]
    weights: cython.double[::1]
    pending: cython.Py_ssize_t
    tasks: cython.longlong[:, ::1]
    # What `_divide` found: each group's branch, and the end of its rows.
    group_branch: cython.int[::1]
    group_end: cython.longlong[::1]
    row_slot: cython.int[::1]
    slot_weight: cython.double[::1]
    slot_place: cython.longlong[::1]
    # What `_count` found.
    present: cython.int
    labels: cython.int[::1]
    class_weight: cython.double[::1]

    def __init__(self, problem: Any, growth: Any) -> None:
        self.cells = problem.cells
        self.nominal = problem.nominal.view(np.uint8)
        self.classes = problem.classes
        self.binary = growth.binary
        self.shares_missing = growth.shares_missing
        self.min_leaf = growth.min_leaf
        self.min_entropy = growth.min_entropy
        self.max_depth = -1 if growth.max_depth is None else min(growth.max_depth, 2**62)
        self.nodes = self.tallied = self.top = self.pending = 0
        self.attribute, self.first, self.children, self.branch = np.empty((4, 256), np.int32)
        self.tally_size, self.tally_label, self.rows = np.empty((3, 256), np.int32)
        self.cut, self.weight, self.answer, self.error = np.empty((4, 256))
        self.estimate, self.tally_weight, self.weights = np.empty((3, 256))
        self.tally_start = np.empty(256, np.int64)
        self.tasks = np.empty((256, 4), np.int64)
        slots = int(problem.ranks.levels[problem.nominal].max(initial=2)) + 1
        self.group_branch = np.empty(slots, np.int32)
        self.group_end, self.slot_place = np.zeros((2, slots), np.int64)
        self.slot_weight = np.zeros(slots)
        self.labels = np.empty(self.classes + 1, np.int32)
        self.class_weight = np.zeros(self.classes + 1)

    def arrays(self) -> dict[str, Any]:
        """Views of the nodes; changing `attribute` to -1 makes a leaf."""
        by_node = {
            "attribute": self.attribute,
            "cut": self.cut,
            "first": self.first,
            "children": self.children,
            "branch": self.branch,
            "weight": self.weight,
            "answer": self.answer,
            "error": self.error,
            "tally_start": self.tally_start,
            "tally_size": self.tally_size,
        }
        tallies = {"tally_label": self.tally_label, "tally_weight": self.tally_weight}
        return {name: np.asarray(view)[: self.nodes] for name, view in by_node.items()} | {
            name: np.asarray(view)[: self.tallied] for name, view in tallies.items()
        }

    def _load(self, rows: Any, weights: Any) -> None:
        self.top = self.pending = 0
        self._reserve_rows(len(rows))
        self.top = len(rows)
        np.asarray(self.rows)[: self.top] = rows
        np.asarray(self.weights)[: self.top] = weights
        self.row_slot = np.empty(len(rows), np.int32)

    def plant(self, rows: Any, weights: Any) -> None:
        self._load(rows, weights)
        self._add_leaves(1)
        self.branch[0] = 0
        if self._tally(0, 0, self.top) and self.max_depth != 0:
            self._push(0, 0, self.top, 0)

    def next_batch(self, most_rows: cython.Py_ssize_t, most_nodes: cython.Py_ssize_t) -> Any:
        """Take open nodes off the stack: the stack's rows and weights, and the nodes' tasks."""
        end: cython.Py_ssize_t = self.pending
        while self.pending and end - self.pending < most_nodes:
            if self.pending < end and self.top - self.tasks[self.pending - 1, 1] > most_rows:
                break
            self.pending -= 1
        return self.rows, self.weights, np.array(self.tasks[self.pending : end])

    def split_batch(
        self,
        batch: cython.const[cython.longlong][:, ::1],
        chosen: cython.const[cython.int][::1],
        cuts: cython.const[cython.double][::1],
    ) -> None:
        """Give the nodes their tests, and put the children that stay open on the stack."""
        first_task: cython.Py_ssize_t = self.pending
        i: cython.Py_ssize_t
        is_open: cython.bint
        start: cython.Py_ssize_t
        node: cython.int
        child: cython.int
        group: cython.int
        with cython.nogil:
            for i in range(batch.shape[0]):
                if chosen[i] < 0:
                    continue
                node = cython.cast(cython.int, batch[i, 0])
                self.attribute[node], self.cut[node] = chosen[i], cuts[i]
                start = self.top
                self._fit_children(node, self._divide(node, batch[i, 1], batch[i, 2]))
                for group in range(self.children[node]):
                    child = self.first[node] + group
                    is_open = self._tally(child, start, self.group_end[group])
                    if is_open and batch[i, 3] + 1 != self.max_depth:
                        self._push(child, start, self.group_end[group], batch[i, 3] + 1)
                    start = self.group_end[group]
            # The parents' rows are done with, so the open children's move down over them.
            self.top = batch[0, 1]
            for i in range(first_task, self.pending):
                start = self.top
                self._copy_to_top(self.tasks[i, 1], self.tasks[i, 2])
                self.tasks[i, 1], self.tasks[i, 2] = start, self.top

    def prune(
        self,
        rows: Any,
        weights: Any,
        confidence: cython.double,
        z: cython.double,
        raising: cython.bint,
        shared_rows: cython.bint,
    ) -> None:
        """Bottom up, replace each subtree by a leaf or its largest branch if that errs no more.

        `shared_rows` says whether any row can go down several branches.
        """
        self.pessimist = Pessimist(confidence, z)
        self._load(rows, weights)
        self.tallied = 0
        node: cython.int
        group: cython.int
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        with cython.nogil:
            self._push(0, 0, self.top, DESCEND)
            while self.pending:
                self.pending -= 1
                node = cython.cast(cython.int, self.tasks[self.pending, 0])
                start, end = self.tasks[self.pending, 1], self.tasks[self.pending, 2]
                self.top = end
                if self.tasks[self.pending, 3] == JUDGE:
                    if self._judge(node, start, end, raising, shared_rows):
                        self._push(node, start, end, DESCEND)
                    continue
                self._tally(node, start, end)
                self.estimate[node] = self.pessimist.errors(self.weight[node], self.error[node])
                if self.attribute[node] >= 0:
                    self._push(node, start, end, JUDGE)
                    self._fit_children(node, self._divide(node, start, end))
                    for group in range(self.children[node]):
                        self._push(self.first[node] + group, end, self.group_end[group], DESCEND)
                        end = self.group_end[group]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _judge(
        self,
        node: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        raising: cython.bint,
        shared_rows: cython.bint,
    ) -> cython.int:
        """Decide on a node whose children are pruned. Returns whether a branch was raised."""
        as_leaf: cython.double = self.estimate[node]
        as_tree: cython.double = 0
        as_branch: cython.double = 1e300
        heaviest: cython.double = 0
        largest: cython.int = -1
        child: cython.int
        i: cython.Py_ssize_t
        for child in range(self.first[node], self.first[node] + self.children[node]):
            as_tree += self.estimate[child]
            if heaviest - self.weight[child] < EPSILON:
                heaviest, largest = self.weight[child], child
        if raising and largest >= 0:
            if self.attribute[largest] < 0:
                as_branch = as_leaf
            elif shared_rows:
                as_branch = self._estimate_with(largest, start, end, False)
            else:
                # The branch's own rows would land where they already are: send only the others.
                self._reserve_rows(end - start)
                for i in range(start, end):
                    self.rows[self.top], self.weights[self.top] = self.rows[i], self.weights[i]
                    self.top += self._branch_of(node, self.rows[i]) != self.branch[largest]
                as_branch = self._estimate_with(largest, end, self.top, True)
        if largest < 0 or as_leaf - (min(as_tree, as_branch) + 0.1) < EPSILON:
            self.attribute[node] = -1
            return False
        self.estimate[node] = as_tree
        if as_branch - (as_tree + 0.1) >= EPSILON:
            return False
        self._copy_test(largest, node)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def _estimate_with(
        self, root: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t, added: cython.bint
    ) -> cython.double:
        """A subtree's estimated errors on these rows, alone or `added` to those that it has."""
        floor: cython.Py_ssize_t = self.pending
        total: cython.double = self.estimate[root] if added else 0
        weight: cython.double
        majority: cython.double
        node: cython.int
        group: cython.int
        i: cython.Py_ssize_t
        self._push(root, start, end, 0)
        while self.pending > floor:
            self.pending -= 1
            node = cython.cast(cython.int, self.tasks[self.pending, 0])
            start, end = self.tasks[self.pending, 1], self.tasks[self.pending, 2]
            self.top = end
            if node >= 0 and self.attribute[node] >= 0:
                for group in range(self._divide(node, start, end)):
                    self._push(
                        self._child(node, self.group_branch[group]), end, self.group_end[group], 0
                    )
                    end = self.group_end[group]
                continue
            weight, majority = self._count(start, end), 0
            if added and node >= 0:
                total -= self.estimate[node]
                weight += self.weight[node]
                for i in range(
                    self.tally_start[node], self.tally_start[node] + self.tally_size[node]
                ):
                    majority = max(
                        majority, self.tally_weight[i] + self.class_weight[self.tally_label[i]]
                    )
            for i in range(self.present):
                majority = max(majority, self.class_weight[self.labels[i]])
                self.class_weight[self.labels[i]] = 0
            total += self.pessimist.errors(weight, max(weight - majority, 0))
        return total

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _branch_of(self, node: cython.int, row: cython.int) -> cython.int:
        a: cython.int = self.attribute[node]
        value: cython.double = self.cells[a, row]
        if value != value:
            return MISSING
        if not self.nominal[a]:
            return cython.cast(cython.int, value > self.cut[node])
        if self.binary:
            return cython.cast(cython.int, value != self.cut[node])
        return cython.cast(cython.int, value)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _divide(
        self, node: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """Stack the rows of each branch in turn, and return how many branches have any.

        A branch's slot is its number plus 1, so that slot 0 is for missing values.
        """
        if not self.nominal[self.attribute[node]] and self._halve(node, start, end):
            return 2
        groups: cython.int = 0
        known: cython.double = 0
        shared: cython.Py_ssize_t = 0
        needed: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        place: cython.Py_ssize_t
        group: cython.int
        slot: cython.int
        share: cython.double
        for i in range(start, end):
            self.row_slot[i - start] = self._branch_of(node, self.rows[i]) + 1
        for i in range(start, end):
            slot = self.row_slot[i - start]
            if self.slot_place[slot] == 0 and (slot or not self.shares_missing):
                self.group_branch[groups] = slot - 1
                groups += 1
            self.slot_place[slot] += 1
            self.slot_weight[slot] += self.weights[i]
        self._order_groups(groups)
        if self.shares_missing:
            shared = self.slot_place[0]
        for group in range(groups):
            known += self.slot_weight[self.group_branch[group] + 1]
        for group in range(groups):
            slot = self.group_branch[group] + 1
            place = self.top + needed
            needed += self.slot_place[slot]
            if self.slot_weight[slot] > EPSILON * known:
                needed += shared
            self.slot_place[slot], self.group_end[group] = place, self.top + needed
        self._reserve_rows(needed)
        for i in range(start, end):
            slot = self.row_slot[i - start]
            if slot or not shared:
                place = self.slot_place[slot]
                self.slot_place[slot] = place + 1
                self.rows[place], self.weights[place] = self.rows[i], self.weights[i]
        if shared:
            # From here on `row_slot` lists the rows that go down every branch.
            place = 0
            for i in range(end - start):
                slot = self.row_slot[i]
                self.row_slot[place] = cython.cast(cython.int, i)
                place += slot == 0
        for group in range(groups):
            slot = self.group_branch[group] + 1
            place, share = self.slot_place[slot], self.slot_weight[slot] / known
            for i in range(self.group_end[group] - place):
                self.rows[place + i] = self.rows[start + self.row_slot[i]]
                self.weights[place + i] = self.weights[start + self.row_slot[i]] * share
            self.slot_place[slot], self.slot_weight[slot] = 0, 0
        self.slot_place[0], self.slot_weight[0] = 0, 0
        self.top += needed
        return groups

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _halve(
        self, node: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """`_divide` for the usual case, a threshold with rows on both sides and none missing.

        Returns whether this was that case.
        """
        a: cython.Py_ssize_t = self.attribute[node]
        cut: cython.double = self.cut[node]
        lows: cython.Py_ssize_t = 0
        highs: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        place: cython.Py_ssize_t
        high: cython.int
        value: cython.double
        for i in range(start, end):
            value = self.cells[a, self.rows[i]]
            high = cython.cast(cython.int, value > cut)
            self.row_slot[i - start] = high
            highs += high
            lows += value <= cut
        if lows == 0 or highs == 0 or lows + highs < end - start:
            return False
        self._reserve_rows(end - start)
        self.group_branch[0], self.group_end[0] = 0, self.top + lows
        self.group_branch[1], self.group_end[1] = 1, self.top + lows + highs
        lows, highs = self.top, self.top + lows
        for i in range(start, end):
            high = self.row_slot[i - start]
            place = lows + high * (highs - lows)
            self.rows[place], self.weights[place] = self.rows[i], self.weights[i]
            lows += 1 - high
            highs += high
        self.top = highs
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _order_groups(self, groups: cython.int) -> cython.void:
        i: cython.int
        j: cython.int = 0
        branch: cython.int
        if groups > 8 and groups > self.slot_place.shape[0] // groups:
            for i in range(self.shares_missing, self.slot_place.shape[0]):
                if self.slot_place[i]:
                    self.group_branch[j] = i - 1
                    j += 1
            return
        for i in range(1, groups):
            branch, j = self.group_branch[i], i
            while j and self.group_branch[j - 1] > branch:
                self.group_branch[j] = self.group_branch[j - 1]
                j -= 1
            self.group_branch[j] = branch

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _child(self, node: cython.int, branch: cython.int) -> cython.int:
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

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _fit_children(self, node: cython.int, groups: cython.int) -> cython.int:
        """Give the node one child per group of `_divide`, keeping the subtrees that it has."""
        same: cython.bint = groups == self.children[node]
        group: cython.int
        old: cython.int
        for group in range(groups):
            same = same and self.branch[self.first[node] + group] == self.group_branch[group]
        if same:
            return 0
        first: cython.int = self._add_leaves(groups)
        for group in range(groups):
            self.branch[first + group] = self.group_branch[group]
            old = self._child(node, self.group_branch[group])
            if old >= 0:
                self._copy_test(old, first + group)
        self.first[node], self.children[node] = first, groups
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _copy_test(self, source: cython.int, node: cython.int) -> cython.void:
        self.attribute[node], self.cut[node] = self.attribute[source], self.cut[source]
        self.first[node], self.children[node] = self.first[source], self.children[source]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.double:
        """Add the rows to `class_weight`, which the caller clears. Returns their weight."""
        target: cython.Py_ssize_t = self.cells.shape[0] - 1
        total: cython.double = 0
        present: cython.int = 0
        i: cython.Py_ssize_t
        label: cython.int
        for i in range(start, end):
            label = cython.cast(cython.int, self.cells[target, self.rows[i]])
            self.labels[present] = label
            present += self.class_weight[label] == 0 and self.weights[i] > 0
            self.class_weight[label] += self.weights[i]
            total += self.weights[i]
        self.present = present
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _tally(
        self, node: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """Record what the node's rows say, and return whether they are worth splitting."""
        self.tally_start[node], self.tally_size[node] = self.tallied, 0
        if not self.classes:
            return self._average(node, start, end)
        total: cython.double = self._count(start, end)
        majority: cython.double = -1
        entropy: cython.double = 0
        best: cython.int = 0
        i: cython.int
        label: cython.int
        amount: cython.double
        if self.tallied + self.present > self.tally_label.shape[0]:
            with cython.gil:
                self.tally_label = _longer(self.tally_label, 2 * (self.tallied + self.present))
                self.tally_weight = _longer(self.tally_weight, self.tally_label.shape[0])
        for i in range(self.present):
            label = self.labels[i]
            amount, self.class_weight[label] = self.class_weight[label], 0
            self.tally_label[self.tallied + i], self.tally_weight[self.tallied + i] = label, amount
            if amount - majority > (-EPSILON if label < best else EPSILON):
                majority, best = amount, label
            if self.min_entropy:
                entropy -= amount / total * log(amount / total) / log(2)
        self.tallied += self.present
        self.tally_size[node] = self.present
        self.weight[node], self.answer[node] = total, best
        self.error[node] = total - majority if self.present > 1 else 0
        return (
            self.error[node] >= EPSILON
            and 2 * self.min_leaf - total <= EPSILON
            and entropy >= self.min_entropy
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _average(
        self, node: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        target: cython.Py_ssize_t = self.cells.shape[0] - 1
        origin: cython.double = self.cells[target, self.rows[start]]
        total: cython.double = 0
        shift: cython.double = 0
        varies: cython.bint = False
        i: cython.Py_ssize_t
        offset: cython.double
        for i in range(start, end):
            offset = self.cells[target, self.rows[i]] - origin
            varies |= offset != 0
            shift += offset * self.weights[i]
            total += self.weights[i]
        self.weight[node], self.answer[node], self.error[node] = total, origin + shift / total, 0
        return varies and 2 * self.min_leaf - total <= EPSILON

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _add_leaves(self, count: cython.int) -> cython.int:
        """Returns the number of the first."""
        node: cython.int
        if self.nodes + count > self.attribute.shape[0]:
            with cython.gil:
                self._lengthen_nodes(3 * (self.nodes + count))
        for node in range(self.nodes, self.nodes + count):
            self.attribute[node], self.cut[node] = -1, 0
            self.first[node], self.children[node] = 0, 0
        self.nodes += count
        return self.nodes - count

    def _lengthen_nodes(self, size: int) -> None:
        if size >= 2**31:
            raise MemoryError
        self.attribute = _longer(self.attribute, size)
        self.cut = _longer(self.cut, size)
        self.first = _longer(self.first, size)
        self.children = _longer(self.children, size)
        self.branch = _longer(self.branch, size)
        self.weight = _longer(self.weight, size)
        self.answer = _longer(self.answer, size)
        self.error = _longer(self.error, size)
        self.estimate = _longer(self.estimate, size)
        self.tally_start = _longer(self.tally_start, size)
        self.tally_size = _longer(self.tally_size, size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _reserve_rows(self, count: cython.Py_ssize_t) -> cython.int:
        if self.top + count > self.rows.shape[0]:
            with cython.gil:
                self.rows = _longer(self.rows, 2 * (self.top + count))
                self.weights = _longer(self.weights, self.rows.shape[0])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _copy_to_top(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        i: cython.Py_ssize_t
        for i in range(end - start):
            self.rows[self.top + i] = self.rows[start + i]
            self.weights[self.top + i] = self.weights[start + i]
        self.top += end - start

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _push(
        self,
        node: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        detail: cython.longlong,
    ) -> cython.int:
        if self.pending == self.tasks.shape[0]:
            with cython.gil:
                self.tasks = _longer(self.tasks, 4 * self.pending)
        self.tasks[self.pending, 0], self.tasks[self.pending, 1] = node, start
        self.tasks[self.pending, 2], self.tasks[self.pending, 3] = end, detail
        self.pending += 1
        return 0
