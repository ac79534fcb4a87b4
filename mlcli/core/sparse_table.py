"""The cells of a data set whose numeric columns are mostly zeros."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, places_of
from mlcli.core.limits import check_cells
from mlcli.core.sparse import Sparse

_FEWEST_COLUMNS = 200
_MOST_STORED = 0.25


def is_worth_sparse(rows: int, columns: int, stored: int) -> bool:
    """Whether a table is wide and empty enough to be quicker held sparse."""
    return columns >= _FEWEST_COLUMNS and stored <= _MOST_STORED * rows * columns


@dataclass(frozen=True, eq=False)
class SparseTable:
    """A sparse `block` as wide as the table, and beside it the columns that are held dense.

    `dense[k]` is column `dense_columns[k]`; those ascend, and the block stores nothing in them.
    Only numeric attributes other than the class are in the block.
    """

    block: Sparse
    dense_columns: Ints
    dense: Floats

    @staticmethod
    def of(block: Sparse) -> "SparseTable":
        return SparseTable(block, np.empty(0, np.int32), np.empty((0, len(block))))

    @staticmethod
    def holding(cells: "Floats | SparseTable") -> "SparseTable":
        """Any cells as such a table. Those of an array all stay dense."""
        if isinstance(cells, SparseTable):
            return cells
        columns, rows = cells.shape
        return SparseTable(Sparse.empty(rows, columns), np.arange(columns, dtype=np.int32), cells)

    @property
    def shape(self) -> tuple[int, int]:
        """Columns and rows, as of an array of cells."""
        return self.block.width, len(self.block)

    @property
    def stored(self) -> int:
        return len(self.block.values) + self.dense.size

    @cached_property
    def dense_place(self) -> Ints:
        """For each column, its line in `dense`, or -1 if it is in the block."""
        return places_of(self.dense_columns, self.block.width)

    @property
    def in_block(self) -> Bools:
        return self.dense_place < 0

    @cached_property
    def by_column(self) -> Sparse:
        """The block's transpose: a line per column, whose indices are rows."""
        return self.block.transposed()

    def column(self, index: int) -> Floats:
        if (place := self.dense_place[index]) >= 0:
            return np.asarray(self.dense[place])
        by_column, index = self.by_column, index % self.block.width
        stored = slice(by_column.starts[index], by_column.starts[index + 1])
        column = np.zeros(len(self.block))
        column[by_column.indices[stored]] = by_column.values[stored]
        return column

    def cells(self, rows: Ints | None = None) -> Floats:
        """A `columns x rows` array, whose size the caller has checked."""
        cells = self.block.dense(rows)
        cells[self.dense_columns] = self.dense if rows is None else self.dense[:, rows]
        return cells

    def matrix(self, columns: Bools | None = None) -> Sparse:
        """The block with the dense `columns` in it too; by default all of them."""
        lines = slice(None) if columns is None else columns[self.dense_columns]
        beside = Sparse.of_dense(self.dense[lines])
        return self.block.merged(beside.renumbered(self.dense_columns[lines], self.block.width))

    def take(self, rows: Ints | None) -> "SparseTable":
        if rows is None:
            return self
        return SparseTable(self.block.take(rows), self.dense_columns, self.dense.take(rows, axis=1))

    def renumbered(self, place_of: Ints, width: int, rows: Ints | None = None) -> "SparseTable":
        """Column `j` becomes column `place_of[j]`, or is dropped if that is negative."""
        places = place_of[self.dense_columns]
        lines = np.argsort(places)[np.count_nonzero(places < 0) :]
        dense = self.dense[lines] if rows is None else self.dense[np.ix_(lines, rows)]
        return SparseTable(self.block.renumbered(place_of, width, rows), places[lines], dense)

    def select(self, columns: Sequence[int], rows: Ints | None = None) -> "SparseTable":
        """These columns, of which none is listed twice, in this order."""
        return self.renumbered(places_of(columns, self.block.width), len(columns), rows)

    def with_dense(self, columns: Sequence[int], cells: Floats | None = None) -> "SparseTable":
        """These columns are held dense, and become `cells` if those are given."""
        moved = np.zeros(self.block.width, np.bool_)
        moved[columns] = True
        if cells is None and not (moved & self.in_block).any():
            return self
        block, listed = self.block, np.asarray(columns, np.int32)
        if cells is None:
            check_cells(len(block), len(listed), "making columns dense")
            cells = self.select(columns).cells()
        if (moved & self.in_block).any():
            staying = np.where(moved, -1, np.arange(block.width)).astype(np.int32)
            block = block.renumbered(staying, block.width)
        others = ~moved[self.dense_columns]
        every = np.concatenate([self.dense_columns[others], listed])
        order = np.argsort(every)
        return SparseTable(block, every[order], np.vstack([self.dense[others], cells])[order])

    def with_block(self, block: Sparse) -> "SparseTable":
        return replace(self, block=block)

    def stacked(self, below: "SparseTable") -> "SparseTable":
        columns = np.union1d(self.dense_columns, below.dense_columns).tolist()
        first, second = self.with_dense(columns), below.with_dense(columns)
        dense = np.hstack([first.dense, second.dense])
        return SparseTable(first.block.stacked(second.block), first.dense_columns, dense)
