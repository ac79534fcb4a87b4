"""A 64-bit hash of each row, by which equal rows are found."""

from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Longs
from mlcli.core.dataset import Dataset
from mlcli.core.threads import blocks, parallel_map

_BLOCK_ROWS = 32_768


def row_hashes(
    data: Dataset, columns: Sequence[int] | None = None, *, across_tables: bool = False
) -> Longs:
    """A string counts by its number in this table or, `across_tables`, by a checksum of its text.

    Saved models hold these hashes, so the steps must stay exactly as they are.
    """
    from zlib import crc32

    columns = range(len(data.attributes)) if columns is None else columns
    text_codes = {
        index: np.array([*(crc32(text.encode(errors="replace")) for text in each.values), np.inf])
        for index in columns
        if (each := data.attributes[index]).type == "string" and across_tables
    }
    hashes = np.zeros(len(data), np.uint64)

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
