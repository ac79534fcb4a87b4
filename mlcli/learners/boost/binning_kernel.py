"""Choosing the edges of bins, and finding the bin of each cell."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

from mlcli.core import rounding

ROUNDING = cython.declare(cython.double, rounding.ROUNDING)


@cython.final
@cython.cclass
class EdgeFinder:
    """Cuts columns of `rows` cells into at most `most` bins that hold about as many rows each.

    A column hardly varies if fewer than `fewest` cells differ from its commonest value.
    """

    rows: cython.Py_ssize_t
    most: cython.Py_ssize_t
    fewest: cython.double
    # The column's distinct values. Numbers that differ only by rounding are one value.
    distinct: cython.Py_ssize_t
    commonest: cython.Py_ssize_t
    low: cython.double[::1]
    high: cython.double[::1]
    count: cython.int[::1]

    def __init__(self, rows: int, most: int, fewest: float) -> None:
        self.rows, self.most, self.fewest = rows, most, max(fewest, 1)
        self.low, self.high = np.empty((2, rows))
        self.count = np.empty(rows, np.int32)

    def find(self, values: cython.double[::1], starts: cython.longlong[::1]) -> tuple[Any, Any]:
        """The edges, end to end, and each column's number of them, or -1 if it hardly varies.

        Each column's `values` are sorted, with the missing ones last. Those left out are zeros.
        """
        columns: cython.Py_ssize_t = starts.shape[0] - 1
        edges: cython.double[::1] = np.empty(min(values.shape[0], columns * self.most))
        sizes: cython.int[::1] = np.empty(columns, np.int32)
        written: cython.Py_ssize_t = 0
        known: cython.Py_ssize_t
        column: cython.Py_ssize_t
        with cython.nogil:
            for column in range(columns):
                known = self._count(values[starts[column] : starts[column + 1]])
                sizes[column] = -1
                if self.rows - max(self.commonest, self.rows - known) >= self.fewest:
                    sizes[column] = self._cut(known, edges[written:])
                    written += sizes[column]
        return np.asarray(edges)[:written].copy(), np.asarray(sizes)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count(self, values: cython.double[::1]) -> cython.Py_ssize_t:
        """Count the distinct values, and return how many cells are known."""
        zeros: cython.Py_ssize_t = self.rows - values.shape[0]
        i: cython.Py_ssize_t = 0
        self.distinct = self.commonest = 0
        while i < values.shape[0] and values[i] < 0:
            self._add(values[i], 1)
            i += 1
        if zeros:
            self._add(0, zeros)
        while i < values.shape[0] and values[i] >= 0:
            self._add(values[i], 1)
            i += 1
        return i + zeros

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _add(self, value: cython.double, times: cython.Py_ssize_t) -> cython.void:
        last: cython.Py_ssize_t = self.distinct - 1
        gap: cython.double = value / 2 - self.high[last] / 2 if self.distinct else 0
        # As `is_rounding`, but in halves, which cannot overflow.
        is_real: cython.bint = gap > ROUNDING / 2 * abs(value)
        if not self.distinct or is_real or (gap >= 0.5 and abs(value) < 2.0**52):
            last += 1
            self.distinct, self.low[last], self.count[last] = last + 1, value, 0
        self.high[last] = value
        self.count[last] += cython.cast(cython.int, times)
        self.commonest = max(self.commonest, self.count[last])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _cut(self, known: cython.Py_ssize_t, edges: cython.double[::1]) -> cython.int:
        """Close a bin, halfway to the next value, when it has its share of the rows left."""
        filled: cython.Py_ssize_t = 0
        size: cython.int = 0
        i: cython.Py_ssize_t
        share: cython.double
        middle: cython.double
        # A column that is nearly all one value gets few bins, so a rare word costs little.
        bins: cython.Py_ssize_t = 2 + 8 * self.most * (known - self.commonest) // self.rows
        bins = min(bins, self.most)
        for i in range(self.distinct - 1):
            filled += self.count[i]
            share = known / cython.cast(cython.double, bins - size)
            if size + 1 < bins and (
                max(filled, self.count[i + 1]) >= share or self.distinct - i <= bins - size
            ):
                middle = self.high[i] / 2 + self.low[i + 1] / 2
                edges[size] = middle if self.high[i] <= middle < self.low[i + 1] else self.high[i]
                known, filled, size = known - filled, 0, size + 1
        return size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _bin_of(
    value: cython.double,
    marks: cython.const[cython.double][::1],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    nominal: cython.bint,
) -> cython.uchar:
    """The bin, as `Bins` numbers them, by a binary search that does not branch on the value."""
    place: cython.Py_ssize_t = start
    count: cython.Py_ssize_t = end - start + 1
    half: cython.Py_ssize_t
    if value != value:
        return 0
    while count > 1:
        half = count >> 1
        place += half * (marks[place + half - 1] < value)
        count -= half
    if nominal:
        place = place + 1 if place < end and marks[place] == value else start
    return cython.cast(cython.uchar, place - start + 1)


def bin_columns(
    bins: Any,
    columns: cython.const[cython.int][::1],
    cells: cython.const[cython.double][:, ::1],
    lines: cython.const[cython.int][::1],
    rows: cython.const[cython.int][::1],
    out: cython.uchar[:, :],
) -> None:
    """Bin the `rows` of each of the `columns`, whose cells are in those `lines` of `cells`."""
    marks: cython.const[cython.double][::1] = bins.marks
    first: cython.const[cython.longlong][::1] = bins.first_mark
    nominal: cython.const[cython.uchar][::1] = bins.nominal.view(np.uint8)
    j: cython.Py_ssize_t
    i: cython.Py_ssize_t
    line: cython.Py_ssize_t
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    with cython.nogil:
        for j in range(columns.shape[0]):
            line, start, end = lines[j], first[columns[j]], first[columns[j] + 1]
            for i in range(rows.shape[0]):
                out[j, i] = _bin_of(cells[line, rows[i]], marks, start, end, nominal[columns[j]])


def bin_cells(
    bins: Any, columns: cython.const[cython.int][::1], values: cython.const[cython.double][::1]
) -> Any:
    """The bin of each number, which is in that one of the `columns`."""
    marks: cython.const[cython.double][::1] = bins.marks
    first: cython.const[cython.longlong][::1] = bins.first_mark
    out: cython.uchar[::1] = np.empty(values.shape[0], np.uint8)
    i: cython.Py_ssize_t
    with cython.nogil:
        for i in range(values.shape[0]):
            out[i] = _bin_of(values[i], marks, first[columns[i]], first[columns[i] + 1], False)
    return np.asarray(out)
