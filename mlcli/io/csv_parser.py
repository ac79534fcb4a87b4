"""Reading the rows of a CSV file with pyarrow, in pieces that threads parse side by side."""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterator
from io import StringIO
from itertools import accumulate, islice
from typing import Any

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.limits import check_cells
from mlcli.core.threads import parallel_map, parallel_stream
from mlcli.io import numbers
from mlcli.io.arrow import copy_codes, copy_numbers
from mlcli.io.csv_dialect import Row, is_filled
from mlcli.io.csv_layout import Layout
from mlcli.io.csv_plain import Piece, scan_plain
from mlcli.io.options import ReadOptions
from mlcli.io.source import Text

PIECE_BYTES = 1 << 21
PIECE_BYTES_PER_COLUMN = 1 << 13
_LARGEST_PIECE = 1 << 30


class Parser:
    """Reads the `numeric` columns as numbers, and the others as indices of their texts."""

    def __init__(
        self, text: Text, layout: Layout, mark: str, numeric: set[int], options: ReadOptions
    ) -> None:
        self.text, self.layout, self.mark, self.numeric = text, layout, mark, numeric
        markers = [*numbers.BLANKS, *numbers.MARKERS, *options.missing]
        self.markers = markers + [f" {marker}" for marker in markers]
        self.keep_empty_rows = options.keep_empty_rows
        self.may_scan = mark == "." and not options.as_typed
        self.width = len(layout.names)
        self.pieces = list(self._cut())
        self.first_rows: list[int] = []

    def _cut(self) -> Iterator[Piece]:
        """Cut at line ends that are outside quotes."""
        content, start = self.text.content, self.layout.start
        size = min(max(PIECE_BYTES, self.width * PIECE_BYTES_PER_COLUMN), _LARGEST_PIECE // 4)
        while start < self.layout.end:
            end = min(self.layout.dialect.row_end(content, start, start + size), self.layout.end)
            if end - start > _LARGEST_PIECE:
                raise self.text.error("a quote is not closed within 1 GiB from here", start)
            yield start, end
            start = end

    def table(self) -> tuple[Floats, dict[int, tuple[str, ...]]]:
        """The cells, and the texts of each column that has them."""
        content, start = self.text.content, self.layout.start
        # A row needs a line, and a byte for each cell.
        view = np.frombuffer(content, np.uint8)
        lines = parallel_map(lambda at: int(np.count_nonzero(view[slice(*at)] == 10)), self.pieces)
        room = min(sum(lines), (len(content) - start) // self.width + 1)
        room = sum(lines) if self.keep_empty_rows else room
        check_cells(room, self.width, "the table", self.text.file)
        if self.may_scan and (
            plain := scan_plain(
                self.text, self.layout, self.pieces, lines, self.numeric, self.markers
            )
        ):
            self.first_rows = [0, *accumulate(lines[:-1])]
            return plain
        cells = np.zeros((self.width, room))
        while True:
            worded, rows, unfit = self._fill(cells)
            if not unfit:
                break
            self.numeric -= unfit
        texts = {index: copy_codes(worded.pop(index), cells[index]) for index in list(worded)}
        if rows < room:
            flat = cells.reshape(-1)
            for index in range(self.width):
                flat[index * rows : (index + 1) * rows] = cells[index, :rows]
            cells = flat[: self.width * rows].reshape(self.width, rows)
        return cells, texts

    def _fill(self, cells: Floats) -> tuple[dict[int, list[Any]], int, set[int]]:
        """Copy the numbers. Returns the other arrays, the rows, and the columns that hold words."""
        worded: dict[int, list[Any]] = {i: [] for i in range(self.width) if i not in self.numeric}
        rows, self.first_rows = 0, []
        unfit: set[int] = set()
        for result in parallel_stream(self._parse, self.pieces):
            if isinstance(result, set):
                unfit |= result
                continue
            self.first_rows.append(rows)
            for batch in result:
                block = cells[:, rows : rows + batch.num_rows]
                for index, array in enumerate(batch.columns):
                    if index in worded:
                        worded[index].append(array)
                    else:
                        copy_numbers(array, np.float64, block[index])
                if (infinite := np.isinf(block)).any():
                    unfit |= self.numeric.intersection(np.flatnonzero(infinite.any(1)).tolist())
                rows += batch.num_rows
        return worded, rows, unfit

    def _parse(self, piece: Piece) -> list[Any] | set[int]:
        """The piece as Arrow batches, or else the columns in which it has more than numbers."""
        import pyarrow as pa

        if not self.layout.dialect.loose:
            content = memoryview(self.text.content)[slice(*piece)]
            table = self._convert(content, pa.float64(), self.layout.dialect.quoting)
            if table is not None and not self._needs_care(piece, table):
                return list(table.to_batches())
        tidy = self._tidy(piece)
        if not tidy:
            return []
        if (table := self._convert(tidy, pa.float64())) is not None:
            return list(table.to_batches())
        table = self._convert(tidy, None)
        if table is None or not self.numeric:
            raise self.text.error("the rows from here on cannot be read as CSV", piece[0])
        fine = (pa.float64(), pa.int64(), pa.null())
        return {i for i in self.numeric if table.field(i).type not in fine} or set(self.numeric)

    def _convert(self, content: bytes | memoryview, number_type: Any, quoting: bool = True) -> Any:
        """Parse with pyarrow, which infers the number columns' types if `number_type` is None."""
        import pyarrow as pa
        import pyarrow.csv

        text_type = pa.dictionary(pa.int32(), pa.string())
        types = {str(i): number_type if i in self.numeric else text_type for i in range(self.width)}
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    column_names=list(types), use_threads=False, block_size=len(content) + 1
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.layout.dialect.delimiter,
                    quote_char='"' if quoting else False,
                    newlines_in_values=True,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types={name: kind for name, kind in types.items() if kind is not None},
                    null_values=self.markers,
                    strings_can_be_null=self.layout.quotes_text,
                    quoted_strings_can_be_null=not self.layout.quotes_text,
                    decimal_point=self.mark,
                ),
            )
        except pa.ArrowInvalid:
            return None

    def _needs_care(self, piece: Piece, table: Any) -> bool:
        """pyarrow takes empty rows for data, and lets an open quote swallow the lines below."""
        content, dialect = self.text.content, self.layout.dialect
        has_quotes = dialect.quoting and content.find(b'"', *piece) >= 0
        if (has_quotes or self.keep_empty_rows) and content.count(b"\n", *piece) != table.num_rows:
            return True
        if has_quotes and dialect.ends_in_quotes(content, *piece):
            return True
        if any(table.column(index).null_count == 0 for index in islice(self.numeric, 20)):
            return False
        gap = re.escape(self.layout.dialect.delimiter).encode()
        empty_row = re.compile(rb'\n[ \t"%s\xc2\xa0]++\n' % gap)
        return empty_row.search(content, max(piece[0] - 1, 0), piece[1]) is not None

    def _records(self, piece: Piece) -> Iterator[tuple[int, Row]]:
        def keep(row: Row) -> bool:
            return is_filled(row) or (self.keep_empty_rows and (len(row) > 1 or self.width == 1))

        return self.layout.dialect.records(self.text, *piece, keep)

    def _tidy(self, piece: Piece) -> bytes:
        """The slow way, which checks each row and writes it again in the plainest form."""
        out = StringIO()
        delimiter = self.layout.dialect.delimiter
        writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
        records = list(self._records(piece))
        needed = max((i + 1 for i, name in enumerate(self.layout.names) if name), default=0)
        ends = [offset for offset, _ in records[1:]] + [piece[1]]
        for (offset, row), end in zip(records, ends, strict=False):
            if delimiter == "\t" and is_filled(row[self.width :]):
                # A doubled tab, if the row has just enough cells without the empty ones.
                filled = [cell for cell in row if cell.strip()]
                row = filled if len(filled) == self.width else row
            if (len(row) < needed and is_filled(row)) or is_filled(row[self.width :]):
                cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
                cause = f"the row has {cells}, but the table has {self.width} columns"
                raise self.text.error(cause, offset)
            row = ((row if is_filled(row) else []) + [""] * self.width)[: self.width]
            if self.layout.quotes_text and not set(row).isdisjoint(numbers.MARKERS):
                row = self._keep_quoted_markers(row, self.text.content[offset:end].decode())
            writer.writerow(row)
        return out.getvalue().encode()

    def _keep_quoted_markers(self, row: list[str], record: str) -> list[str]:
        """A trailing blank does for a label such as "NA" what its quotes did, and is cut later."""
        gap = re.escape(self.layout.dialect.delimiter)
        between = " ++" if gap == r"\ " else gap
        written = re.findall(rf' *+((?:"[^"]*+")*+)[^{gap}\n]*+(?:{between}|\n)', record)
        written += [""] * len(row)
        return [
            f"{cell} " if quoted and cell in numbers.MARKERS else cell
            for cell, quoted in zip(row, written, strict=False)
        ]

    def line_of(self, row: int) -> int:
        return self.text.line_at(self.offset_of(row))

    def offset_of(self, row: int) -> int:
        index = bisect_right(self.first_rows, row) - 1
        records = self._records(self.pieces[index])
        offset, _ = next(islice(records, row - self.first_rows[index], None), self.pieces[index])
        return offset
