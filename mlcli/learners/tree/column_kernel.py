"""Putting a node's rows in the order of one attribute, for the criterion to sweep.

This is the only part of the search for a test that reads dense attributes.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs

from mlcli.core import rounding

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.rows_kernel import NodeRows
else:
    from mlcli.learners.tree.rows_kernel import NodeRows

MOST_BINS = cython.declare(cython.int, 1 << 16)
MOST_DIGIT_BITS = cython.declare(cython.int, 11)
FEWEST_BINS = cython.declare(cython.int, 32)
ROUNDING = cython.declare(cython.double, rounding.ROUNDING)
NO_CUT = cython.declare(cython.double, np.nan)


def is_rounding(low: cython.double, high: cython.double) -> cython.bint:
    """As in `core.rounding`: whether two numbers differ in their last bits at most."""
    return high - low <= ROUNDING * fabs(high) and (high - low < 1 or fabs(high) >= 2.0**52)


class Column:
    """One attribute at one node, as `size` entries in order of `rank`. Rank 0 is missing.

    An entry stands for one row or more with the same rank and `label`, and has their summed
    `weight` and `amount`. No cut may part two entries of one `run`, which is the rank unless
    `join_close_values` is used. `known_rows` counts the rows whose value is not missing.
    Sparse data has no ranks to look values up by, so each entry comes with its `number`.
    `in_bins` says that the ranks are those of `Bins`.
    """

    def __init__(self, problem: Any, growth: Any, capacity: int) -> None:
        self.cells, self.ranks = problem.cells, problem.ranks.ranks
        self.example, self.levels = problem.ranks.example, problem.ranks.levels
        self.is_sparse = problem.ranks.by_row is not None
        self.has_close = problem.ranks.has_close.view(np.uint8)
        joins = growth.min_gap > 0 or problem.ranks.has_close.any()
        self.joins_values = joins and not growth.random_cuts
        self.has_bins, self.in_bins = problem.bins is not None, False
        if self.has_bins:
            self.binned = problem.bins.binned.view(np.uint8)
            self.codes, self.edges = problem.bins.codes, problem.bins.edges
        # Counting writes one entry past the last.
        room = capacity + 1
        self.rank, self.label = np.empty(room, np.int32), np.empty(room, np.int32)
        self.slot = np.empty(room, np.int32)
        self.weight, self.number = np.empty(room), np.empty(room)
        self.bin_weight = np.zeros(max(min(MOST_BINS, 4 * room + 64), 12 * problem.classes))
        self.run, self.amount, self.bin_amount = self.rank, self.weight, self.bin_weight
        if self.joins_values:
            self.run = np.empty(room, np.int32)
        if not problem.classes:
            self.amount, self.bin_amount = np.empty(room), np.zeros(self.bin_weight.shape[0])
        self.keys = np.empty((2, room), np.int64)
        self.digit_starts = np.empty(1 << MOST_DIGIT_BITS, np.int32)

    def read(self, node: NodeRows, attribute: cython.int) -> cython.bint:
        """Fill the entries, and return whether their ranks differ."""
        self.attribute = attribute
        self.in_bins = self.has_bins and self.binned[attribute] and self._read_bins(node)
        if self.in_bins:
            return True
        ranks: cython.longlong = cython.cast(cython.longlong, self.levels[attribute]) + 1
        if ranks * node.present <= min(self.bin_weight.shape[0], 4 * node.size + 16):
            self._count(node)
        else:
            self._read_ranks(node)
        return self.size > 0 and self.rank[0] != self.rank[self.size - 1]

    def read_halves(
        self, node: NodeRows, attribute: cython.int, fraction: cython.double
    ) -> cython.double:
        """Cut at this fraction of the numbers' range: those up to the cut get rank 1, the rest 2.

        Returns the cut, or NaN if the numbers do not vary.
        """
        low: cython.double = 1.7976931348623157e308
        high: cython.double = -low
        present: cython.int = node.present
        missing: cython.int = 0
        i: cython.int
        rank: cython.int
        value: cython.double
        for i in range(node.size):
            value = self.cells[attribute, node.row[i]]
            self.number[i] = value
            low, high = value if value < low else low, value if value > high else high
        cut: cython.double = self._cut_at(low, high, fraction)
        if cut != cut:
            return cut
        # Rows take turns at four histograms, so that no sum waits for the one before.
        slots: cython.int = 3 * present
        turns: cython.int = 3 if node.size > 4 * slots else 0
        size: cython.int = node.size
        for i in range(size):
            value = self.number[i]
            rank = cython.cast(cython.int, value == value) + cython.cast(cython.int, value > cut)
            missing += rank == 0
            self.slot[i] = (i & turns) * slots + rank * present + node.label[i]
        self._fill_bins(node)
        for i in range(slots * (turns + 1) - 1, slots - 1, -1):
            self.bin_weight[i - slots] += self.bin_weight[i]
            self.bin_weight[i] = 0
            if not node.classes:
                self.bin_amount[i - slots] += self.bin_amount[i]
                self.bin_amount[i] = 0
        self.known_rows = node.size - missing
        self._empty_bins(node, 2)
        return cut

    def halve(self, fraction: cython.double) -> cython.double:
        """As `read_halves`, for entries that have been read and vary."""
        first: cython.int = 0
        i: cython.int
        while self.rank[first] == 0:
            first += 1
        cut: cython.double = self._cut_at(self.value(first), self.value(self.size - 1), fraction)
        for i in range(first, self.size):
            self.rank[i] = 2 if self.value(i) > cut else 1
        return cut

    def _cut_at(
        self, low: cython.double, high: cython.double, fraction: cython.double
    ) -> cython.double:
        if low >= high or is_rounding(low, high):
            return NO_CUT
        cut: cython.double = (1 - fraction) * low + fraction * high
        return cut if low <= cut < high else low

    def value(self, entry: cython.int) -> cython.double:
        """The number that a known entry of a numeric attribute stands for."""
        if self.is_sparse:
            return self.number[entry]
        return self.cells[self.attribute, self.example[self.attribute, self.rank[entry] - 1]]

    def cut_after(self, entry: cython.int) -> cython.double:
        """The threshold halfway between this entry and the next."""
        if self.in_bins:
            return self.edges[self.attribute, (self.rank[entry] + self.rank[entry + 1] - 1) // 2]
        return self._middle(self.value(entry), self.value(entry + 1))

    def _middle(self, low: cython.double, high: cython.double) -> cython.double:
        middle: cython.double = low / 2 + high / 2
        return middle if low <= middle < high else low

    def join_close_values(self, gap: cython.double) -> None:
        """Start a new run only at a number more than `gap`, or than rounding, above the last."""
        run: cython.int = 0
        rank: cython.int = 0
        previous: cython.double = 0
        value: cython.double
        i: cython.int
        if self.in_bins or not (gap or self.has_close[self.attribute]):
            for i in range(self.size):
                self.run[i] = self.rank[i]
            return
        for i in range(self.size):
            if self.rank[i] != rank:
                rank, value = self.rank[i], self.value(i)
                run += previous + gap < value if gap else not is_rounding(previous, value)
                previous = value
            self.run[i] = run

    def _count(self, node: NodeRows) -> None:
        """Make an entry per rank and label, from a histogram: quickest for few values."""
        a: cython.int = self.attribute
        present: cython.int = node.present
        known: cython.int = 0
        i: cython.int
        rank: cython.int
        size: cython.int = node.size
        for i in range(size):
            rank = self.ranks[a, node.row[i]]
            known += rank != 0
            self.slot[i] = rank * present + node.label[i]
        self._fill_bins(node)
        self.known_rows = known
        self._empty_bins(node, self.levels[a])

    def _fill_bins(self, node: NodeRows) -> None:
        """Add each row to its `slot` of the histogram.

        Slots are found in a pass of their own: a load may have to wait for the places of all
        earlier stores, and then no cache misses overlap.
        """
        i: cython.int
        for i in range(node.size):
            self.bin_weight[self.slot[i]] += node.weight[i]
        if not node.classes:
            for i in range(node.size):
                self.bin_amount[self.slot[i]] += node.amount[i]

    def _empty_bins(self, node: NodeRows, highest: cython.int) -> None:
        """Turn the histogram of the ranks up to `highest` into entries."""
        present: cython.int = node.present
        numeric: cython.bint = node.classes == 0
        size: cython.int = 0
        i: cython.int = 0
        rank: cython.int
        label: cython.int
        weight: cython.double
        for rank in range(highest + 1):
            for label in range(present):
                # Every bin is written down, but only one with rows is kept: there is no branch.
                weight, self.bin_weight[i] = self.bin_weight[i], 0
                self.rank[size], self.label[size], self.weight[size] = rank, label, weight
                if numeric:
                    self.amount[size], self.bin_amount[i] = self.bin_amount[i], 0
                size += weight > 0
                i += 1
        self.size = size

    def _read_bins(self, node: NodeRows) -> cython.bint:
        """Fill the entries by bin, unless the node's rows span too few for a fine enough cut."""
        a: cython.int = self.attribute
        present: cython.int = node.present
        lowest: cython.int = 255
        highest: cython.int = 0
        known: cython.int = 0
        i: cython.int
        code: cython.int
        size: cython.int = node.size
        for i in range(size):
            self.rank[i] = self.codes[a, node.row[i]]
        for i in range(size):
            code = self.rank[i]
            self.slot[i] = code * present + node.label[i]
            known += code != 0
            # The missing value's 0 wraps round, and so is not the lowest.
            lowest, highest = min(lowest, (code - 1) & 255), max(highest, code)
        if highest - lowest < FEWEST_BINS:
            return False
        self.size, self.known_rows = node.size, known
        if (highest + 1) * present > min(self.bin_weight.shape[0], 4 * node.size):
            self._sort(node, lowest + 1 if known == node.size else 0, highest)
            return True
        self._fill_bins(node)
        self._empty_bins(node, highest)
        return True

    def _read_ranks(self, node: NodeRows) -> None:
        a: cython.int = self.attribute
        lowest: cython.int = self.levels[a]
        highest: cython.int = 0
        known: cython.int = 0
        i: cython.int
        rank: cython.int
        size: cython.int = node.size
        for i in range(size):
            self.rank[i] = self.ranks[a, node.row[i]]
        for i in range(size):
            rank = self.rank[i]
            known += rank != 0
            lowest, highest = min(lowest, rank), max(highest, rank)
        self.size, self.known_rows = node.size, known
        if lowest < highest:
            self._sort(node, lowest, highest)

    def _sort(self, node: NodeRows, lowest: cython.int, highest: cython.int) -> None:
        """Make an entry per row, by sorting keys that hold its `rank` above its position."""
        size: cython.int = node.size
        i: cython.int
        position: cython.int
        for i in range(size):
            self.keys[0, i] = cython.cast(cython.longlong, self.rank[i] - lowest) << 32 | i
        side: cython.int = self._sort_keys(highest - lowest)
        for i in range(size):
            position = cython.cast(cython.int, self.keys[side, i] & 0x7FFFFFFF)
            self.rank[i] = cython.cast(cython.int, self.keys[side, i] >> 32) + lowest
            self.label[i] = node.label[position]
            self.weight[i] = node.weight[position]
            if not node.classes:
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
        following: cython.longlong
        for j in range(passes):
            shift = 32 + j * width
            for i in range(mask + 1):
                self.digit_starts[i] = 0
            for i in range(size):
                self.digit_starts[self.keys[side, i] >> shift & mask] += 1
            place = 0
            for i in range(mask + 1):
                place, self.digit_starts[i] = place + self.digit_starts[i], place
            following = self.keys[side, 0]
            for i in range(size):
                # Read ahead of the stores, which the read would otherwise wait for.
                key, following = following, self.keys[side, i + 1]
                digit = key >> shift & mask
                place = self.digit_starts[digit]
                self.digit_starts[digit] = place + 1
                self.keys[1 - side, place] = key
            side = 1 - side
        return side
