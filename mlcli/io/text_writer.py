"""What the writers of ARFF, CSV and LIBSVM share."""

from abc import ABC, abstractmethod
from typing import BinaryIO

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs, offsets
from mlcli.core.dataset import Dataset
from mlcli.core.sparse_table import SparseTable
from mlcli.core.threads import blocks, parallel_stream
from mlcli.io.atomic import write_whole

_BLOCK_CELLS = 200_000


class TextWriter(ABC):
    """Writes a header, and then blocks of rows that threads print side by side."""

    _header = b""
    _sparse = False
    """Whether zeros are left out."""

    def write(
        self, data: Dataset, file: BinaryIO, *, header: bool = True, packed: bool = False
    ) -> None:
        """`data` is the table that the writer was made for, or some of its rows."""
        if packed:
            import gzip

            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as packer:
                return self.write(data, packer, header=header)  # type: ignore[arg-type]
        if header:
            file.write(self._header)
        width = len(data.attributes)
        if data.sparse and self._sparse:
            width = 1 + data.sparse.stored // max(data.shared_count, 1)
        pieces = blocks(len(data), max(1, _BLOCK_CELLS // width))
        for piece in parallel_stream(lambda rows: self._print(data, rows), pieces):
            write_whole(file, piece)
        return None

    @abstractmethod
    def _print(self, data: Dataset, rows: slice) -> memoryview: ...

    @staticmethod
    def _copied(data: Dataset, rows: slice) -> SparseTable:
        """A copy of these rows' cells."""
        listed = np.arange(rows.start, rows.stop, dtype=np.int32)
        table = SparseTable.holding(data.take(listed).stored)
        infinite = np.isinf(table.dense).any() or np.isinf(table.block.values).any()
        if infinite or not np.isfinite(data.weights[rows]).all():
            raise data.error("a number is infinite, so it cannot be written")
        return table


def entries_by_row(
    rows: int, *parts: tuple[Ints | Longs, Ints | Longs, Floats]
) -> tuple[memoryview, memoryview, memoryview]:
    """Lists of rows, indices from -1 and values as one: the rows' starts and sorted entries."""
    owners, indices, values = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort((owners.astype(np.int64) << 32) + indices, kind="stable")
    starts = offsets(np.bincount(owners, minlength=rows))
    return starts.data, indices[order].astype(np.int64).data, values[order].data
