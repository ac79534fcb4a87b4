"""Putting a node's rows in the order of one attribute, for the criterion to sweep.

This is the only part of the search for a test that reads the attributes.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import sqrt

MOST_BINS = cython.declare(cython.int, 1 << 16)
MOST_DIGIT_BITS = cython.declare(cython.int, 11)


class NodeRows:
    """The `size` rows at one node. Each adds its `amount` to the `totals` of its `label`.

    With classes, the amount is the row's weight, and the labels number the `present` classes, so
    that a small node pays for no others. With a numeric target there is one label, and the amount
    is the weight times the standardised target, so that no test depends on the target's unit.
    """

    def __init__(self, problem: Any, capacity: int) -> None:
        self.target, self.classes = problem.target, problem.classes
        self.row, self.label = np.empty(capacity, np.int32), np.zeros(capacity, np.int32)
        self.weight = np.empty(capacity)
        self.amount = self.weight
        if not self.classes:
            self.amount = np.empty(capacity)
        self.totals = np.empty(self.classes + 1)
        self.label_of_class = np.full(self.classes + 1, -1, np.int32)
        self.class_of_label = np.empty(self.classes + 1, np.int32)

    def load(
        self, rows: cython.const[cython.int][::1], weights: cython.const[cython.double][::1]
    ) -> None:
        total: cython.double = 0
        i: cython.Py_ssize_t
        for i in range(rows.shape[0]):
            self.row[i], self.weight[i] = rows[i], weights[i]
            total += weights[i]
        self.size, self.total_weight = cython.cast(cython.int, rows.shape[0]), total
        if self.classes:
            self._number_classes()
        else:
            self._standardise()

    def _number_classes(self) -> None:
        size: cython.int = self.size
        present: cython.int = 0
        i: cython.int
        actual: cython.int
        for i in range(size):
            self.label[i] = cython.cast(cython.int, self.target[self.row[i]])
        for i in range(size):
            actual = self.label[i]
            if self.label_of_class[actual] < 0:
                self.label_of_class[actual], self.class_of_label[present] = present, actual
                self.totals[present] = 0
                present += 1
            self.label[i] = self.label_of_class[actual]
            self.totals[self.label[i]] += self.weight[i]
        for i in range(present):
            self.label_of_class[self.class_of_label[i]] = -1
        self.present = present

    def _standardise(self) -> None:
        mean: cython.double = 0
        squares: cython.double = 0
        i: cython.int
        for i in range(self.size):
            self.amount[i] = self.target[self.row[i]]
            mean += self.amount[i] * (self.weight[i] / self.total_weight)
        for i in range(self.size):
            self.amount[i] -= mean
            squares += self.weight[i] * self.amount[i] * self.amount[i]
        scale: cython.double = 1 / sqrt(squares / self.total_weight) if squares > 0 else 0
        self.present, self.totals[0] = 1, 0
        for i in range(self.size):
            self.amount[i] *= self.weight[i] * scale
            self.totals[0] += self.amount[i]


class Column:
    """One attribute at one node, as `size` entries in order of `rank`. Rank 0 is missing.

    An entry stands for one row or more with the same rank and `label`, and has their summed
    `weight` and `amount`. No cut may part two entries of one `run`, which is the rank unless
    `join_close_values` is used. `known_rows` counts the rows whose value is not missing.
    """

    def __init__(self, problem: Any, capacity: int, joins_values: bool) -> None:
        self.cells, self.ranks = problem.cells, problem.ranks.ranks
        self.example, self.levels = problem.ranks.example, problem.ranks.levels
        # Counting writes one entry past the last.
        room = capacity + 1
        self.rank, self.label = np.empty(room, np.int32), np.empty(room, np.int32)
        self.weight = np.empty(room)
        self.bin_weight = np.zeros(min(MOST_BINS, 4 * room + 64))
        self.run, self.amount, self.bin_amount = self.rank, self.weight, self.bin_weight
        if joins_values:
            self.run = np.empty(room, np.int32)
        if not problem.classes:
            self.amount, self.bin_amount = np.empty(room), np.zeros(self.bin_weight.shape[0])
        self.keys = np.empty((2, room), np.int64)
        self.digit_starts = np.empty(1 << MOST_DIGIT_BITS, np.int32)

    def read(self, node: NodeRows, attribute: cython.int) -> cython.bint:
        """Fill the entries, and return whether their ranks differ."""
        self.attribute = attribute
        ranks: cython.longlong = cython.cast(cython.longlong, self.levels[attribute]) + 1
        if ranks * node.present <= min(self.bin_weight.shape[0], 4 * node.size + 16):
            self._count(node)
        else:
            self._sort(node)
        return self.size > 0 and self.rank[0] != self.rank[self.size - 1]

    def value(self, entry: cython.int) -> cython.double:
        """The number that a known entry of a numeric attribute stands for."""
        return self.cells[self.attribute, self.example[self.attribute, self.rank[entry] - 1]]

    def join_close_values(self, gap: cython.double) -> None:
        """Start a new run only at a number that is more than `gap` above the one before it."""
        run: cython.int = 0
        rank: cython.int = 0
        previous: cython.double = 0
        value: cython.double
        i: cython.int
        for i in range(self.size):
            if self.rank[i] != rank:
                rank, value = self.rank[i], self.value(i)
                run += previous + gap < value
                previous = value
            self.run[i] = run

    def _count(self, node: NodeRows) -> None:
        """Make an entry per rank and label, from a histogram: quickest for few values."""
        a: cython.int = self.attribute
        present: cython.int = node.present
        numeric: cython.bint = node.classes == 0
        known: cython.int = 0
        size: cython.int = 0
        i: cython.int
        rank: cython.int
        label: cython.int
        for i in range(node.size):
            rank = self.ranks[a, node.row[i]]
            known += rank != 0
            self.bin_weight[rank * present + node.label[i]] += node.weight[i]
        if numeric:
            for i in range(node.size):
                self.bin_amount[self.ranks[a, node.row[i]]] += node.amount[i]
        i = 0
        for rank in range(self.levels[a] + 1):
            for label in range(present):
                # Every bin is written down, but only one with rows is kept: there is no branch.
                self.rank[size], self.label[size] = rank, label
                self.weight[size] = self.bin_weight[i]
                if numeric:
                    self.amount[size], self.bin_amount[i] = self.bin_amount[i], 0
                size += self.bin_weight[i] > 0
                self.bin_weight[i] = 0
                i += 1
        self.size, self.known_rows = size, known

    def _sort(self, node: NodeRows) -> None:
        """Make an entry per row, by sorting keys that hold the rank above the row's position."""
        a: cython.int = self.attribute
        size: cython.int = node.size
        lowest: cython.int = self.levels[a]
        highest: cython.int = 0
        known: cython.int = 0
        i: cython.int
        rank: cython.int
        position: cython.int
        for i in range(size):
            rank = self.ranks[a, node.row[i]]
            self.rank[i] = rank
            known += rank != 0
            lowest, highest = min(lowest, rank), max(highest, rank)
        self.size, self.known_rows = size, known
        if lowest == highest:
            return
        for i in range(size):
            self.keys[0, i] = cython.cast(cython.longlong, self.rank[i] - lowest) << 32 | i
        side: cython.int = self._sort_keys(highest - lowest)
        for i in range(size):
            position = cython.cast(cython.int, self.keys[side, i] & 0x7FFFFFFF)
            self.rank[i] = cython.cast(cython.int, self.keys[side, i] >> 32) + lowest
            self.label[i] = node.label[position]
            self.weight[i] = node.weight[position]
            self.amount[i] = node.amount[position]

    def _sort_keys(self, span: cython.int) -> cython.int:
        """Radix sort `keys[0]` by their upper halves, which reach `span`, lowest digit first.

        Each pass moves them to the other side of `keys`. Returns the side on which they end.
        """
        size: cython.int = self.size
        i: cython.int
        j: cython.int
        place: cython.int
        key: cython.longlong
        if size <= 12:
            # Counting the smaller keys has no branch to mispredict.
            for i in range(size):
                key, place = self.keys[0, i], 0
                for j in range(size):
                    place += self.keys[0, j] < key
                self.keys[1, place] = key
            return 1
        bits: cython.int = 0
        widest: cython.int = 5
        while span >> bits:
            bits += 1
        while widest < MOST_DIGIT_BITS and size >> (widest - 1):
            widest += 1
        passes: cython.int = (bits + widest - 1) // widest
        width: cython.int = (bits + passes - 1) // passes
        mask: cython.int = (1 << width) - 1
        side: cython.int = 0
        shift: cython.int
        digit: cython.Py_ssize_t
        for j in range(passes):
            shift = 32 + j * width
            for i in range(mask + 1):
                self.digit_starts[i] = 0
            for i in range(size):
                self.digit_starts[self.keys[side, i] >> shift & mask] += 1
            place = 0
            for i in range(mask + 1):
                place, self.digit_starts[i] = place + self.digit_starts[i], place
            for i in range(size):
                key = self.keys[side, i]
                digit = key >> shift & mask
                place = self.digit_starts[digit]
                self.digit_starts[digit] = place + 1
                self.keys[1 - side, place] = key
            side = 1 - side
        return side
