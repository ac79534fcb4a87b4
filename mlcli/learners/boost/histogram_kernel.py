"""The rows of each leaf of a growing tree, and the sums of their gradients by bin."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.boost.routing_kernel import Router
else:
    from mlcli.learners.boost.routing_kernel import Router

CACHED_ROWS = cython.declare(cython.int, 30_000)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _fetch(by_row: cython.const[cython.uchar][:, ::1], rows: cython.int[::1]) -> cython.uchar:
    """Bring the rows into the cache, in a loop so short that the waits for memory overlap."""
    touched: cython.uchar = 0
    i: cython.Py_ssize_t
    for i in range(rows.shape[0]):
        touched |= by_row[rows[i], 0] | by_row[rows[i], by_row.shape[1] - 1]
    return touched


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _tally_dense(
    sums: cython.longlong[::1],
    by_row: cython.const[cython.uchar][:, ::1],
    slots: cython.const[cython.int][::1],
    rows: cython.int[::1],
    packed: cython.longlong[::1],
) -> cython.void:
    """Add each row's packed gradient to its bin in each column, two rows at a time."""
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    slot: cython.Py_ssize_t
    row: cython.Py_ssize_t
    other: cython.Py_ssize_t
    amount: cython.longlong
    other_amount: cython.longlong
    total: cython.longlong = 0
    for i in range(0, rows.shape[0], 2):
        row, amount, other, other_amount = rows[i], packed[i], rows[i], 0
        if i + 1 < rows.shape[0]:
            other, other_amount = rows[i + 1], packed[i + 1]
        total += amount + other_amount
        for j in range(slots.shape[0]):
            slot = slots[j]
            sums[slot + by_row[row, j]] += amount
            sums[slot + by_row[other, j]] += other_amount
    sums[sums.shape[0] - 1] += total


class Leaves:
    """A histogram has a slot for each bin of each column, and a last one for the total.

    A leaf's is cumulative: a slot sums its column's bins up to its own. The rows stay within
    their blocks, so that workers can take different blocks, each with a `partial` histogram.
    """

    def __init__(self, router: Router, binned: Any, plan: Any) -> None:
        self.router = router
        self.by_row, self.dense_slot, self.row_start, self.stored_slots = binned.row_wise
        slots = binned.bins.first_slot[len(binned.bins)] + 1
        self.rows, self.packed = np.empty(len(binned), np.int32), np.empty(len(binned), np.int64)
        self.start, self.end = np.empty((2, plan.leaves, plan.blocks), np.int32)
        self.histograms = np.empty((plan.leaves, slots), np.int64)
        self.partial = np.zeros((plan.workers, slots), np.int64)
        self.spare_rows = np.empty((plan.workers, plan.block_rows), np.int32)
        self.spare_packed = np.empty((plan.workers, plan.block_rows), np.int64)

    def count(self, leaf: cython.int) -> cython.Py_ssize_t:
        rows: cython.Py_ssize_t = 0
        block: cython.Py_ssize_t
        for block in range(self.start.shape[1]):
            rows += self.end[leaf, block] - self.start[leaf, block]
        return rows

    def divide(
        self,
        worker: cython.int,
        block: cython.Py_ssize_t,
        split: cython.Py_ssize_t,
        new_leaf: cython.int,
    ) -> cython.void:
        """Give `new_leaf` the block's rows that the split sends right. Both sides stay in order."""
        leaf: cython.int = self.router.leaf[split]
        column: cython.int = self.router.column[split]
        start: cython.Py_ssize_t = self.start[leaf, block]
        end: cython.Py_ssize_t = self.end[leaf, block]
        self.start[new_leaf, block] = self.end[new_leaf, block] = cython.cast(cython.int, end)
        if start == end:
            return
        line: cython.int = self.router.spread(column, self.rows[start], self.rows[end - 1] + 1)
        bins: cython.uchar[::1] = self.router.by_column[line]
        spare_rows: cython.int[::1] = self.spare_rows[worker]
        spare_packed: cython.longlong[::1] = self.spare_packed[worker]
        nominal: cython.bint = self.router.nominal[column]
        low: cython.int = self.router.cut[split] + 1
        width: cython.int = 255 - low + self.router.missing_right[split]
        kept: cython.Py_ssize_t = start
        moved: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        row: cython.int
        amount: cython.longlong
        right: cython.int
        for i in range(start, end):
            row, amount = self.rows[i], self.packed[i]
            if nominal:
                right = self.router.subset[split, bins[row] >> 4] >> (bins[row] & 15) & 1
            else:
                right = (bins[row] - low) & 255 <= width
            # Writing to both sides is quicker than guessing wrong.
            self.rows[kept], self.packed[kept] = row, amount
            spare_rows[moved], spare_packed[moved] = row, amount
            kept += 1 - right
            moved += right
        for i in range(moved):
            self.rows[kept + i], self.packed[kept + i] = spare_rows[i], spare_packed[i]
        self.end[leaf, block] = self.start[new_leaf, block] = cython.cast(cython.int, kept)

    def tally(self, worker: cython.int, block: cython.Py_ssize_t, leaf: cython.int) -> cython.void:
        """Add the block's rows of this leaf to the worker's partial histogram."""
        start: cython.Py_ssize_t = self.start[leaf, block]
        end: cython.Py_ssize_t = self.end[leaf, block]
        sums: cython.longlong[::1] = self.partial[worker]
        i: cython.Py_ssize_t
        cell: cython.Py_ssize_t
        amount: cython.longlong
        if self.dense_slot.shape[0] and self.rows.shape[0] > CACHED_ROWS:
            self.spare_rows[worker, 0] = _fetch(self.by_row, self.rows[start:end])
        _tally_dense(
            sums, self.by_row, self.dense_slot, self.rows[start:end], self.packed[start:end]
        )
        if self.stored_slots.shape[0]:
            for i in range(start, end):
                amount = self.packed[i]
                for cell in range(self.row_start[self.rows[i]], self.row_start[self.rows[i] + 1]):
                    sums[self.stored_slots[cell]] += amount

    def gather(self, leaf: cython.int, workers: cython.int) -> cython.longlong:
        """Empty the partial histograms into the leaf's, and return its total."""
        sums: cython.longlong[::1] = self.partial[0]
        histogram: cython.longlong[::1] = self.histograms[leaf]
        first_slot: cython.const[cython.longlong][::1] = self.router.first_slot
        worker: cython.int
        column: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        end: cython.Py_ssize_t
        running: cython.longlong
        for worker in range(1, workers):
            for slot in range(sums.shape[0]):
                sums[slot] += self.partial[worker, slot]
                self.partial[worker, slot] = 0
        total: cython.longlong = sums[sums.shape[0] - 1]
        for column in range(first_slot.shape[0] - 1):
            running, end = 0, first_slot[column + 1]
            for slot in range(first_slot[column], end):
                running += sums[slot]
                histogram[slot] = running
            # What is not stored in a sparse column is zero.
            if running != total:
                for slot in range(first_slot[column] + self.router.zero_bin[column], end):
                    histogram[slot] += total - running
        histogram[sums.shape[0] - 1] = total
        for slot in range(sums.shape[0]):
            sums[slot] = 0
        return total

    def subtract(self, old: cython.int, new: cython.int, tallied_new: cython.bint) -> cython.void:
        """Make both children's histograms from their parent's, in `old`, and one's, in `new`."""
        parent: cython.longlong[::1] = self.histograms[old]
        child: cython.longlong[::1] = self.histograms[new]
        slot: cython.Py_ssize_t
        for slot in range(parent.shape[0]):
            if tallied_new:
                parent[slot] -= child[slot]
            else:
                parent[slot], child[slot] = child[slot], parent[slot] - child[slot]
