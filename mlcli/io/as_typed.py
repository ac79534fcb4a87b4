"""Keeping the cells of a split as they were typed, as far as its parts then read back right."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from io import BytesIO

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, collected_notes, listing, note
from mlcli.io import numbers
from mlcli.io.csv_reader import read_csv
from mlcli.io.options import Format, ReadOptions
from mlcli.io.read import OpenFile
from mlcli.io.source import Text, excerpt
from mlcli.io.text_writer import TextWriter
from mlcli.io.write import TableWriter, Writer, csv_cell


class _LineCopier(TextWriter):
    """For a file that is a header and a line for each row. Far quicker than cell by cell."""

    def __init__(self, text: Text) -> None:
        self._header, *self._lines = text.content.splitlines(keepends=True)

    def fits(self, data: Dataset, format: Format) -> bool:
        separators = self._header.count(b"\t" if format == "tsv" else b",")
        return len(self._lines) == len(data) and separators == len(data.attributes) - 1

    def _print(self, data: Dataset, rows: slice) -> memoryview:
        return memoryview(b"".join([self._lines[row] for row in data.cell_rows()[rows].tolist()]))


def as_typed(
    data: Dataset, file: OpenFile, options: ReadOptions, parts: Sequence[Ints], format: Format
) -> tuple[Dataset, TableWriter]:
    """The table to write in place of `data`, which `options` read from `file`, and its writer.

    A part may lack the cell that shows the decimal mark, or the order of day and month. Its
    numbers or its dates are then written in the standard way, in all parts.
    """
    if file.delimited:
        copier, columns = _LineCopier(file.delimited), range(len(data.attributes))
        if copier.fits(data, format) and _reads_back(data, copier, data, columns, parts):
            return data, copier
    with collected_notes():
        typed = file.read(replace(options, as_typed=True))
    _empty_missing_words(typed, data)
    dates, odd_numbers = (_doubtful_columns(typed, data, kind) for kind in ("date", "numeric"))
    doubtful = dates + odd_numbers
    for respelt in ([], dates, odd_numbers, doubtful):
        table = _mixed(typed, data, respelt)
        writer = Writer(table, format, quote=csv_cell)
        if respelt == doubtful or _reads_back(table, writer, data, doubtful, parts):
            break
    if respelt:
        names = listing((excerpt(data.names[index]) for index in respelt), 4)
        note(f"{names} would be misread in a part as typed, so the standard spelling is written")
    return table, writer


def _empty_missing_words(typed: Dataset, data: Dataset) -> None:
    """A word that only an option or this file's quoting makes missing becomes an empty cell."""
    for index, (texts, cells) in enumerate(zip(typed.attributes, typed.cells, strict=True)):
        missing = np.isnan(data.column(index)) & ~np.isnan(cells)
        among_numbers = data.attributes[index].is_number
        for code in np.unique(cells[missing]).tolist():
            word = texts.text(code)
            if not (word in numbers.BLANKS or (among_numbers and numbers.is_marker(word))):
                cells[missing & (cells == code)] = np.nan


def _doubtful_columns(typed: Dataset, data: Dataset, kind: str) -> list[int]:
    """Those whose texts may mean something else in another file, as `1.500` or `1/2/2020` may."""
    plain = b"0123456789+-eE?" + b"." * (data.reading.decimal != ",")

    def is_doubtful(texts: Sequence[str]) -> bool:
        signs = "".join(text for text in texts if text not in numbers.MARKERS).encode()
        return bool(signs if kind == "date" else signs.translate(None, plain))

    return [
        index
        for index, attribute in enumerate(data.attributes)
        if attribute.type == kind and is_doubtful(typed.attributes[index].values)
    ]


def _mixed(typed: Dataset, data: Dataset, respelt: Collection[int]) -> Dataset:
    sources = [
        typed if attribute.type == "string" and index not in respelt else data
        for index, attribute in enumerate(typed.attributes)
    ]
    attributes = [source.attributes[index] for index, source in enumerate(sources)]
    cells = np.stack([source.column(index) for index, source in enumerate(sources)])
    return data.with_columns(attributes, cells, data.class_index)


def _reads_back(
    table: Dataset,
    writer: TableWriter,
    data: Dataset,
    columns: Sequence[int],
    parts: Sequence[Ints],
) -> bool:
    """Does each part of `table`, read with no options, give these columns of `data`?"""

    def meaning(part: Dataset, index: int) -> Floats:
        """Labels are numbered anew in each file, so only their gaps can be compared."""
        return part.column(index) * data.attributes[index].is_number

    for rows in parts:
        writer.write(table.take(rows), out := BytesIO())
        try:
            with collected_notes():
                back = read_csv(Text(out.getvalue(), ""), ReadOptions(class_column=None), "")
        except DataError:
            return False
        whole = data.take(rows)
        if back.names != whole.names or not all(
            np.array_equal(meaning(back, index), meaning(whole, index), equal_nan=True)
            for index in columns
        ):
            return False
    return True
