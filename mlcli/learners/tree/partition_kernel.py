"""Dividing a node's training rows among its branches.

Lists of rows live on a stack, and so does the work still to do, so that no depth of tree can
overflow anything. This is the only part of building and pruning that reads the attributes.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

EPSILON = cython.declare(cython.double, 1e-6)
MISSING = cython.declare(cython.int, -1)


def longer(array: Any, size: int) -> Any:
    """A copy with room for `size` along its last axis."""
    old = np.asarray(array)
    *others, length = old.shape
    new = np.empty((*others, size), old.dtype)
    new[..., :length] = old
    return new


class Tasks:
    """A stack of nodes to visit, each with the `start` and `end` of its rows in a `Partition`.

    `stage` is the visitor's own: the builder's is the depth, and the pruner's is its next step.
    """

    def __init__(self) -> None:
        self.size = 0
        self._hold(np.empty((4, 64), np.int64))

    def _hold(self, table: cython.longlong[:, ::1]) -> None:
        self.table = table
        self.node, self.start, self.end, self.stage = table[0], table[1], table[2], table[3]

    def push(
        self,
        node: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        stage: cython.longlong,
    ) -> cython.int:
        if self.size == self.node.shape[0]:
            with cython.gil:
                self._hold(longer(self.table, 4 * self.size))
        self.node[self.size], self.stage[self.size] = node, stage
        self.start[self.size], self.end[self.size] = start, end
        self.size += 1
        return 0


class Partition:
    """A stack of `rows` with their `weights`, up to `top`. A node's rows are a stretch of it."""

    def __init__(self, problem: Any, growth: Any, rows: Any, weights: Any) -> None:
        self.cells, self.nominal = problem.cells, problem.nominal.view(np.uint8)
        self.binary, self.shares_missing = growth.binary, growth.shares_missing
        columns = problem.ranks.by_column
        self.is_sparse = columns is not None
        if self.is_sparse:
            self.column_start, self.column_row = columns.starts, columns.indices
            self.column_value, self.spread = columns.values, np.empty(columns.width)
            self.cells = np.asarray(self.spread).reshape(1, columns.width)
        self.has_bins = problem.bins is not None
        if self.has_bins:
            self.codes, self.edges = problem.bins.codes, problem.bins.edges
        self.top = len(rows)
        self.rows, self.weights = longer(rows, 2 * self.top), longer(weights, 2 * self.top)
        self.row_slot = np.empty(self.top, np.int32)
        slots = problem.ranks.most_branches + 1
        self.group_branch, self.group_end = np.empty(slots, np.int32), np.empty(slots, np.int64)
        self.slot_rows, self.slot_place = np.zeros(slots, np.int64), np.empty(slots, np.int64)
        self.slot_weight = np.zeros(slots)

    def divide(
        self,
        attribute: cython.int,
        cut: cython.double,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.int:
        """Stack a group of rows for each branch of this test that gets any, in the branches' order.

        Sets the number of `groups`, and each one's `group_branch` and `group_end`.
        """
        line: cython.int = self._line_of(attribute, start, end)
        if not self.nominal[attribute] and self._halve(line, cut, start, end):
            return 0
        known: cython.double = 0
        place: cython.Py_ssize_t = self.top
        i: cython.Py_ssize_t
        group: cython.int
        slot: cython.int
        for i in range(start, end):
            self.row_slot[i - start] = (
                self._branch_of(attribute, cut, self.cells[line, self.rows[i]]) + 1
            )
        self._find_groups(start, end)
        shared: cython.Py_ssize_t = self.slot_rows[0] if self.shares_missing else 0
        for group in range(self.groups):
            known += self.slot_weight[self.group_branch[group] + 1]
        for group in range(self.groups):
            slot = self.group_branch[group] + 1
            self.slot_place[slot] = place
            place += self.slot_rows[slot]
            if self.slot_weight[slot] > EPSILON * known:
                place += shared
            self.group_end[group] = place
        self._reserve(place - self.top)
        self.top = place
        for i in range(start, end):
            slot = self.row_slot[i - start]
            if slot or not shared:
                place = self.slot_place[slot]
                self.slot_place[slot] = place + 1
                self.rows[place], self.weights[place] = self.rows[i], self.weights[i]
        if shared:
            self._share_missing(start, end, known)
        for group in range(self.groups):
            slot = self.group_branch[group] + 1
            self.slot_rows[slot], self.slot_weight[slot] = 0, 0
        self.slot_rows[0], self.slot_weight[0] = 0, 0
        return 0

    def stack_others(
        self,
        attribute: cython.int,
        cut: cython.double,
        branch: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.int:
        """Stack the rows that do not take this branch of the test."""
        line: cython.int = self._line_of(attribute, start, end)
        i: cython.Py_ssize_t
        self._reserve(end - start)
        for i in range(start, end):
            self.rows[self.top], self.weights[self.top] = self.rows[i], self.weights[i]
            self.top += self._branch_of(attribute, cut, self.cells[line, self.rows[i]]) != branch
        return 0

    def move_to_top(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> None:
        """Stack again a stretch that lies above `top`."""
        i: cython.Py_ssize_t
        for i in range(end - start):
            self.rows[self.top + i] = self.rows[start + i]
            self.weights[self.top + i] = self.weights[start + i]
        self.top += end - start

    def _line_of(
        self, attribute: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """The line of `cells` that has these rows' values. A sparse column is spread out first."""
        i: cython.Py_ssize_t
        if not self.is_sparse:
            return attribute
        for i in range(start, end):
            self.spread[self.rows[i]] = 0
        for i in range(self.column_start[attribute], self.column_start[attribute + 1]):
            self.spread[self.column_row[i]] = self.column_value[i]
        return 0

    def _branch_of(
        self, attribute: cython.int, cut: cython.double, value: cython.double
    ) -> cython.int:
        if value != value:
            return MISSING
        if not self.nominal[attribute]:
            return cython.cast(cython.int, value > cut)
        if self.binary:
            return cython.cast(cython.int, value != cut)
        return cython.cast(cython.int, value)

    def _halve(
        self,
        line: cython.int,
        cut: cython.double,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.int:
        """`divide` for the usual case, a threshold with rows on both sides and none missing.

        Returns whether this was that case.
        """
        lows: cython.Py_ssize_t = 0
        highs: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        place: cython.Py_ssize_t
        high: cython.int
        value: cython.double
        code: cython.int
        last: cython.int = self._bin_below(line, cut) if self.has_bins and end - start > 16 else 0
        if last:
            for i in range(start, end):
                self.row_slot[i - start] = self.codes[line, self.rows[i]]
            for i in range(end - start):
                code = self.row_slot[i]
                self.row_slot[i] = code > last
                highs += code > last
                lows += (code != 0) & (code <= last)
        else:
            for i in range(start, end):
                value = self.cells[line, self.rows[i]]
                high = cython.cast(cython.int, value > cut)
                self.row_slot[i - start] = high
                highs += high
                lows += value <= cut
        if lows == 0 or highs == 0 or lows + highs < end - start:
            return False
        self._reserve(end - start)
        self.groups = 2
        self.group_branch[0], self.group_end[0] = 0, self.top + lows
        self.group_branch[1], self.group_end[1] = 1, self.top + lows + highs
        lows, highs = self.top, self.top + lows
        for i in range(start, end):
            high = self.row_slot[i - start]
            place = lows + (-high & (highs - lows))
            self.rows[place], self.weights[place] = self.rows[i], self.weights[i]
            lows += 1 - high
            highs += high
        self.top = highs
        return True

    def _bin_below(self, attribute: cython.int, cut: cython.double) -> cython.int:
        """The bin whose upper edge is this cut, or 0. Bins are an eighth of the cells to fetch."""
        below: cython.int = 0
        bit: cython.int
        for bit in range(7, -1, -1):
            below += (
                cython.cast(cython.int, self.edges[attribute, below + (1 << bit)] <= cut) << bit
            )
        return below if self.edges[attribute, below] == cut else 0

    def _find_groups(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> None:
        """Count and weigh the rows of each slot, and list the branches that have any."""
        groups: cython.int = 0
        i: cython.Py_ssize_t
        slot: cython.int
        for i in range(start, end):
            slot = self.row_slot[i - start]
            if self.slot_rows[slot] == 0 and (slot or not self.shares_missing):
                self.group_branch[groups] = slot - 1
                groups += 1
            self.slot_rows[slot] += 1
            self.slot_weight[slot] += self.weights[i]
        self.groups = groups
        self._order_groups()

    def _order_groups(self) -> None:
        """Sort `group_branch`: by insertion or, where that is slower, by a pass over the slots."""
        i: cython.int
        j: cython.int = 0
        branch: cython.int
        if self.groups > 8 and self.groups > self.slot_rows.shape[0] // self.groups:
            for i in range(self.shares_missing, self.slot_rows.shape[0]):
                if self.slot_rows[i]:
                    self.group_branch[j] = i - 1
                    j += 1
            return
        for i in range(1, self.groups):
            branch, j = self.group_branch[i], i
            while j and self.group_branch[j - 1] > branch:
                self.group_branch[j] = self.group_branch[j - 1]
                j -= 1
            self.group_branch[j] = branch

    def _share_missing(
        self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, known: cython.double
    ) -> None:
        """End each group with the rows whose value is missing, as fractions (Quinlan, 1993, ch. 3).

        Their weights are multiplied by the branch's share of the `known` weight.
        """
        missing: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        place: cython.Py_ssize_t
        group: cython.int
        slot: cython.int
        share: cython.double
        # From here on `row_slot` lists the positions of those rows.
        for i in range(end - start):
            slot = self.row_slot[i]
            self.row_slot[missing] = cython.cast(cython.int, i)
            missing += slot == 0
        for group in range(self.groups):
            slot = self.group_branch[group] + 1
            place, share = self.slot_place[slot], self.slot_weight[slot] / known
            for i in range(self.group_end[group] - place):
                self.rows[place + i] = self.rows[start + self.row_slot[i]]
                self.weights[place + i] = self.weights[start + self.row_slot[i]] * share

    def _reserve(self, count: cython.Py_ssize_t) -> cython.int:
        if self.top + count > self.rows.shape[0]:
            with cython.gil:
                self.rows = longer(self.rows, 2 * (self.top + count))
                self.weights = longer(self.weights, self.rows.shape[0])
        return 0
