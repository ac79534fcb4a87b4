"""Keeping the cells of a split as they were typed, as far as its parts then read back right."""

from collections.abc import Collection, Sequence
from io import BytesIO

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, collected_notes, listing, note
from mlcli.io import numbers
from mlcli.io.csv_reader import read_csv
from mlcli.io.options import Format, ReadOptions
from mlcli.io.source import Text, excerpt
from mlcli.io.write import Writer, csv_cell


def as_typed(data: Dataset, typed: Dataset, parts: Sequence[Ints], format: Format) -> Dataset:
    """`data` with the texts of `typed`, which is the same file read as text.

    A part may lack the cell that shows the decimal mark, or the order of day and month. Its
    numbers or its dates are then written in the standard way, in all parts.
    """
    cells = typed.cells
    odd: dict[str, list[int]] = {"date": [], "numeric": []}
    for index, (meant, texts) in enumerate(zip(data.attributes, typed.attributes, strict=True)):
        if texts.type != "string":
            continue
        # A word that only an option or this file's quoting makes missing becomes an empty cell.
        missing = np.isnan(data.column(index)) & ~np.isnan(cells[index])
        for code in np.unique(cells[index, missing]).tolist():
            word = texts.values[int(code)]
            if not (word in numbers.BLANKS or (meant.is_number and numbers.is_marker(word))):
                cells[index, missing & (cells[index] == code)] = np.nan
        if meant.type == "date" or (meant.is_number and not _is_plain(texts.values, data)):
            odd[meant.type].append(index)
    everything = odd["date"] + odd["numeric"]
    for respelt in ([], odd["date"], odd["numeric"], everything):
        table = _mixed(data, typed, respelt)
        if len(respelt) == len(everything) or _reads_back(table, data, everything, parts, format):
            break
    if respelt:
        names = listing((excerpt(data.names[index]) for index in respelt), 4)
        note(f"as typed, a part would be unclear, so ISO dates or decimal points are in {names}")
    return table


def _is_plain(texts: Sequence[str], data: Dataset) -> bool:
    """Do these numbers mean the same in any file? `1.500` does not where commas mark decimals."""
    signs = "".join(text for text in texts if text not in numbers.MARKERS).encode()
    return not signs.translate(None, b"0123456789+-eE?" + b"." * (data.reading.decimal != ","))


def _mixed(data: Dataset, typed: Dataset, respelt: Collection[int]) -> Dataset:
    sources = [
        typed if attribute.type == "string" and index not in respelt else data
        for index, attribute in enumerate(typed.attributes)
    ]
    attributes = [source.attributes[index] for index, source in enumerate(sources)]
    cells = np.stack([source.column(index) for index, source in enumerate(sources)])
    return data.with_columns(attributes, cells, data.class_index)


def _reads_back(
    table: Dataset, data: Dataset, columns: list[int], parts: Sequence[Ints], format: Format
) -> bool:
    writer = Writer(table, format, quote=csv_cell)
    for rows in parts:
        writer.write(table.take(rows), out := BytesIO())
        try:
            with collected_notes():
                back = read_csv(Text(out.getvalue(), ""), ReadOptions(None, header=True), "")
        except DataError:
            return False
        whole = data.take(rows)
        if back.names != whole.names or not all(
            np.array_equal(back.column(index), whole.column(index), equal_nan=True)
            for index in columns
        ):
            return False
    return True
