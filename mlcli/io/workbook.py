"""Reading a sheet of an Excel or OpenDocument workbook, as the CSV file that it would save."""

import csv
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from io import BytesIO, StringIO
from itertools import accumulate
from typing import Any

import python_calamine as calamine

from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, listing, note, suggestion
from mlcli.io import limits, numbers
from mlcli.io.csv_reader import read_csv
from mlcli.io.options import ReadOptions
from mlcli.io.source import Text, excerpt

_TABLE_ROWS = 3
_LARGE_SHEET = 1_000_000
"""Past this many cells, a sheet must fill one in `_MOST_SPREAD` of them."""
_MOST_SPREAD = 1000

Rows = dict[int, list[Any]]
"""The rows that are not empty, by their number from 0."""


@dataclass(frozen=True)
class _SheetText(Text):
    """A cell may hold line feeds, so messages count rows instead."""

    row_starts: tuple[int, ...] = ()

    def line_at(self, offset: int) -> int:
        return bisect_right(self.row_starts, offset)


def read_workbook(content: bytes, file: str, options: ReadOptions, name: str) -> Dataset:
    sheet, rows = _open_sheet(content, file, options.sheet)
    file = f"{file}, sheet {excerpt(sheet)}"
    if not rows:
        raise DataError("the sheet is empty", file)
    # Numbers are spelt with the mark of those that were typed as text, so that both read right.
    texts = {cell for row in rows.values() for cell in row if type(cell) is str}
    mark = options.decimal or numbers.evident_mark(texts) or options.trained.decimal or None
    lines = list(_lines(rows, mark or "."))
    _note_errors(rows, file)
    text = _SheetText(b"".join(lines), file, (0, *accumulate(map(len, lines))))
    return read_csv(text, replace(options, delimiter=",", decimal=mark), name)


def _open_sheet(content: bytes, file: str, wanted: str | None) -> tuple[str, Rows]:
    try:
        if content.startswith(b"PK"):
            _check_expansion(content, file)
        with calamine.load_workbook(BytesIO(content)) as book:
            if wanted is None:
                return _first_table(book, file)
            if wanted not in book.sheet_names:
                hint = suggestion(wanted, book.sheet_names)
                raise DataError(f"there is no sheet {excerpt(wanted)}; {hint}", file)
            return wanted, _filled_rows(book, wanted, file)
    except (DataError, KeyboardInterrupt, MemoryError):
        raise
    # Damage comes out as errors of many kinds, and a panic in calamine is not even an Exception.
    except BaseException as error:
        if isinstance(error, calamine.PasswordError) or _is_encrypted(content):
            raise DataError("the workbook has a password; save a copy without it", file) from None
        if "limit exceeded" in str(error):
            raise _too_spread("a sheet", file) from None
        cause = "this is a damaged workbook, or an archive or a document of another kind"
        raise DataError(cause, file) from None


def _is_encrypted(content: bytes) -> bool:
    return "EncryptedPackage".encode("utf-16-le") in content


def _check_expansion(content: bytes, file: str) -> None:
    size = sum(entry.file_size for entry in zipfile.ZipFile(BytesIO(content)).infolist())
    if size > max(limits.GZIP_ALLOWANCE, limits.MAX_GZIP_RATIO * len(content)):
        cause = f"the workbook expands past the limit of {limits.MAX_GZIP_RATIO} times its size"
        raise DataError(cause, file)


def _too_spread(sheet: str, file: str) -> DataError:
    return DataError(f"{sheet} spans too many cells; delete those far outside its table", file)


def _first_table(book: Any, file: str) -> tuple[str, Rows]:
    """The first visible sheet with a few rows of several cells, or else the nearest to that."""
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        and sheet.visible == calamine.SheetVisibleEnum.Visible
    ]
    if not names:
        raise DataError("the workbook has no visible sheet of cells", file)
    best = (-1, -1)
    for name in names:
        rows = _filled_rows(book, name, file)
        score = sum(len(row) - row.count("") > 1 for row in rows.values()), len(rows)
        if score > best:
            best, chosen = score, (name, rows)
        if score[0] >= _TABLE_ROWS:
            break
    if others := [excerpt(name) for name in names if name != chosen[0]]:
        note(f"{file}: the sheet {excerpt(chosen[0])} is read; --sheet chooses {listing(others)}")
    return chosen


def _filled_rows(book: Any, name: str, file: str) -> Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.end is None:
        return {}
    rows, filled = {}, 0
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True)):
        if count := len(row) - row.count(""):
            rows[number], filled = row, filled + count
        if (number + 1) * len(row) > max(_LARGE_SHEET, _MOST_SPREAD * filled):
            raise _too_spread(f"the sheet {excerpt(name)}", file)
    return rows


def _lines(rows: Rows, mark: str) -> Iterator[bytes]:
    empty = [""] * len(rows[min(rows)])
    out = StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for number in range(max(rows) + 1):
        writer.writerow([_spelt(cell, mark) for cell in rows.get(number, empty)])
        yield out.getvalue().encode()
        out.seek(0)
        out.truncate()


def _spelt(cell: Any, mark: str) -> str:
    """Numbers keep every digit, dates and times are ISO 8601, and durations are seconds."""
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float):
        return numbers.number_label(cell).replace(".", mark)
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return "?" if isinstance(cell, calamine.CellError) else str(cell)


def _note_errors(rows: Rows, file: str) -> None:
    errors = [
        f"{cell.value} in row {number + 1}"
        for number, row in rows.items()
        for cell in row
        if type(cell) is calamine.CellError
    ]
    if errors:
        note(f"{file}: a formula's error is read as a missing value: {listing(errors, 3)}")
