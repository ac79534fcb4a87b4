"""Reading a node's rows from sparse data, in time that follows the cells that are stored.

A small node lists its cells by attribute, and so skips every attribute that it has no cell of. A
large one looks each attribute up in the data's columns. The zeros are what is left of the totals.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.core.order_kernel import sort
    from cython.cimports.mlcli.learners.tree.column_kernel import Column
    from cython.cimports.mlcli.learners.tree.draw_kernel import Draws
    from cython.cimports.mlcli.learners.tree.rows_kernel import NodeRows
else:
    from mlcli.core.order_kernel import sort
    from mlcli.learners.tree.column_kernel import Column
    from mlcli.learners.tree.draw_kernel import Draws
    from mlcli.learners.tree.rows_kernel import NodeRows

DRAWS = cython.declare(cython.int, 64)
MISSING = cython.declare(cython.double, -np.inf)


class StoredCells:
    """If the node is `listed`, it has cells of `count` `attributes`.

    Those whose place in the draws is below `limit` are put in that order, as `drawn[:drawn_count]`,
    which is quicker than drawing from all. The node seldom needs more.
    """

    def __init__(self, problem: Any, growth: Any, capacity: int) -> None:
        rows, columns = problem.ranks.by_row, problem.ranks.by_column
        self.row_start, self.row_attribute, self.row_value = rows.starts, rows.indices, rows.values
        self.column_start, self.column_row = columns.starts, columns.indices
        self.column_value, self.nominal = columns.values, problem.nominal.view(np.uint8)
        # Where listing takes about as long as looking up what is drawn.
        width, stored = rows.width, len(rows.values)
        worth = ((growth.features or width) * (5 * width + stored / 2)) ** 0.5
        self.most_listed = int(min(worth, stored / 3 + width, 2**30))
        self.most_drawn = min(growth.features * 5 // 4 + 16, width) if growth.features else width
        room = max(self.most_listed, capacity)
        self.value, self.position = np.empty(room), np.empty(room, np.int32)
        self.attributes, self.cells_of, self.end_of = np.zeros((3, width), np.int32)
        self.places, self.drawn_places = np.empty((2, width))
        self.drawn, self.bucket_end = np.empty((2, width + DRAWS), np.int32)
        self.may_have = np.empty(DRAWS, np.int32)
        self.position_of = np.full(len(rows), -1, np.int32)
        self.next_copy = np.empty(capacity, np.int32)
        self.label_rows, self.zero_rows = np.empty((2, problem.classes + 1), np.int32)
        self.zero_amount = np.empty(problem.classes + 1)

    def load(self, node: NodeRows, draws: Draws) -> None:
        cells: cython.Py_ssize_t = 0
        i: cython.int
        for i in range(node.present):
            self.label_rows[i] = 0
        for i in range(node.size):
            cells += self.row_start[node.row[i] + 1] - self.row_start[node.row[i]]
            self.label_rows[node.label[i]] += 1
        self.listed, self.limit, self.drawn_count = cells <= self.most_listed, 0, 0
        self.taken = 0
        if self.listed:
            self._list(node)
            self._order(draws)
        else:
            for i in range(node.size):
                self.next_copy[i], self.position_of[node.row[i]] = self.position_of[node.row[i]], i

    def unload(self, node: NodeRows) -> None:
        i: cython.int
        if self.listed:
            for i in range(self.count):
                self.cells_of[self.attributes[i]] = 0
        else:
            for i in range(node.size):
                self.position_of[node.row[i]] = -1

    def next_attribute(self, draws: Draws) -> cython.int:
        """The next in the order of the draws that the node may have cells of, or -1 at the end."""
        while self.taken == self.drawn_count:
            if self.limit == draws.places:
                return -1
            self._draw_more(draws)
        self.taken += 1
        return self.drawn[self.taken - 1]

    def _draw_more(self, draws: Draws) -> None:
        """Look at the first cells of several columns together, so that the cache misses overlap."""
        end: cython.longlong = min(self.limit + DRAWS, draws.places)
        last: cython.longlong = self.column_row.shape[0] - 1
        count: cython.int = 0
        i: cython.int
        place: cython.longlong
        first: cython.longlong
        is_in: cython.int
        for place in range(self.limit, end):
            self.drawn[count] = i = draws.attribute_at(place)
            count += i >= 0
        for i in range(count):
            if self.listed:
                self.may_have[i] = self.cells_of[self.drawn[i]] > 0
            else:
                first = self.column_start[self.drawn[i]]
                is_in = self.position_of[self.column_row[min(first, last)]] >= 0
                self.may_have[i] = self.column_start[self.drawn[i] + 1] - first + is_in > 1
        self.limit, self.taken, self.drawn_count = end, 0, 0
        for i in range(count):
            self.drawn[self.drawn_count] = self.drawn[i]
            self.drawn_count += self.may_have[i]

    def read(self, node: NodeRows, attribute: cython.int, column: Column) -> cython.bint:
        """As `Column.read`. Only the order of the ranks counts, so they are made up here."""
        last: cython.int = self.end_of[attribute] if self.listed else self._look_up(attribute)
        first: cython.int = last - self.cells_of[attribute] if self.listed else 0
        in_order: cython.bint = True
        i: cython.int
        at: cython.int
        if first == last:
            return False
        column.attribute, column.size, column.known_rows = attribute, 0, node.size
        for i in range(first, last):
            if self.value[i] != self.value[i]:
                self.value[i] = MISSING
                column.known_rows -= 1
            in_order &= i == first or self.value[i - 1] <= self.value[i]
        if not in_order:
            sort(self.value, self.position, first, last - 1)
        for i in range(first, last):
            if self.value[i] > 0 and (i == first or self.value[i - 1] < 0):
                self._add_zeros(node, column, first, last)
            at = self.position[i]
            self._add(column, self.value[i], node.label[at], node.weight[at], node.amount[at])
        if self.value[last - 1] < 0:
            self._add_zeros(node, column, first, last)
        return column.rank[0] != column.rank[column.size - 1]

    def _list(self, node: NodeRows) -> None:
        """A counting sort of the node's cells by attribute."""
        count: cython.int = 0
        end: cython.int = 0
        attribute: cython.int
        i: cython.int
        cell: cython.Py_ssize_t
        for i in range(node.size):
            for cell in range(self.row_start[node.row[i]], self.row_start[node.row[i] + 1]):
                attribute = self.row_attribute[cell]
                if self.cells_of[attribute] == 0:
                    self.attributes[count] = attribute
                    count += 1
                self.cells_of[attribute] += 1
        for i in range(count):
            self.end_of[self.attributes[i]] = end
            end += self.cells_of[self.attributes[i]]
        for i in range(node.size):
            for cell in range(self.row_start[node.row[i]], self.row_start[node.row[i] + 1]):
                end = self.end_of[self.row_attribute[cell]]
                self.end_of[self.row_attribute[cell]] = end + 1
                self.value[end], self.position[end] = self.row_value[cell], i
        self.count = count

    def _order(self, draws: Draws) -> None:
        """A bucket sort of the first places, with a bucket for each that is expected."""
        buckets: cython.int = min(self.count, self.most_drawn) + 1
        end: cython.int = 0
        i: cython.int
        bucket: cython.int
        self.limit = min(draws.places, draws.places * self.most_drawn // max(self.count, 1))
        scale: cython.double = buckets / (self.limit + 1.0)
        for bucket in range(buckets):
            self.bucket_end[bucket] = 0
        for i in range(self.count):
            self.places[i] = draws.place_of(self.attributes[i])
        for i in range(self.count):
            if self.places[i] < self.limit:
                self.bucket_end[cython.cast(cython.int, self.places[i] * scale)] += 1
        for bucket in range(buckets):
            self.bucket_end[bucket], end = end, end + self.bucket_end[bucket]
        self.drawn_count = end
        for i in range(self.count):
            if self.places[i] < self.limit:
                bucket = cython.cast(cython.int, self.places[i] * scale)
                end = self.bucket_end[bucket]
                self.bucket_end[bucket] = end + 1
                self.drawn_places[end], self.drawn[end] = self.places[i], self.attributes[i]
        end = 0
        for bucket in range(buckets):
            if self.bucket_end[bucket] - end > 1:
                sort(self.drawn_places, self.drawn, end, self.bucket_end[bucket] - 1)
            end = self.bucket_end[bucket]

    def _look_up(self, attribute: cython.int) -> cython.int:
        """Gather the node's cells from the attribute's column, and return their number."""
        found: cython.int = 0
        at: cython.int
        cell: cython.Py_ssize_t
        for cell in range(self.column_start[attribute], self.column_start[attribute + 1]):
            at = self.position_of[self.column_row[cell]]
            while at >= 0:
                self.value[found], self.position[found] = self.column_value[cell], at
                found, at = found + 1, self.next_copy[at]
        return found

    def _add_zeros(
        self, node: NodeRows, column: Column, first: cython.int, last: cython.int
    ) -> None:
        """An entry per label, for the rows with none of the cells from `first` up to `last`."""
        weight: cython.double = node.total_weight
        label: cython.int
        i: cython.int
        for label in range(node.present):
            self.zero_rows[label] = self.label_rows[label]
            self.zero_amount[label] = node.totals[label]
        for i in range(first, last):
            label = node.label[self.position[i]]
            self.zero_rows[label] -= 1
            self.zero_amount[label] -= node.amount[self.position[i]]
            weight -= node.weight[self.position[i]]
        for label in range(node.present):
            if node.classes:
                weight = self.zero_amount[label]
            if self.zero_rows[label]:
                self._add(column, 0, label, weight, self.zero_amount[label])

    def _add(
        self,
        column: Column,
        value: cython.double,
        label: cython.int,
        weight: cython.double,
        amount: cython.double,
    ) -> None:
        entry: cython.int = column.size
        if value == MISSING:
            column.rank[entry] = 0
        elif self.nominal[column.attribute]:
            column.rank[entry] = cython.cast(cython.int, value) + 1
        elif entry == 0:
            column.rank[entry] = 1
        else:
            column.rank[entry] = column.rank[entry - 1] + (value != column.number[entry - 1])
        column.number[entry], column.label[entry] = value, label
        column.weight[entry], column.amount[entry] = weight, amount
        column.size = entry + 1
