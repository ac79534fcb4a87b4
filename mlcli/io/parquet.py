"""Parquet files, in and out."""

from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, UsageError
from mlcli.core.limits import check_cells
from mlcli.io.limits import check_attributes
from mlcli.io.options import ReadOptions
from mlcli.io.tables import read_table

_RELATION = b"mlcli.relation"
"""Marks a file of ours, whose types are meant as they stand and need no guessing."""


def read_parquet(content: bytes, file: str, options: ReadOptions, name: str) -> Dataset:
    try:
        parquet = pq.ParquetFile(pa.BufferReader(content))
        check_attributes(parquet.metadata.num_columns, file)
        check_cells(parquet.metadata.num_rows, parquet.metadata.num_columns, "the table", file)
        table = parquet.read(use_threads=False)
        table.validate(full=True)
        relation = (table.schema.metadata or {}).get(_RELATION, b"").decode()
        table = _index_first(table)
    except (pa.ArrowException, OSError, ValueError):
        raise DataError("the Parquet data is damaged or cut short", file) from None
    table = pa.Table.from_arrays([*map(_keeping_digits, table.columns)], table.column_names)
    return read_table(table, options, name=relation or name, file=file, declared=bool(relation))


def _index_first(table: Any) -> Any:
    """pandas stores its index last, where it would pass for the class. A nameless one goes."""
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    names = table.column_names
    kept = [i for i, name in enumerate(names) if not name.startswith("__index_level_")]
    return table.select(sorted(kept, key=lambda i: names[i] not in index))


def _keeping_digits(column: Any) -> Any:
    """Whole numbers too long for a double become text, and so labels, as in a CSV file."""
    if column.type in (pa.int64(), pa.uint64()):
        try:
            return column.cast(pa.float64())
        except pa.ArrowInvalid:
            return column.cast(pa.string())
    return column


class ParquetWriter:
    def write(
        self, data: Dataset, file: BinaryIO, *, header: bool = True, packed: bool = False
    ) -> None:
        if packed:
            raise UsageError("Parquet is packed already; leave .gz out of the name")
        data.check_dense("Parquet", len(data))
        columns = [_array(each, data.column(index)) for index, each in enumerate(data.attributes)]
        table = pa.Table.from_arrays(columns, data.names, metadata={_RELATION: data.name or "data"})
        # pyarrow asks a file for its position, which a pipe does not have.
        pq.write_table(table, out := BytesIO())
        file.write(out.getbuffer())


def _array(attribute: Attribute, cells: Floats) -> Any:
    missing = np.isnan(cells)
    if attribute.type == "numeric":
        return pa.array(cells, mask=missing)
    cells = np.where(missing, 0, cells)
    if attribute.type == "date":
        whole = np.floor(cells)
        micro = whole.astype(np.int64) * 1000 + np.rint((cells - whole) * 1000).astype(np.int64)
        return pa.array(micro, pa.timestamp("us"), mask=missing)
    codes = pa.array(cells.astype(np.int32), mask=missing)
    labels = pa.DictionaryArray.from_arrays(codes, pa.array(attribute.values, pa.string()))
    return labels if attribute.is_nominal else labels.dictionary_decode()
