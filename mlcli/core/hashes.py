"""A 64-bit hash of each row, by which equal rows are found."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mlcli.core.arrays import Bools, Floats, Longs
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.sparse import Sparse
from mlcli.core.threads import blocks, parallel_map

_BLOCK_ROWS = 32_768
_FEW_COLUMNS = 100


def row_hashes(
    data: Dataset,
    columns: Sequence[int] | None = None,
    *,
    across_tables: bool = False,
    as_sparse: bool | None = None,
) -> Longs:
    """A string counts by its number in this table or, `across_tables`, by a checksum of its text.

    Wide sparse data has quicker steps, with other results. `as_sparse` chooses the steps, however
    the data is held. Saved models hold these hashes, so both must stay exactly as they are.
    """
    columns = range(len(data.attributes)) if columns is None else columns
    hashes = np.zeros(len(data), np.uint64)
    as_sparse = data.sparse is not None if as_sparse is None else as_sparse
    if as_sparse and len(columns) > _FEW_COLUMNS:
        numeric = np.zeros(len(data.attributes), np.bool_)
        numeric[[index for index in columns if data.attributes[index].type == "numeric"]] = True
        hashes = _sums_of_cells(data, numeric)
        columns = [index for index in columns if not numeric[index]]
    text_codes = {
        index: text_checksums(each)
        for index in columns
        if (each := data.attributes[index]).type == "string" and across_tables
    }

    def fill(rows: slice) -> None:
        mixed = hashes[rows]
        for index in columns:
            # fmin gives every NaN the same bits, and adding zero makes -0 the same as 0.
            cells = np.fmin(data.column(index, rows), np.inf) + 0.0
            if (codes := text_codes.get(index)) is not None:
                cells = codes[np.fmin(cells, len(codes) - 1).astype(np.intp)]
            mixed ^= cells.view(np.uint64)
            mixed ^= mixed >> 32
            mixed *= np.uint64(0x9E3779B97F4A7C15)

    parallel_map(fill, blocks(len(data), _BLOCK_ROWS))
    return hashes.view(np.int64)


def text_checksums(attribute: Attribute) -> Floats:
    """One for each text, and then infinity for a missing one."""
    from zlib import crc32

    if not isinstance(sums := attribute.cache.get("checksums"), np.ndarray):
        each = [crc32(text.encode("utf-8", "replace")) for text in attribute.values]
        sums = attribute.cache["checksums"] = np.array([*each, np.inf])
    return sums


def _sums_of_cells(data: Dataset, columns: Bools) -> NDArray[np.uint64]:
    """Each row's sum of a hash of every cell in `columns` that is not zero."""
    table, listed = data.sparse, data.cell_rows()

    def sums(rows: slice) -> NDArray[np.uint64]:
        if table is None:
            matrix = Sparse.of_dense(data.shared_cells[:, listed[rows]])
        else:
            matrix = table.take(listed[rows]).matrix(columns)
        mixed = np.fmin(matrix.values, np.inf).view(np.uint64)
        for salt in (np.uint64(0), matrix.indices.astype(np.uint64), np.uint64(0)):
            mixed = (mixed ^ (mixed >> 32) ^ salt) * np.uint64(0x9E3779B97F4A7C15)
        totals = np.append(np.uint64(0), np.cumsum(mixed * columns[matrix.indices]))
        return np.diff(totals[matrix.starts])

    return np.concatenate([np.empty(0, np.uint64), *parallel_map(sums, blocks(len(data), 2048))])
