"""A table of bins, in the two layouts that growing and using trees need."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlcli.core.arrays import Floats, Ints, Longs, places_of, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.sparse import Sparse
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.boost.binning import Bins
from mlcli.learners.boost.binning_kernel import bin_cells, bin_columns

Bytes = NDArray[np.uint8]

_CELLS_PER_TASK = 2**20


class RowWise(NamedTuple):
    """The dense columns' bins and first slots; and the slots of each row's stored cells."""

    by_row: Bytes
    dense_slot: Ints
    row_start: Longs
    stored_slots: Ints


class Binned:
    """The rows of `parts`, one after another. A column is sparse if it is so in the first part.

    A dense column is line `place[j]` of `by_column`, whose last line is spare. A sparse one has
    `stored_rows` and `stored_bins` from `column_start[j]` on; its other rows are in `zero_bin[j]`.
    """

    def __init__(self, bins: Bins, parts: Sequence[Dataset]) -> None:
        self.bins, table, every = bins, parts[0].sparse, np.arange(len(bins), dtype=np.int32)
        is_sparse = np.zeros(len(bins), bool) if table is None else table.in_block[bins.attributes]
        self._dense, self._sparse = row_numbers(~is_sparse), row_numbers(is_sparse)
        self.place = np.where(is_sparse, -1, np.cumsum(~is_sparse) - 1).astype(np.int32)
        self.by_column = np.empty((len(self._dense) + 1, sum(map(len, parts))), np.uint8)
        start = 0
        for part in parts:
            self._bin_dense(part, self.by_column[:-1, start : start + len(part)])
            start += len(part)
        self._stored = Sparse.empty(0, len(bins))
        by_column = Sparse.empty(len(bins), 0)
        if is_sparse.any():
            cells = Sparse.stacked(*map(self._sparse_cells, parts))
            stored_bins = bin_cells(bins, cells.indices, cells.values)
            self._stored = replace(cells, values=stored_bins.astype(np.float64))
            by_column = self._stored.transposed()
        self.column_start, self.stored_rows = by_column.starts, by_column.indices
        self.stored_bins = by_column.values.astype(np.uint8)
        self.zero_bin = bin_cells(bins, every, np.zeros(len(bins)))

    def __len__(self) -> int:
        return self.by_column.shape[1]

    @property
    def cells(self) -> int:
        """How many are stored."""
        return len(self) * len(self._dense) + len(self.stored_rows)

    @cached_property
    def row_wise(self) -> RowWise:
        first_slot, stored = self.bins.first_slot.astype(np.int32), self._stored
        return RowWise(
            np.ascontiguousarray(self.by_column[:-1].T),
            first_slot[self._dense],
            stored.starts,
            first_slot[stored.indices] + stored.values.astype(np.int32),
        )

    def _bin_dense(self, data: Dataset, out: Bytes) -> None:
        cells, lines, rows = _dense_cells(data, self.bins.attributes[self._dense])

        def fill(part: slice) -> None:
            bin_columns(self.bins, self._dense, cells, lines, rows[part], out[:, part])

        parallel_map(fill, blocks(len(rows), 1 + _CELLS_PER_TASK // (1 + len(lines))))

    def _sparse_cells(self, data: Dataset) -> Sparse:
        """The sparse columns' cells by row, however `data` holds them."""
        attributes, table = self.bins.attributes[self._sparse], data.sparse
        if table is not None and table.in_block[attributes].all():
            place_of = places_of(attributes, table.block.width, self._sparse)
            return table.block.renumbered(place_of, len(self.bins), data.cell_rows())
        if table is None:
            cells = Sparse.of_dense(data.shared_cells[np.ix_(attributes, data.cell_rows())])
        else:
            cells = table.select(attributes.tolist(), data.cell_rows()).matrix()
        return cells.renumbered(self._sparse, len(self.bins))


def _dense_cells(data: Dataset, attributes: Ints) -> tuple[Floats, Ints, Ints]:
    """An array that holds these attributes, their lines in it, and the data's rows in it."""
    table, rows = data.sparse, data.cell_rows()
    if table is None:
        return data.shared_cells, attributes, rows
    if not table.in_block[attributes].any():
        return table.dense, table.dense_place[attributes], rows
    cells = table.select(attributes.tolist(), rows).cells()
    return cells, np.arange(len(cells), dtype=np.int32), np.arange(len(rows), dtype=np.int32)
